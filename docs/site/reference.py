"""The API reference: a first page for newcomers, and each public name with its docstring.

It reads the running objects, because many public names are ops, which are values and not `def`s.
An object that has several names is described under the first, which is its *home*.
"""

import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import MethodType
from typing import Any

OURS = ("minitheano", "models")
# The first page. Here `theano` and `T` stand for minitheano and minitheano.tensor.
FIRST_NAMES = {
    "Build a graph": """T.scalar T.vector T.matrix theano.shared T.dot T.sum T.nnet.softmax
        T.nnet.categorical_crossentropy theano.scan theano.ifelse.ifelse""",
    "Differentiate and transform it": """theano.grad T.jacobian theano.Rop theano.vmap
        theano.checkpoint theano.check_grad""",
    "Compile and train": "theano.function theano.optim.sgd theano.optim.adam",
    "Look inside": "theano.formula theano.draw theano.explain theano.measure",
}
# Each of these modules has a page. The other public modules share the page of Theano's paths.
PAGES = {
    "minitheano": "function, shared, grad, scan, the transforms and the study tools",
    "minitheano.tensor": "inputs, and NumPy's operations on them",
    "minitheano.tensor.nnet": "activations, losses and convolutions",
    "minitheano.tensor.signal.pool": "pooling",
    "minitheano.tensor.linalg": "linear algebra, in NumPy's spelling",
    "minitheano.tensor.nlinalg": "eigenvalues, decompositions and inverses",
    "minitheano.tensor.slinalg": "triangular systems and the matrix exponential",
    "minitheano.tensor.extra_ops": "further operations on arrays",
    "minitheano.tensor.shared_randomstreams": "random numbers",
    "minitheano.gradient": "changing, stopping and checking gradients",
    "minitheano.optim": "optimisers",
    "minitheano.ifelse": "a branch that computes only the side that it takes",
    "minitheano.printing": "printing a graph, or a value as it is computed",
    "minitheano.sparse": "sparse matrices",
    "minitheano.errors": "the exceptions",
    "minitheano.graph": "the small library, which stands alone and is written to be read",
    "minitheano.transforms": "its sequel: rewriting, forward mode, vmap and checkpoint",
    "models": "the models of the examples",
    "models.layers": "their layers",
    "models.files": "saving and loading them",
}
PACKAGES = """tensor compile gof sparse scalar scan_module sandbox misc gpuarray tests compat
    configparser"""
VARIABLES = ["minitheano.tensor.TensorVariable", "minitheano.tensor.SharedVariable"]
# The methods and constructors that only minitheano itself calls.
INTERNAL = """Function.run Function.store Mode.includes Mode.watchers Function() Variable()
    TensorVariable() SharedVariable()"""
TYPED_INPUT = re.compile(r"[bwilfd](scalar|vector|matri|row|col|tensor\d)")  # as in dvector

INDEX = """API reference
=============

The examples on these pages begin with:

.. code-block:: python

   import numpy as np
   import minitheano as theano
   import minitheano.tensor as T

For ``x.sum()``, ``x.reshape(...)`` or ``w.get_value()``, see :doc:`variables`. For any other name,
search, or see the :ref:`genindex`."""
ABOUT_VARIABLES = """Every input, shared variable, constant and result has these methods. It also
has the operators ``+ - * / // % ** @``, ``< <= > >=`` and ``& | ^ ~``, and NumPy's indexing.
``x == y`` asks whether two variables are the same object: to compare entries, use ``T.eq(x, y)``.
A :py:class:`shared variable <minitheano.tensor.SharedVariable>` also holds a value."""


def other_modules() -> Iterator[str]:
    """The public modules that have no page of their own."""
    for name in PACKAGES.split():
        top = import_module(f"minitheano.{name}")
        inner = pkgutil.walk_packages(getattr(top, "__path__", []), f"{top.__name__}.")
        for title in [top.__name__, *(module.name for module in inner)]:
            if title not in PAGES:
                yield title


