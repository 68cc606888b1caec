"""The names and notes that a user gives to segments or factors."""

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import count


def override_labels(given: tuple[str, ...], usual: list[str], option: str, noun: str, number_option: str) -> list[str]:
    """The `usual` labels, each replaced by the one `given` for it unless that is blank or absent."""
    if len(given) > len(usual):
        raise OptionError(
            f"{mention(option)} has {count(len(given), option.removesuffix('s'))} for {count(len(usual), noun)}. "
            f"Add {mention(number_option, len(given))}, or give fewer.",
            option,
        )
    stripped = [label.strip() for label in given]
    labels = [label or default for label, default in zip(stripped, usual, strict=False)] + usual[len(given) :]
    repeated = [label for label in stripped if labels.count(label) > 1]
    if option == "names" and repeated:
        raise OptionError(f"{mention('names')} has the same name twice, {repeated[0]!r}. Change one of them.", option)
    return labels
