"""Option declarations as the fields of a form, and a submitted form as options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from starlette.datastructures import QueryParams

from loadstone.app.spelling import as_label, label_spelling
from loadstone.app.store import Store, get_or_404
from loadstone.base.errors import LoadstoneError
from loadstone.base.mentions import Mention, mentions_in, spell
from loadstone.base.options import Declaration, Names, names_as_text
from loadstone.base.upload import Upload

Kind = Literal["tick", "choice", "ticks", "text", "lines", "file"]

MOST_LISTED = 400  # past this many columns, their names are typed
# These have other pages, or suit no upload.
_NOT_IN_FORMS = ("names", "notes", "format", "template", "engine", "scheduler", "query")


@dataclass(frozen=True, kw_only=True)
class Field:
    """One control of a form, as its template draws it."""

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


def _kind(option: Declaration, columns: Sequence[str]) -> Kind:
    kinds = option.alternatives
    if bool in kinds:
        return "tick"
    if Path in kinds:
        return "lines" if str in kinds else "file"
    if option.metavar in ("COLUMN", "COLUMNS") and 0 < len(columns) <= MOST_LISTED:
        return "choice" if option.metavar == "COLUMN" else "ticks"
    return "choice" if option.choices and not {int, float, str, Names} & set(kinds) else "text"


def _default_text(default: object) -> str:
    if default in (None, ()):
        return ""
    return f"{default:g}" if isinstance(default, float) else str(default)


def _field(option: Declaration, value: Any, columns: Sequence[str], store: Store) -> Field:
    kind = _kind(option, columns)
    choices = columns if option.metavar in ("COLUMN", "COLUMNS") and kind != "text" else option.choices
    field = Field(
        name=option.name,
        title=option.title,
        help=option.help,
        kind=kind,
        choices=choices,
        default=_default_text(option.default),
        group=option.group,
        low=option.low or 0,
    )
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
    """A form for some options. An error goes beside the option at fault, or else the first that it mentions."""
    fields = [_field(o, values.get(o.name), columns, store) for o in options if o.name not in _NOT_IN_FORMS]
    fields = [replace(field, help=spell(field.help, label_spelling(options))) for field in fields]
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
    """A submitted form as options. Values are left as typed, for the declarations to parse; None is the default."""
    values: dict[str, Any] = {}
    for option in (option for option in options if option.name not in _NOT_IN_FORMS):
        kind, text = _kind(option, columns), form.get(option.name, "")
        if kind == "ticks":
            values[option.name] = form.getlist(option.name) or None
        elif not text.strip(" \r\n"):
            values[option.name] = None
        elif kind == "file":
            values[option.name] = get_or_404(store.uploads, text)
        elif kind == "lines":  # with its line end, so that it is never taken for the path of a file
            values[option.name] = "\n".join([*text.strip().splitlines(), ""])
        else:
            values[option.name] = text.strip(" ")
    return values
