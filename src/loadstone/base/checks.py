"""Checks: the entries of the catalogue, and their results in one run."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from loadstone.base.mentions import Spelling, spell

Status = Literal["passed", "note", "warning"]


class Check(msgspec.Struct, frozen=True):
    """The result of one check.

    Attributes
    ----------
    code : str
        A stable name, for programs. The manual lists them all.
    status : {'passed', 'note', 'warning'}
    text : str
        What was found.
    advice : str
        What to do about it, if anything.

    Examples
    --------
    >>> import loadstone as ls
    >>> check = ls.components(example=True).checks[0]
    >>> check.status in ("passed", "note", "warning")
    True
    """

    code: str
    status: Status
    text: str
    advice: str = ""

    def spelled(self, spelling: Spelling) -> "Check":
        return Check(self.code, self.status, spell(self.text, spelling), spell(self.advice, spelling))


@dataclass(frozen=True)
class CheckType:
    """An entry of the catalogue. Its methods make a result, with the usual advice unless other advice is given."""

    code: str
    meaning: str  # what it says when it does not pass
    advice: str = ""

    def passed(self, text: str) -> Check:
        return Check(self.code, "passed", text)

    def note(self, text: str, advice: str | None = None) -> Check:
        return Check(self.code, "note", text, self.advice if advice is None else advice)

    def warning(self, text: str, advice: str | None = None) -> Check:
        return Check(self.code, "warning", text, self.advice if advice is None else advice)

    def judge(self, passes: bool, text: str, advice: str | None = None) -> Check:
        """A pass, or else a warning."""
        return self.passed(text) if passes else self.warning(text, advice)
