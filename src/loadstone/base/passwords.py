"""Keeps a password that was typed in the wrong place out of messages."""

import re

# A path keeps only one of a URL's two slashes, and turns them round on Windows.
_IN_URL = re.compile(r"(\w\w:[/\\]+[^\s:/\\]*:)\S+(?=@)")
_AS_SETTING = re.compile(r"((?:password|pwd)=)\S+", re.IGNORECASE)


def without_passwords(text: str) -> str:
    return _AS_SETTING.sub(r"\1***", _IN_URL.sub(r"\1***", text))
