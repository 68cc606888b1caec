"""Compiles the kernels, or loads them, before a user's first run needs them."""

import threading

from loadstone.api.execute import execute
from loadstone.api.request import make_request
from loadstone.render.html import chart_library
from loadstone.studies.registry import STUDIES


def prepare_for_reports() -> None:
    """Bundle the chart script in the background, which after an install overlaps with compiling the kernels."""
    threading.Thread(target=chart_library, daemon=True).start()


def warm_up() -> None:
    """Run each study's example, which calls the kernels that real tables do."""
    prepare_for_reports()
    for study in STUDIES:
        execute(make_request(study, None, {}, example=True))
    for method in ("mixture", "density", "ward"):
        execute(make_request("segment", None, {"method": method}, example=True))
