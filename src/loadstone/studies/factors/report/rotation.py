"""The name of a rotation, as a methods paragraph gives it."""

from loadstone.numerics.factors.rotation import GEOMIN_EPSILON, PROMAX_POWER, Rotation


def rotation_text(rotation: Rotation) -> str:
    """The rotation's name, with everything that tells its variants apart."""
    method, promax = rotation.method, {"r": "R's stats::promax", "spss": "SPSS", "psych": "psych"}
    if method is None:
        return "no rotation"
    name = {
        "oblimin": "direct oblimin rotation (gamma = 0)",
        "geomin": f"oblique geomin rotation (epsilon = {GEOMIN_EPSILON})",
        "promax": f"promax rotation (power {PROMAX_POWER}, as {promax[rotation.promax]} defines it)",
    }.get(method, f"{method} rotation")
    return f"{name} {'with' if rotation.kaiser else 'without'} Kaiser normalisation"
