"""The user's own partial model: the parameters that groups need not share."""

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import fold, suggestion
from loadstone.numerics.sem.invariance import Exemption
from loadstone.numerics.sem.syntax import ModelSpecification
from loadstone.numerics.sem.table import Parameter


def _bare(text: str) -> str:
    return "".join(fold(text).replace("`", "").split())


def parse_exemptions(entries: tuple[str, ...], model: ModelSpecification, groups: list[str]) -> list[Exemption]:
    """Each entry is a parameter in lavaan's form, or an item for its intercept. It may end with 'in GROUP'."""
    parameters = [Parameter(term.lhs, term.op, term.rhs) for term in model.terms]
    parameters += [Parameter(name, op, rhs) for name in model.items for op, rhs in (("~1", ""), ("~~", name))]
    known = {_bare(name): Parameter(name, "~1", "") for name in model.items} | {_bare(str(p)): p for p in parameters}
    endings: dict[str, int | None] = {"": None} | {_bare(f"in {name}"): g for g, name in enumerate(groups)}
    found = []
    for entry in entries:
        text = _bare(entry)
        matches = (e for e in endings if text.endswith(e) and text.removesuffix(e) in known)
        if (ending := next(matches, None)) is None:
            raise OptionError(
                f"{mention('partial')} names {entry!r}, which is not a parameter of the model, or not one followed "
                f"by 'in' and a group. {suggestion(entry, [str(parameter) for parameter in parameters])}",
                "partial",
            )
        found.append(Exemption(known[text.removesuffix(ending)], endings[ending]))
    return found
