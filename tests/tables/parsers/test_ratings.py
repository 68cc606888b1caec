import polars as pl
import pytest

from loadstone.base.errors import OptionError

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def as_csv(**columns):
    return pl.DataFrame(columns).write_csv()


@pytest.mark.parametrize(
    "scale",
    [
        "STRONGLY DISAGREE|disagree|Agree|Agree strongly",
        "Strongly disagree|Disagree|Somewhat disagree|Neutral|Somewhat agree|Agree|Strongly agree",
        "Very dissatisfied|Somewhat dissatisfied|Neither satisfied nor dissatisfied|Somewhat satisfied|Very satisfied",
        "Never|Rarely|Sometimes|Often|Always",
        "Extremely unlikely|Moderately unlikely|Slightly unlikely|Slightly likely|Moderately likely|Extremely likely",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Poor|Fair|Good|Very good|Excellent",
        "1 - Strongly disagree|2|3|4|5 - Strongly agree",
        "(1) not at all|(2)|(3)|(4)|(5)|(6)|(7) completely",
        "1) calm|2)|3)|4) tense",
        "(1)|(2)|(3)|(4)",
        "1 Extremely well|2 Quite well|3 Not too well|4 Not well at all",
        "(1) Much better|(2) Better|(3) Unchanged|(4) Worse",
        "Very unfavorably|Somewhat unfavorably|Neither favorably nor unfavorably (neutral)|Very favorably",
        "Very difficult|Difficult|Somewhat difficult|Somewhat easy|Easy|Very easy",
        "Not at all|A little|Somewhat|Quite a bit|Very much",
        "Nicht wichtig|Kaum wichtig|Mäßig wichtig|Wichtig|Sehr wichtig",
        "Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu",
        "Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Totalmente de acuerdo",
        "Pas du tout d'accord|Plutôt pas d'accord|Plutôt d'accord|Tout à fait d'accord",
        "Discordo totalmente|Discordo parcialmente|Concordo parcialmente|Concordo totalmente",
        "Helemaal mee oneens|Mee oneens|Neutraal|Mee eens|Helemaal mee eens",
        "Nunca|Casi nunca|A veces|Casi siempre|Siempre",
        "Never (1)|Now and then (2)|A lot (3)|Always (4)",
    ],
)
def test_rating_words_become_codes(scale, read):
    words = scale.split("|")
    table = read(as_csv(id=range(len(words) + 2), q=[*words[::-1], "Don’t know", "Prefer not to say"]))
    assert table.data["q"].to_list() == [*range(len(words), 0, -1), None, None]
    assert table.columns["q"].value_labels and not any(note.warning for note in table.notes)
    assert read(as_csv(id=[1], q=[words[-1]]), table.columns).data["q"].to_list() == [len(words)]


def test_items_share_codes_but_scales_stay_apart(read):
    seven = [*AGREEMENT[:2], "Somewhat disagree", AGREEMENT[2], "Somewhat agree", *AGREEMENT[3:]]
    gappy = [word for word in AGREEMENT if "nor" not in word]
    table = read(as_csv(a=AGREEMENT * 28, b=gappy * 35, c=AGREEMENT[3:] * 70))
    assert table.data.max().row(0) == (5, 5, 5)
    assert read(as_csv(a=AGREEMENT * 7, b=seven * 5)).data.max().row(0) == (5, 7)


def test_scales_can_be_declared_or_declined(read):
    text = as_csv(pain=["None", "Severe", "mild"], size=["S", "L", "L"], q=AGREEMENT[:3])
    table = read(text, rating_scale=("None", "Mild", "Severe; S", "M", "L"), categorical=("q",))
    assert table.data.rows() == [(1, 1, AGREEMENT[0]), (3, 3, AGREEMENT[1]), (2, 3, AGREEMENT[2])]
    with pytest.raises(OptionError, match="two or more"):
        read(text, rating_scale=("Low",))


def test_an_unknown_scale_is_reported(read):
    table = read(as_csv(id=range(10), q=[*AGREEMENT[:4], "Hell yes"] * 2))
    assert (table.columns["q"].kind, [note.code for note in table.notes]) == ("text", ["unknown_scale"])


def test_other_categories_stay_words(read):
    table = read(as_csv(a=["1 - North", "2 - South", "3 - East"], b=["Good", "Bad", "Good"], c=["Good", "Fair", "New"]))
    assert {column.kind for column in table.columns.values()} == {"text"}


@pytest.mark.parametrize(
    "levels",
    [
        "1 Male|2 Female",
        "1 Northeast|2 South|3 Midwest|4 West",
        "1 Married|2 Never married|3 Not married|4 Widowed",
        "1|2|3 years|6 months",
        "Employed|Unemployed|Not employed|Self-employed",
        "Low|Medium|High",
    ],
)
def test_numbers_and_negations_alone_make_no_scale(read, levels):
    words = levels.split("|") * 10
    assert read(as_csv(id=range(len(words)), q=words)).data["q"].to_list() == words


@pytest.mark.parametrize(
    ("cells", "values"), [(["(20)", "(35)", "(8)"], [-20, -35, -8]), (["(3)", "4", "(5)", "1"], [-3, 4, -5, 1])]
)
def test_brackets_among_amounts_stay_negative(read, cells, values):
    assert read(as_csv(id=range(len(cells)), q=cells)).data["q"].to_list() == values


def test_an_item_that_lacks_an_end_gets_the_scale_of_its_battery(read):
    table = read(as_csv(a=["(1) never", "(2)", "(3)", "(4) daily"], b=["(2)", "(3)"] * 2, c=["Yes", "No"] * 2))
    assert table.data["b"].to_list() == [2, 3, 2, 3]
    assert table.columns["b"].value_labels == table.columns["a"].value_labels
    assert read("a,b,c\n(2),(4) daily,Yes\n", table.columns).data.row(0) == (2, 4, True)
    table = read(as_csv(a=["Nicht gut", "Kaum gut", "Gut", "Sehr gut"], b=["Gut", "Sehr gut"] * 2))
    assert table.data["b"].to_list() == [3, 4, 3, 4]


def test_words_outrank_numbers_that_are_out_of_order(read):
    words = ["(1) Strongly disagree", "(2) Disagree", "(6) Neutral", "(3) Agree", "(4) Strongly agree"]
    assert read(as_csv(id=range(5), q=words)).data["q"].to_list() == [1, 2, 3, 4, 5]
