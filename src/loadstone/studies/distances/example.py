"""The simulated countries of `components`."""

from loadstone.studies.components.example import NAME as NAME
from loadstone.studies.components.example import table as table
