import inspect

import pytest

import loadstone as ls
from loadstone.api.commands import COMMANDS
from tools.generate_api import generated_files


def function_of(command):
    return ls.Model.apply if command == "apply" else getattr(ls, command)


def test_the_generated_files_are_current():
    stale = [path.name for path, source in generated_files().items() if path.read_text("utf-8") != source]
    assert stale == [], "run `make generated`"


@pytest.mark.parametrize("command", COMMANDS)
def test_the_signatures_defaults_are_the_declared_ones(command):
    parameters, options_class = inspect.signature(function_of(command)).parameters, COMMANDS[command].options_class
    defaults = {option.name: parameters[option.name].default for option in COMMANDS[command].options}
    assert options_class.parse(defaults) == options_class()


@pytest.mark.parametrize("command", COMMANDS)
def test_an_unknown_keyword_gets_a_suggestion(command):
    with pytest.raises(ls.OptionError, match=r"no option 'seperator'\. Did you mean 'separator'\?"):
        function_of(command)("a.csv", seperator=";")


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'segmnt'"):
        _ = ls.segmnt
