"""Errors that the user can put right. Each says what is wrong, where, and what to do next."""


class LoadstoneError(Exception):
    """A problem with the input or the options, as opposed to a bug. The command line exits with 2."""


class DataError(LoadstoneError, ValueError):
    """The table cannot be read or analysed as it is."""


class OptionError(LoadstoneError, ValueError):
    """An option has a value that cannot be used. `option` is its Python name."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class ModelError(LoadstoneError, ValueError):
    """A model file is damaged, or comes from a newer release."""


class OutputError(LoadstoneError):
    """The results cannot be written where they were asked for."""
