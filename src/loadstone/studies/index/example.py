"""The simulated countries of `components`, with the indicators on which less is better."""

from loadstone.studies.components.example import NAME as NAME
from loadstone.studies.components.example import table as table

DEFAULTS = {"lower_is_better": ("average_tariff", "corruption", "days_to_start_a_firm")}
