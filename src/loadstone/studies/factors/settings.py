"""Settles each 'auto', by our defaults or by another program's conventions."""

from dataclasses import dataclass

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.numerics.factors.rotation import GEOMIN_EPSILON, PROMAX_POWER, Rotation
from loadstone.studies.factors.spec import FactorOptions

MOST_POLYCHORIC_LEVELS = 5
METHOD_NAMES = {"minres": "minimum residual (minres)", "ml": "maximum likelihood", "paf": "iterated principal axis"}


@dataclass(frozen=True)
class Settings:
    rule: int | str
    method: str
    rotation: Rotation
    correlation: str
    missing: str
    preset: str | None


def rotation_text(rotation: Rotation) -> str:
    """The rotation, with everything that tells its variants apart."""
    method, promax = rotation.method, {"r": "R's stats::promax", "spss": "SPSS", "psych": "psych"}
    if method is None:
        return "no rotation"
    name = {
        "oblimin": "direct oblimin rotation (gamma = 0)",
        "geomin": f"oblique geomin rotation (epsilon = {GEOMIN_EPSILON})",
        "promax": f"promax rotation (power {PROMAX_POWER}, as {promax[rotation.promax]} defines it)",
    }.get(method, f"{method} rotation")
    return f"{name} {'with' if rotation.kaiser else 'without'} Kaiser normalisation"


def resolve_settings(options: FactorOptions, most_levels: int | None) -> Settings:
    """`most_levels` is that of any item, or None if they are not all ratings."""

    def chosen(given: str, usual: str, spss: str) -> str:
        return given if given != "auto" else spss if options.preset == "spss" else usual

    missing = chosen(options.missing, "pairwise", "listwise")
    is_centred = bool(options.group or options.centre_respondents)
    is_coarse = most_levels is not None and most_levels <= MOST_POLYCHORIC_LEVELS
    ours = "polychoric" if is_coarse and missing != "fiml" and not (options.preset or is_centred) else "pearson"
    if is_centred and options.correlation not in ("auto", "pearson"):
        raise OptionError(
            f"Centred answers are no longer ratings, so {mention('group')} and {mention('centre_respondents', True)} need Pearson correlations.",
            "correlation",
        )
    method = None if options.rotation == "none" else options.rotation
    # SPSS always normalises. psych does so only where it calls R's own varimax.
    by_preset = {None: None, "spss": True, "psych": method in ("varimax", "promax")}[options.preset]
    kaiser = {"auto": by_preset, "yes": True, "no": False}[options.kaiser]
    return Settings(
        options.factors if isinstance(options.factors, int) else chosen(options.factors, "auto", "kaiser"),
        chosen(options.method, "minres", "paf"),
        Rotation.of(method, kaiser, options.preset or "r"),
        chosen(options.correlation, ours, "pearson"),
        missing,
        options.preset,
    )
