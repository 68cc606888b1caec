"""A run as a command line and as Python."""

import os
import re
import shlex
from typing import Any

from loadstone.api.request import Request
from loadstone.base.mentions import flag_of
from loadstone.base.options import Names, Texts, names_as_text
from loadstone.base.upload import Upload


def _non_default_options(request: Request) -> dict[str, Any]:
    values = {o.name: (getattr(request.options, o.name), o.default) for o in request.options.declarations()}
    return {
        option: _as_path(value.name) if isinstance(value, Upload) else value
        for option, (value, default) in values.items()
        if value != default
    }


def _as_path(name: str) -> str:
    """A file name that will be taken for neither a flag nor a home folder."""
    return f"./{name}" if name.startswith(("-", "~")) else name


def as_command(request: Request) -> str:
    files = [*([request.model.name] if request.model else []), request.source.name]
    words = ["loadstone", request.command, *map(_as_path, files)]
    kinds = {option.name: option.alternatives for option in request.options.declarations()}
    for name, value in _non_default_options(request).items():
        if value is True:
            words.append(flag_of(name))
        elif Texts in kinds[name]:
            words += [word for text in value for word in (flag_of(name), text)]
        elif Names in kinds[name] and isinstance(value, tuple):
            words += [flag_of(name), names_as_text(value)]
        else:
            words += [flag_of(name), str(value)]
    return " ".join(map(quoted_for_windows, words)) if os.name == "nt" else shlex.join(words)


def quoted_for_windows(word: str) -> str:
    """A word in which neither cmd nor PowerShell sees a redirection, a second command or a list."""
    if re.fullmatch(r"[\w./\\:=-]+", word):
        return word
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'


def as_python(request: Request) -> str:
    call = f"ls.load({_as_path(request.model.name)!r}).apply" if request.model else f"ls.{request.command}"
    options = {n: list(v) if isinstance(v, tuple) else v for n, v in _non_default_options(request).items()}
    arguments = [repr(_as_path(request.source.name)), *(f"{name}={value!r}" for name, value in options.items())]
    inside = ", ".join(arguments)
    if len(inside) >= 70:
        inside = "".join(f"\n    {argument}," for argument in arguments) + "\n"
    return f"import loadstone as ls\n\nresult = {call}({inside})\nresult.save({request.default_folder.name!r})"