def public_names(title: str) -> Iterator[tuple[str, Any]]:
    """What a module offers, without what it has imported for its own use."""
    module = import_module(title)
    is_list = hasattr(module, "__path__") or title == "minitheano.errors"  # it only has imports
    for name in sorted(dir(module), key=lambda name: (bool(TYPED_INPUT.match(name)), name.lower())):
        value = getattr(module, name)
        home = str(getattr(value, "__module__", ""))
        if hasattr(module, "__all__"):
            is_offered = name in module.__all__ or home.startswith((*OURS, "functools"))
        else:
            is_offered = home.startswith(OURS if is_list else title)
        if is_offered and not name.startswith("_") and not inspect.ismodule(value):
            yield name, value


def write(folder: Path) -> None:
    others = list(other_modules())
    names = {title: dict(public_names(title)) for title in [*PAGES, *others]}
    objects = {f"{title}.{name}": value for title in names for name, value in names[title].items()}
    homes: dict[int, str] = {}
    for path in [*VARIABLES, *objects]:
        homes.setdefault(id(objects[path]), path)

    def section(title: str, underline: str) -> Iterator[str]:
        yield f"{heading(title, underline)}\n\n.. py:currentmodule:: {title}"
        yield prose(import_module(title).__doc__)
        if title == "minitheano.tensor":
            yield "Many of these are also :doc:`methods of a variable <variables>`."
        links = []  # to the names that are described elsewhere
        for name, value in names[title].items():
            path, home = f"{title}.{name}", homes[id(value)]
            is_plain = isinstance(value, str | int)  # every True is the same object
            if path in VARIABLES or (title in others and home != path and not is_plain):
                links.append(f":py:obj:`{name} <{home}>`")
            else:
                yield entry(path, value, homes)
        yield f"It offers these, which are described elsewhere: {', '.join(links)}." * bool(links)

    pages = {
        "variables": [
            heading("Methods of a variable", "="),
            ABOUT_VARIABLES,
            ".. py:currentmodule:: minitheano.tensor",
            *(entry(path, objects[path], homes) for path in VARIABLES),
        ],
        **{title: list(section(title, "=")) for title in PAGES},
        "paths": [
            heading("Theano's other paths", "="),
            "These modules exist so that the imports of old programs work.",
            *(part for title in others for part in section(title, "-")),
        ],
    }
    toctree = ".. toctree::\n   :hidden:\n\n" + "".join(f"   {name}\n" for name in pages)
    pages["index"] = [INDEX, *first_page(objects, homes), toctree]
    folder.mkdir()
    for name, parts in pages.items():
        (folder / f"{name}.rst").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def first_page(objects: dict[str, Any], homes: dict[int, str]) -> Iterator[str]:
    """A table for each task, with the first sentence of each docstring. Then the modules."""
    for task, names in FIRST_NAMES.items():
        rows = []
        for name in names.split():
            value = objects[re.sub(r"^T\b", "theano.tensor", name).replace("theano", "minitheano")]
            summary = " ".join(str(inspect.getdoc(value)).partition("\n\n")[0].split())
            sentence = re.split(r"(?<=\.) (?=[A-Z`])", summary)[0]
            rows.append((f":py:obj:`{name} <{homes[id(value)]}>`", prose(sentence)))
        yield table(task, rows)
    rows = [(f":doc:`{title}`", about) for title, about in PAGES.items()]
    yield table("Modules", [*rows, (":doc:`paths`", "the rarer modules that old programs import")])


def table(title: str, rows: list[tuple[str, str]]) -> str:
    body = "".join(f"   * - {left}\n     - {right}\n" for left, right in rows)
    return f"{heading(title, '-')}\n\n.. list-table::\n   :class: names\n\n{body}"


def heading(title: str, underline: str) -> str:
    return f"{title}\n{underline * len(title)}"


