"""Words and patterns in column names that guide reading.

They are needed before a column has a type, so they cannot stand with the other word lists in `schema`.
"""

import re

# Numbers under such a name may be dates, as in OrderDate or Geburtsdatum, but not in spend_to_date.
DATE_WORDS = frozenset({"date", "datum", "fecha", "dob", "birthdate", "birthday", "datetime", "timestamp"})
DATE_SUFFIXES = ("datum",)
NOT_DATE_WORDS = frozenset({"to", "days", "since", "count", "amount", "price", "spend", "sales", "value", "balance"})

# These three are tried on a name's lower-case words. Two-digit years of births are in the past, and those of
# deadlines need not be. Under the name of a version, 1.10 is not 1.1.
BIRTH = re.compile(r"\b(dob|d o b|born|geboren|geb)\b|birth|geburt|geboorte|naissance|nacimiento|nasci")
FUTURE = re.compile(r"\b(due|end|until|ende)\b|expir|matur|retire|ablauf|fällig|échéance|vencim")
VERSION = re.compile(r"\b(version|versión|versão|versione|versie|ver|release|firmware)( (no|nr|number))?$")

# In SPSS and Stata files, the labelled codes of a column with such a name or short label have no order.
NOMINAL_TOPICS = re.compile(
    r"\b(gender|sex|region|country|nationality|state|province|city|race|ethnicity|religion|marital|occupation"
    r"|industry|sector|department|language|party|brand|channel|geschlecht|bundesland|sexe|sexo|pays|país)\b"
)

# The first column of a SurveyMonkey export, in lower case and without spaces.
SURVEYMONKEY_ID = "respondentid"

# What pandas and Dask call an index that has no name, when they save it in Parquet.
UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")

# Words in the label of a row of totals. They only add weight to the arithmetic.
TOTAL_WORDS = (
    "totals?|totale|totaal|totalt|totaux|sum|summe|suma|summa|soma|gesamt(?:summe|ergebnis)?|insgesamt|zusammen"
    "|zwischensumme|ergebnis|razem|ogółem|celkem|toplam|итого|всего|合計|合计|总计|小計|小计"
)

# Files in a zip that describe the table beside them.
DOCUMENTATION = re.compile(r"read[ _-]?me|licen[cs]e|meta[ _-]?data|codebook|dictionary|citation", re.IGNORECASE)

# The label of a row under the names that describes the columns.
ABOUT_COLUMNS = re.compile(
    r"(units?( of measure)?|einheit|unité|unidad|unità|year|jahr|année|año|source):?", re.IGNORECASE
)
