"""Every word list and pattern about column names, as data.

Unless a comment says otherwise, a pattern is tried on a name's lower-case words, joined by single spaces.
"""

import re
from typing import NamedTuple

# Identifiers, labels and personal details. These may match any part of a name.

_ID_OWNER = "(cust|customer|client|user|member|account|respondent|response|case|order|record|row|invoice|card|product)"
ID = re.compile(rf"^id |(^| )(id|ids|uuid|guid|key|identifier|ref)$|^(unnamed 0|row|obs)$|^{_ID_OWNER}(id|key|no)$")
ID_WORD = "id"  # the surest sign, which decides among several identifiers
NUMBERED = re.compile(r"(^| )(no|nr|num|number)$|nummer$")
CODE = re.compile(r"^(\w+ ){0,1}(zip|zipcode|postal|postcode|plz|code|sku)$")
ENTITY = re.compile(
    r"(^| )(country|nation|economy|state|region|province|county|district|city|town|company|firm|brand|store|branch|"
    r"school|university|team|product|model|item|title|variable|rownames|column 1|unnamed 0)( name)?$"
)
PERSONAL = re.compile(
    r"^((first|last|full|given|family|middle|customer|client|contact|user|member|respondent) ?)?name$|"
    r"(^| )(surname|forename|e ?mail|address|street|tel|phone|telephone|mobile|ssn|iban)( (address|number|no))?$"
)
FREE_TEXT = re.compile(r"(^| )(comments?|notes?|remarks?|feedback|description|free text|verbatim)$")

# Things to predict. These may match any part of a name.

OUTCOME = re.compile(
    r"(^| )(target|outcome|label|class|species|churn(ed)?|respon(se|ded)|default(ed)?|convert(ed)?|conversion|"
    r"purchased?|bought|survived|fraud|approved|cancell?ed|attrition)$|^y$"
)
CLASS = re.compile(r"(^| )(class|type|category|segment|cluster|group|label|target|outcome|status|species|code|y)$")

PRICE = re.compile(r"(^| )(price|cost|fee|tariff|preis|prijs|prix|precio|preço|prezzo)s?( |$)")  # where 99 is no code

# Tables of orders.

CUSTOMER_ID = re.compile("cust|client|user|member|account|buyer|shopper|kunde")  # any part of an identifier's name
CUSTOMER = re.compile("(customer|client|user|member|account|buyer|shopper|kunde)( name| e ?mail)?")  # the whole name
AMOUNT = re.compile("amount|total|revenue|sales|spend|value|price")  # any part
# The whole name, in lower case but not split into words.
ORDER_NUMBER = re.compile(r"(order|invoice|receipt|transaction)[\W_]*(id|no|nr|number)\.?|order|invoice")

# Tables of ratings.

RATING_COLUMNS = {  # the whole name, by the option that the column would fill
    "user": re.compile(
        r"(user|customer|student|person|viewer|member|respondent|reader|rater|reviewer|guest|client) ?(id)?"
    ),
    "item": re.compile(r"(item|movie|film|product|book|song|title|lecturer|course|show|game|restaurant|hotel) ?(id)?"),
    "rating": re.compile(r"rating|score|stars|grade"),
}
TIMESTAMP = re.compile("time|date")  # any part

# Tables of indicators. These match a whole name.

PERIOD = re.compile(r"(\w+ )?(year|yr|wave|edition)")
COUNTRY_CODE = re.compile(r"(.* )?(c?code|iso ?n?3?n?|m49)")
COMPOSITE = re.compile(r"(overall |world |global |final |total )?(rank|ranking|score|index)|total|overall")

# Questionnaires and correlation matrices.

DEMOGRAPHIC = re.compile(  # the whole name
    r"((respondent|highest|household|hh) )?(gender|sex|age|edu|educ|education|income|region|country|nationality|"
    r"ethnicity|race|marital|employment|occupation|children|household|hh|wave|group|condition|language|tenure|grade|"
    r"year|month)( ?(group|band|bracket|level|status|size|cat|category|code|range|yrs?|years|mo))?"
)
# In a question as written: opening words that say nothing of its topic.
QUESTION_FILLER = re.compile(r"(?i:(i|am|my|the|this|it|is|are|do|don|t|have|get|how|to|often) ?)+")
END_OF_STEM = re.compile(r"[\d_. ]")  # in the name as written: what ends the "Q" of Q17, or the "trust" of trust_a
DESCRIPTIVES = ("m", "mean", "sd", "std", "s.d.", "n", "alpha", "α")  # whole names, printed beside correlations

# The output of an earlier run. These are names as written.

LEFT_OUT = "left_out"  # every study writes it
INPUT_SUFFIX = "(_input.*)?"  # what an input column gains when a result takes its name

# Dates.

DATE_FILLERS = ("date", "of", "at", "on")  # single words, dropped to say "days since last order"


class Meaning(NamedTuple):
    """A kind of number column, and how a manager would speak of its high and low values."""

    key: str
    pattern: str  # matches a whole label
    high: str
    low: str


_BUYING = "(purchase|order|transaction|buy|sale)"
MEANINGS = (
    Meaning(
        "age",
        r"(customer )?age( (in )?(years|yrs?))?|days since (birth|born|dob|birthday|birthdate)",
        "older",
        "younger",
    ),
    Meaning(
        "recency",
        rf"recency( days)?|(days|weeks|months) since (the )?(last )?{_BUYING}|last {_BUYING} days( ago)?",
        "lapsed",
        "bought recently",
    ),
    Meaning(
        "frequency",
        rf"({_BUYING} )?frequency|((previous|past|total|n|num|no|number)( of)? )?{_BUYING}s|{_BUYING} count",
        "buys often",
        "rarely buys",
    ),
    Meaning(
        "basket",
        rf"aov|(avg|average|mean) ({_BUYING}|basket)( (value|size|amount))?|basket( (value|size))?",
        "big baskets",
        "small baskets",
    ),
    Meaning(
        "spend",
        r"monetary( value)?|((total|annual|monthly|yearly) )?(spend|spending|spent|revenue|expenditure)",
        "high spend",
        "low spend",
    ),
    Meaning(
        "discounts",
        r"((avg|average) )?(discount|coupon|promo)s?( (rate|share|use|usage|used|pct))?",
        "uses discounts",
        "pays full price",
    ),
    Meaning("email", r"e ?mail open(s| rate)", "opens emails", "ignores emails"),
)
