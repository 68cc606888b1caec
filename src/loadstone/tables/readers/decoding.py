"""Turns the bytes of a text file into UTF-8."""

import codecs
import io
from itertools import islice
from typing import Any

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.tables.check_types import UNREADABLE_CHARACTERS
from loadstone.tables.table import Note

DECODED_BYTES = 256 * 1024  # at a time, so that no copy of a long file is held as text


def as_utf8(data: bytes, label: str | None, name: str) -> tuple[bytes, list[Note]]:
    if label is None and data.isascii():
        return data, []
    import chardetng_py
    import webencodings

    if label is None:
        accented = islice((line for line in io.BytesIO(data) if not line.isascii()), 1000)
        # The extra line end shows the detector that a last accent is not half of a longer character.
        label = chardetng_py.detect(b"".join(accented) + b"\n", allow_utf8=True)

    def decoded() -> Any:
        pieces = (data[start : start + DECODED_BYTES] for start in range(0, len(data), DECODED_BYTES))
        return webencodings.iter_decode(pieces, _look_up_encoding(label))

    texts, encoding = decoded()
    lost = 0
    if encoding.name == "utf-8" and not any("\ufffd" in text for text in texts):
        data = data.removeprefix(codecs.BOM_UTF8)
    else:
        recoded = io.BytesIO()
        for text in decoded()[0]:
            lost += text.count("\ufffd")
            recoded.write(text.encode())
        data = recoded.getvalue()
    notes = []
    if encoding.name != "utf-8":
        notes.append(Note("encoding", f"The text was read as {encoding.name}.", advice=UNREADABLE_CHARACTERS.advice))
    if lost:
        line = data.count(b"\n", 0, data.index("\ufffd".encode())) + 1
        problem = f"{name} has characters that are not valid {encoding.name} ({lost:,}, from line {line:,})."
        notes.append(Note.caution(UNREADABLE_CHARACTERS, problem))
    return data, notes


def _look_up_encoding(label: str) -> object:
    """The encoding that a web label such as windows-1252 names, or one of Python's such as cp850."""
    import webencodings

    if known := webencodings.lookup(label):
        return known
    try:
        b"a ".decode(label, "replace")  # refuses codecs that are not for text
        return webencodings.Encoding(label, codecs.lookup(label))
    except (LookupError, ValueError) as error:
        message = f"{mention('encoding')} cannot be {label!r}. Give a name such as utf-8, utf-16 or windows-1252."
        raise OptionError(message, "encoding") from error
