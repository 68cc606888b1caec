"""What the user chose for each column, across readings of the file and in every study."""

from typing import Any

from loadstone.api.preview import Preview

_LISTS, _SINGLES = ("exclude", "numeric", "categorical"), ("id", "weight")


def carried_over(
    preview: Preview, options: dict[str, Any], absent: dict[str, list[str]]
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The choices that apply to a new reading, and those that wait for a reading that has their columns."""
    kept: dict[str, Any] = {}
    waiting = {}
    for option in (*_LISTS, *_SINGLES):
        given = options.get(option) or []
        names = list(dict.fromkeys([*([given] if isinstance(given, str) else given), *absent.get(option, [])]))
        found = [name for name in names if preview.table.find(name) or (option, name) == ("id", "none")]
        kept[option] = found if option in _LISTS else next(iter(found), None)
        waiting[option] = [name for name in names if name not in found]
    return {option: value for option, value in kept.items() if value}, waiting
