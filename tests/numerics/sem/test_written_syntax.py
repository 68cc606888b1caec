from loadstone.numerics.sem.syntax import parse_model, write_model


def test_awkward_names_survive_being_written():
    items = ("it`s", "`a`", "b + c; #d")
    assert parse_model(write_model({"f": list(items)}), items).items == items
