"""Errors that the user can put right. Each says what is wrong, where, and what to do next."""

from collections.abc import Iterator
from contextlib import contextmanager

from loadstone.base.mentions import Spelling, as_keyword, spell


class LoadstoneError(Exception):
    """A problem with the input or the options, as opposed to a bug. The command line exits with 2."""

    option: str | None = None  # the Python name of the option that is at fault, if one is

    def __init__(self, message: str) -> None:
        super().__init__(spell(message, as_keyword))
        self.message = message  # with a placeholder for each option that it names

    def prefix(self, text: str) -> None:
        """Say where the problem is, in front of the message."""
        self.message = text + self.message
        self.args = (self.spelled(as_keyword),)

    def spelled(self, spelling: Spelling) -> str:
        """The message, with options named as another interface than Python names them."""
        return spell(self.message, spelling)


class DataError(LoadstoneError, ValueError):
    """The table cannot be read or analysed as it is."""


class NoRowsError(DataError):
    """A file has no rows of data, which is no fault in one of many."""


class OptionError(LoadstoneError, ValueError):
    """An option has a value that cannot be used."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class ModelError(LoadstoneError, ValueError):
    """A model file is damaged, or comes from a newer release."""


class OutputError(LoadstoneError):
    """The results cannot be written where they were asked for."""


@contextmanager
def blamed_on(option: str) -> Iterator[None]:
    """For work on the file that an option names."""
    try:
        yield
    except LoadstoneError as error:
        error.option = error.option or option
        raise
