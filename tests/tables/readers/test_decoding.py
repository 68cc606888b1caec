import pytest


def test_a_lone_pound_sign_is_money(read):
    table = read("id,spend\n1,£172\n2,£42\n3,£456\n".encode("cp1252"))
    assert (table.data["spend"].to_list(), table.columns["spend"].unit) == ([172, 42, 456], "£")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Müller Köln Straße £172"),
        ("cp1250", "Łódź Kraków Gdańsk Wrocław"),
        ("cp1251", "Москва Казань Самара"),
        ("cp1254", "İstanbul Eskişehir Muğla Aydın"),
        ("cp932", "東京 さとう 名古屋"),
        ("cp949", "서울 부산 김민준"),
        ("utf-8", "£172 £42"),
        ("utf-16", "£172 Łódź"),
    ],
)
def test_legacy_encodings(read, encoding, words):
    text = "id,name\n" + "".join(f"{i},{word}\n" for i, word in enumerate(words.split()))
    assert read(text.encode(encoding)).cells["name"].to_list() == words.split()
