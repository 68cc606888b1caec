"""Option declarations as the fields of a form, and a submitted form as options."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from starlette.datastructures import QueryParams

from loadstone.api.catalogue import APPLY_COMMAND, INSPECT_COMMAND, STUDY_COMMANDS
from loadstone.app.store import Store, found
from loadstone.base.errors import LoadstoneError
from loadstone.base.mentions import Mention, as_flag, mentions_in, spell
from loadstone.base.options import Declaration, Names, names_as_text
from loadstone.base.upload import Upload

Kind = Literal["tick", "choice", "ticks", "text", "lines", "file"]

MOST_LISTED = 400  # past this many columns, their names are typed
_ELSEWHERE = ("names", "notes", "format", "engine", "scheduler")  # these have other pages, or suit no upload
_TITLES = {
    option.name: option.title
    for command in (APPLY_COMMAND, INSPECT_COMMAND, *reversed(STUDY_COMMANDS.values()))
    for option in command.options
}


@dataclass(frozen=True)
class Field:
    name: str
    title: str
    help: str
    kind: Kind
    value: Any = ""
    choices: Sequence[str] = ()
    default: str = ""
    group: str = ""
    low: float = 0
    file_name: str = ""
    error: str = ""


@dataclass(frozen=True)
class Form:
    fields: list[Field]
    error: str = ""  # one that belongs to no field

    def only(self, names: Sequence[str]) -> list[Field]:
        return [field for name in names for field in self.fields if field.name == name]

    def groups(self, without: Sequence[str] = ()) -> dict[str, list[Field]]:
        grouped: dict[str, list[Field]] = {}
        for field in self.fields:
            if field.name not in without:
                grouped.setdefault(field.group, []).append(field)
        return grouped


def as_label(named: Mention, options: Iterable[Declaration] = ()) -> str:
    """An option as the title of its field."""
    title = (_TITLES | {option.name: option.title for option in options}).get(named.option)
    return f"“{title}” {named.value_text}".strip() if title else as_flag(named)


def in_form_words(text: str, options: Sequence[Declaration] = ()) -> str:
    """A message with each option that it names spelled as the title of its field."""
    return spell(text, partial(as_label, options=options))


def _kind(option: Declaration, columns: Sequence[str]) -> Kind:
    kinds = option.alternatives
    if bool in kinds:
        return "tick"
    if Path in kinds:
        return "lines" if str in kinds else "file"
    if option.metavar in ("COLUMN", "COLUMNS") and 0 < len(columns) <= MOST_LISTED:
        return "choice" if option.metavar == "COLUMN" else "ticks"
    return "choice" if option.choices and not {int, float, str, Names} & set(kinds) else "text"


def _field(option: Declaration, value: Any, columns: Sequence[str], store: Store) -> Field:
    kind, default = _kind(option, columns), option.default
    choices = columns if option.metavar in ("COLUMN", "COLUMNS") and kind != "text" else option.choices
    shown = "" if default in (None, ()) else f"{default:g}" if isinstance(default, float) else str(default)
    field = Field(option.name, option.title, option.help, kind, "", choices, shown, option.group, option.low or 0)
    if isinstance(value, Upload):
        return with_upload(field, value, store)
    if kind == "ticks":
        return replace(field, value=option.parse(value))
    return replace(field, value=names_as_text(value) if isinstance(value, list | tuple) else value or "")


def with_upload(field: Field, upload: Upload | None, store: Store) -> Field:
    return replace(field, value=store.add_upload(upload), file_name=upload.name) if upload else field


def make_form(
    options: Sequence[Declaration],
    values: Mapping[str, Any],
    columns: Sequence[str],
    store: Store,
    error: LoadstoneError | None = None,
) -> Form:
    """An error goes beside the option that it names, or else the first that its advice does."""
    fields = [_field(o, values.get(o.name), columns, store) for o in options if o.name not in _ELSEWHERE]
    fields = [replace(field, help=in_form_words(field.help, options)) for field in fields]
    if error is None:
        return Form(fields)
    blamed = [error.option, *(named.option for named in mentions_in(error.message))]
    name = next((name for name in blamed for field in fields if field.name == name), None)

    def beside_field(named: Mention) -> str:
        """Beside its own field, "60 is too many" needs no name."""
        return named.value_text if named.option == name and named.value_text[:1].isdigit() else as_label(named, options)

    message = error.spelled(beside_field)
    return Form([replace(f, error=message) if f.name == name else f for f in fields], "" if name else message)


def read_form(
    options: Sequence[Declaration], form: QueryParams, columns: Sequence[str], store: Store
) -> dict[str, Any]:
    """The values are left as typed, for the declarations to parse. None is the default."""
    values: dict[str, Any] = {}
    for option in (option for option in options if option.name not in _ELSEWHERE):
        kind, text = _kind(option, columns), form.get(option.name, "")
        if kind == "ticks":
            values[option.name] = form.getlist(option.name) or None
        elif not text.strip(" \r\n"):
            values[option.name] = None
        elif kind == "file":
            values[option.name] = found(store.uploads, text)
        elif kind == "lines":  # with its line end, so that it is never taken for the path of a file
            values[option.name] = "\n".join([*text.strip().splitlines(), ""])
        else:
            values[option.name] = text.strip(" ")
    return values