def entry(path: str, value: Any, homes: dict[int, str]) -> str:
    """One name. An object that has several is described at the first, and the others lead there."""
    name = path.rpartition(".")[2]
    kind = "class" if inspect.isclass(value) else "function" if callable(value) else "data"
    if isinstance(value, str | int | float | tuple | list | dict | set):
        return directive(kind, name, f"``{textwrap.shorten(repr(value), 200)}``")
    if homes[id(value)] != path:
        return directive(kind, name, f"The same as :py:obj:`{homes[id(value)]}`.")
    body = about_class(value, homes) if kind == "class" else [prose(inspect.getdoc(value))]
    head = name if f"{name}()" in INTERNAL.split() else name + signature(value)
    return directive(kind, head, "\n\n".join(body))


def about_class(kind: type, homes: dict[int, str]) -> Iterator[str]:
    """Its docstring, and the members that it does not share with a public base class."""
    text = inspect.getdoc(kind)
    if not text or (is_dataclass(kind) and text.startswith(f"{kind.__name__}(")):
        text = import_module(kind.__module__).__doc__  # graph/ explains at the top of each file
    yield prose(text)
    base = next((base for base in kind.__mro__[1:] if id(base) in homes), None)
    if homes[id(kind)] == VARIABLES[0]:  # a reader should find all its methods in one place
        base = None
    elif kind.__name__ in ("Variable", "Constant", "SharedVariable"):
        yield "See also the :doc:`methods of a variable <variables>`."
    if base:
        yield f"It has the methods of :py:obj:`{homes[id(base)]}`."
    for name, member in inspect.getmembers(kind):
        function = getattr(
            member, "fget", member.func if type(member) is cached_property else member
        )
        is_ours = str(getattr(function, "__module__", "")).startswith(OURS)
        is_internal = name.startswith("_") or f"{kind.__name__}.{name}" in INTERNAL.split()
        if not is_ours or is_internal or (base and hasattr(base, name)):
            continue
        text = prose(function.__doc__)
        if function is not member:
            yield directive("property", name, text)
            continue
        if inspect.isfunction(inspect.getattr_static(kind, name)):
            # Many methods are functions of T, whose first parameter is not called `self`.
            first = next(iter(inspect.signature(member).parameters), "self")
            if first != "self" and f"`{first}`" in str(member.__doc__):
                text = f"Here ``{first}`` is the variable itself. {text}"
            member = MethodType(member, kind)
        yield directive("method", name + signature(member), text)


def directive(kind: str, head: str, body: str) -> str:
    return f".. py:{kind}:: {head}\n\n{textwrap.indent(body, '   ')}"


def signature(value: Any) -> str:
    """The parameters and their defaults. Most operands may be anything, so types are left out."""
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):  # it cannot be called, or is written in C
        return ""
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return re.sub(r"=<[^>]*>+", "=...", str(inspect.Signature(bare)))


def prose(docstring: str | None) -> str:
    """A docstring as reStructuredText. Its only markup is `code`, indentation and examples."""
    paragraphs = []
    for text in re.split(r"\n\s*\n", inspect.cleandoc(docstring or "")):
        if text.startswith(">>>"):
            paragraphs.append(text)
        elif re.search(r"^( |>>>)", text, re.MULTILINE):
            paragraphs.append(f".. code-block:: text\n\n{textwrap.indent(text, '   ')}")
        else:
            pieces = re.split(r"`([^`]+)`", text)
            pieces[::2] = [re.sub(r"([^\w\s]|_)", r"\\\1", piece) for piece in pieces[::2]]
            pieces[1::2] = [rf"\ ``{piece.strip()}``\ " for piece in pieces[1::2]]
            # A line that opens with code, after a full stop, is about another argument.
            paragraphs.append(re.sub(r"(?<=\.)\n(?=\\ ``)", "\n\n", "".join(pieces)))
    return "\n\n".join(paragraphs)
