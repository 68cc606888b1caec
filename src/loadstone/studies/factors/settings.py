"""Resolves each 'auto' option, by our defaults or by another program's conventions."""

from loadstone.base.errors import OptionError
from loadstone.base.mentions import mention
from loadstone.numerics.factors.rotation import Rotation
from loadstone.studies.factors.spec import CorrelationOptions, FactorCountOptions, FactorOptions, LoadingOptions

MOST_POLYCHORIC_LEVELS = 5


def _resolved(given: str, options: CorrelationOptions, *, usual: str, spss: str) -> str:
    if given != "auto":
        return given
    return spss if options.preset == "spss" else usual


def resolve_missing(options: CorrelationOptions) -> str:
    return _resolved(options.missing, options, usual="pairwise", spss="listwise")


def resolve_correlation(options: CorrelationOptions, most_levels: int | None) -> str:
    """The kind of correlation, given the most levels of any item (None unless they are all ratings)."""
    is_centred = bool(options.group or options.centre_respondents)
    if is_centred and options.correlation not in ("auto", "pearson"):
        raise OptionError(
            f"Centred answers are no longer ratings, so {mention('group')} and {mention('centre_respondents', True)} "
            "need Pearson correlations.",
            "correlation",
        )
    is_coarse = most_levels is not None and most_levels <= MOST_POLYCHORIC_LEVELS
    suits_polychoric = is_coarse and options.missing != "fiml" and not (options.preset or is_centred)
    return _resolved(
        options.correlation, options, usual="polychoric" if suits_polychoric else "pearson", spss="pearson"
    )


def resolve_retention(options: FactorCountOptions) -> int | str:
    """The number of factors, or the rule that finds it."""
    if isinstance(options.factors, int):
        return options.factors
    return _resolved(options.factors, options, usual="auto", spss="kaiser")


def resolve_method(options: LoadingOptions) -> str:
    return _resolved(options.method, options, usual="minres", spss="paf")


def resolve_signs(options: FactorOptions) -> str:
    if options.signs != "auto":
        return options.signs
    return "sum" if options.preset else "items"


def resolve_rotation(options: LoadingOptions) -> Rotation:
    method = None if options.rotation == "none" else options.rotation
    # SPSS always normalises. psych does so only where it calls R's own varimax.
    by_preset = {None: None, "spss": True, "psych": method in ("varimax", "promax")}[options.preset]
    kaiser = {"auto": by_preset, "yes": True, "no": False}[options.kaiser]
    return Rotation.of(method, kaiser, options.preset or "r")
