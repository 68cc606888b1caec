import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loadstone.base.errors import OptionError
from loadstone.base.mentions import Mention, as_flag, as_keyword, as_words, mention, mentions_in, spell


@pytest.mark.parametrize(
    ("option", "value", "spellings"),
    [
        ("as_of", None, ("--as-of", "`as_of`", "“as of”")),
        ("keep_codes", True, ("--keep-codes", "`keep_codes=True`", "“keep codes”")),
        ("missing_values", 0, ("--missing-values 0", "`missing_values=0`", "“missing values: 0”")),
        ("height", 2.50, ("--height 2.5", "`height=2.5`", "“height: 2.5”")),
        ("per", "Customer ID", ("--per 'Customer ID'", "`per='Customer ID'`", "“per: Customer ID”")),
    ],
)
def test_each_interface_has_its_own_spelling(option, value, spellings):
    assert tuple(spell(mention(option, value), spelling) for spelling in (as_flag, as_keyword, as_words)) == spellings


@given(st.text() | st.integers() | st.floats(allow_nan=False, allow_infinity=False))
def test_any_value_comes_back(value):
    assert mentions_in(f"Try {mention('k', value)} --or-this.") == [Mention("k", value)]


def test_text_that_looks_like_a_flag_stays_text():
    assert spell(f"'--k' is no column for {mention('id')}.", as_keyword) == "'--k' is no column for `id`."


def test_an_error_keeps_its_options_between_processes():
    error = pickle.loads(pickle.dumps(OptionError(f"Give {mention('k', 3)}.", "k")))
    assert (str(error), error.spelled(as_flag), error.option) == ("Give `k=3`.", "Give --k 3.", "k")
