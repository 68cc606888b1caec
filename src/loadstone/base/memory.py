"""Refusing work that would not fit in memory, before any of it is allocated."""

from loadstone.base.errors import DataError

_ALWAYS_FITS = 2**26  # too little to be worth asking the system about


def require_memory(n_bytes: float, advice: str) -> None:
    if n_bytes <= _ALWAYS_FITS:
        return
    import psutil

    available = psutil.virtual_memory().available
    if n_bytes > available:
        raise DataError(
            f"This needs up to {n_bytes / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is free. {advice}"
        )
