"""Every public name has a numpydoc docstring, with an example that runs as it stands."""

import doctest
import functools
import inspect
import re

import pytest

import loadstone as ls

MEMBERS = [f"{kind}.{name}" for kind in ("Result", "Model") for name in dir(getattr(ls, kind)) if name[0] != "_"]
PUBLIC = [name for name in ls.__all__ if name != "__version__"] + MEMBERS


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_documented_and_its_example_runs(name, tmp_path, monkeypatch):
    documented = functools.reduce(getattr, name.split("."), ls)
    text = inspect.cleandoc(documented.__doc__ or "")
    sections = {title for title, rule in re.findall(r"^(\w[\w ]*)\n(-+)$", text, re.M) if len(title) == len(rule)}
    assert "Examples" in sections
    if inspect.isfunction(documented):
        assert "Returns" in sections
        headings = re.findall(r"^([\w*, ]+?)(?: : .*)?$", text, re.M)
        described = {word.strip("* ") for heading in headings for word in heading.split(",")}
        assert set(inspect.signature(documented).parameters) - {"self"} <= described

    monkeypatch.chdir(tmp_path)
    test, report = doctest.DocTestParser().get_doctest(text, {}, name, None, 0), []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    outcome = runner.run(test, out=report.append)
    assert outcome.attempted
    assert not outcome.failed, "".join(report)
