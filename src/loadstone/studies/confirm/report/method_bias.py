"""The part of the report on common-method variance."""

from itertools import combinations

from loadstone.base.checks import Check
from loadstone.base.formatting import fine_ratio, fixed, percent, ratio
from loadstone.base.mentions import mention
from loadstone.base.words import listing, sentence_case
from loadstone.findings.model import Block, Section, report_table
from loadstone.numerics.sem.indices import reported
from loadstone.studies.confirm import check_types
from loadstone.studies.confirm.method_bias import MOST_COMMON_SHARE, MOST_VIF, MethodBias


def bias_results(bias: MethodBias, names: list[str]) -> list[tuple[str, str, bool | None]]:
    """Each check, its result as a clause, and whether that is a concern. None where it is inconclusive."""
    single, common = "a single factor could not be fitted", "a common latent factor could not be fitted"
    if bias.single_indices:
        single = (
            f"a single factor had CFI = {fine_ratio(reported(bias.single_indices)['cfi'])}, against "
            f"{fine_ratio(reported(bias.indices)['cfi'])} for the measurement model"
        )
    if bias.common:
        share, (low, high) = bias.common.share.value, bias.common.share.interval
        common = "a common latent factor explained none of the items' variance"
        if share > 0:
            common = (
                f"a common latent factor explained {percent(share)} of the items' variance (95% interval "
                f"{percent(max(low, 0))} to {percent(min(high, 1))}), and the largest change in a standardised loading "
                f"was {ratio(bias.common.largest_change)}"
            )
    worst = int(bias.vifs.argmax())
    results = [
        ("One-factor comparison", single, bias.is_one_factor_enough if bias.single_indices else None),
        ("Common latent factor", common, bias.is_common_factor_large),
        (
            "Full collinearity",
            f"the largest full-collinearity VIF was {fixed(bias.vifs[worst])} ({names[worst]})",
            bool(bias.vifs[worst] > MOST_VIF),
        ),
    ]
    if marker := bias.marker:
        lost = listing(f"{names[a]} with {names[b]}" for a, b in marker.lost)
        outcome = f"left {lost} no longer significant" if lost else "changed no correlation's significance"
        text = f"adjusting for the marker {marker.name} (r = {ratio(marker.correlation)}) {outcome}"
        results.append(("Marker variable", text, bool(lost)))
    return results


def bias_check(bias: MethodBias, names: list[str]) -> Check:
    results = bias_results(bias, names)
    if concerns := [text for _, text, is_concern in results if is_concern]:
        return check_types.COMMON_METHOD.warning(f"Common-method variance is possible: {'; '.join(concerns)}.")
    ran = sum(is_concern is not None for *_, is_concern in results)
    return check_types.COMMON_METHOD.passed(
        f"None of the {ran} conclusive checks for common-method variance is a concern."
    )


def bias_section(bias: MethodBias, names: list[str]) -> Section:
    readings = {True: "A concern", False: "No concern", None: "Inconclusive"}
    rows = [(name, sentence_case(text), readings[is_concern]) for name, text, is_concern in bias_results(bias, names)]
    note = (
        "A concern is one factor within .01 of the model's unscaled CFI, a common factor that is significant and "
        "explains over "
        f"{percent(MOST_COMMON_SHARE)}, or a VIF over {MOST_VIF}. The first principal component holds "
        f"{percent(bias.first_share)} of the items' variance (Harman's test). These checks miss moderate bias, and "
        "traits that truly go together can fail them."
    )
    if not bias.marker:
        note += f" Name a column that should be unrelated with {mention('marker')}, for one more."
    blocks: list[Block] = [
        report_table(
            "common_method",
            "Checks for common-method variance",
            [("Check", str), ("Result", str), ("Reading", str)],
            rows,
            note=note,
        ),
        report_table(
            "vif",
            "Full-collinearity VIFs",
            [("Factor", str), ("VIF", fixed)],
            zip(names, bias.vifs, strict=True),
            folded=True,
        ),
    ]
    if bias.marker:
        pairs = [
            (names[a], names[b], bias.correlations[a, b], bias.marker.adjusted[a, b])
            for a, b in combinations(range(len(names)), 2)
        ]
        headings = [("Scale", str), ("With", str), ("Correlation", ratio), ("Adjusted", ratio)]
        blocks.append(
            report_table("marker", "Correlations of the scale means, adjusted for the marker", headings, pairs)
        )
    return Section("common_method", "Common-method variance", blocks)
