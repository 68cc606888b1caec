def test_quotes(read):
    assert read('a,b\n5" nail,1\nx,2\n').cells["a"][0] == '5" nail'
    assert read('a,b\n"x\n""y"", z",1\n').cells["a"][0] == 'x\n"y", z'


def test_encodings(read):
    text = "name,city\nFrançoise,Besançon\nZoë,Orléans\n"
    assert read(text.encode("cp1252")).data["city"].to_list() == ["Besançon", "Orléans"]
    assert read(text.encode("cp850"), encoding="cp850").data["name"][1] == "Zoë"


def test_a_separator_a_space_and_a_quote_inside_a_cell(read):
    assert read('note,n\n"He said, ""no""",1\nx,2\n').cells["note"][0] == 'He said, "no"'
    assert read('n, note\n1, "He said, ""no"""\n2, "a, b"\n').cells["note"].to_list() == ['He said, "no"', "a, b"]
