"""The names and notes that a user gives to segments or factors."""

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.base.words import count


def override_labels(given: tuple[str, ...], usual: list[str], option: str, noun: str, number_option: str) -> list[str]:
    """`given` takes the place of `usual`, except where it is blank or runs out."""
    if len(given) > len(usual):
        raise OptionError(
            f"{mention(option)} has {count(len(given), option.removesuffix('s'))} for {count(len(usual), noun)}. "
            f"Add {mention(number_option, len(given))}, or give fewer.",
            option,
        )
    labels = [own.strip() or label for own, label in zip(given, usual, strict=False)] + usual[len(given) :]
    for name in (own.strip() for own in given if option == "names" and labels.count(own.strip()) > 1):
        raise OptionError(f"{mention('names')} has the same name twice, {name!r}. Change one of them.", option)
    return labels
