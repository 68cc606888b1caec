"""The catalogue of checks: every code that a report may carry, with its meaning and usual advice."""

import importlib

from loadstone.base.checks import CheckType
from loadstone.studies import STUDY_NAMES

# Each of these packages declares its checks in a module `check_types`.
_PACKAGES = {
    "Reading the file": "tables",
    "Rows and columns": "schema",
    "Several studies": "studies.common",
    **{f"`{name}`": f"studies.{name}" for name in STUDY_NAMES},
}


def check_catalogue() -> dict[str, list[CheckType]]:
    """The checks under each heading of the manual."""
    modules = {heading: importlib.import_module(f"loadstone.{name}.check_types") for heading, name in _PACKAGES.items()}
    return {
        heading: [value for value in vars(module).values() if isinstance(value, CheckType)]
        for heading, module in modules.items()
    }
