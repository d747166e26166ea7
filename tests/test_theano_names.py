"""docs/theano.md and docs/numpy.md tell the truth about which names exist."""

import importlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

import minitheano
from minitheano.ops.leaves import inputs

DOCS = Path(__file__).parents[1] / "docs"
PAGES = (DOCS / "theano.md").read_text() + (DOCS / "numpy.md").read_text()


def rows_under(heading):
    """The quoted words of each cell, for each row of the table in that section."""
    section = PAGES.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")][2:]
    return [[re.findall(r"`(.+?)`", cell) for cell in row] for row in rows]


SUPPORTED = defaultdict(set)
for (path,), listed in rows_under("What is supported") + rows_under("Names that Theano lacks"):
    SUPPORTED[path].update(listed)
ABSENT = [name for _, examples, _ in rows_under("What is absent") for name in examples]


def defined_in(module):
    """The classes, functions and ops that a module offers."""
    return {name for name in dir(module) if callable(getattr(module, name))}


@pytest.mark.parametrize("path", SUPPORTED)
def test_each_module_has_the_listed_names_and_no_others(path):
    module = importlib.import_module(f"mini{path}")
    assert [name for name in SUPPORTED[path] if not hasattr(module, name)] == []
    if module is not minitheano:  # which has names of its own too
        assert defined_in(module) - SUPPORTED[path] - set(vars(inputs)) == set()
    with pytest.raises(AttributeError, match="does not implement"):
        _ = module.something_else


@pytest.mark.parametrize("name", ABSENT)
def test_what_is_called_absent_is(name):
    with pytest.raises(AttributeError, match="does not implement"):
        eval(name, {"theano": minitheano})


def test_every_path_imports_as_theano_and_is_an_attribute_too(python):
    longer = ["compile.nanguardmode", "compile.io", "scan_module.scan_utils", "tensor.nnet.nnet"]
    longer += ["scalar.basic"]
    lines = ["import minitheano", "minitheano.install_as_theano()"]
    for path in [*SUPPORTED, *(f"theano.{path}" for path in longer)]:
        lines += [f"module = mini{path}", f"import {path}", f"assert {path} is module"]
    python("-c", "\n".join(lines))
