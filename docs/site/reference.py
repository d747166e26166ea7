"""The API reference: a page for each public module, with each of its names and its docstring.

It reads the running objects, because many public names are ops, which are values and not `def`s.
"""

import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

OURS = ("minitheano", "models")
# These have a page for each module within them too. An object is described where it first occurs.
PACKAGES = """tensor gradient optim printing ifelse compile gof sparse scalar scan_module sandbox
    misc gpuarray tests compat configparser"""
MODULES = """minitheano.graph minitheano.graph.op minitheano.graph.extents minitheano.ops.traits
    minitheano.errors models models.layers models.files"""


def public_modules() -> Iterator[str]:
    yield "minitheano"
    for name in PACKAGES.split():
        top = import_module(f"minitheano.{name}")
        yield top.__name__
        for inner in pkgutil.walk_packages(getattr(top, "__path__", []), f"{top.__name__}."):
            if ".extensions" not in inner.name:
                yield inner.name
    yield from MODULES.split()


def public_names(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """All but what the module has imported from other libraries."""
    for name in sorted(dir(module), key=str.lower):
        value = getattr(module, name)
        home = str(getattr(value, "__module__", "minitheano")).partition(".")[0]
        is_ours = home in (*OURS, "functools") or name in getattr(module, "__all__", ())
        if is_ours and not name.startswith("_") and not inspect.ismodule(value):
            yield name, value


def write(folder: Path) -> None:
    folder.mkdir()
    modules = {title: import_module(title) for title in public_modules()}
    names = {title: dict(public_names(module)) for title, module in modules.items()}
    homes: dict[int, str] = {}  # the first name of each object
    for title in modules:
        for name, value in names[title].items():
            homes.setdefault(id(value), f"{title}.{name}")
    for title, module in modules.items():
        parts = [
            f"{title}\n{'=' * len(title)}",
            f".. py:currentmodule:: {title}",
            prose(module.__doc__),
        ]
        parts += [entry(title, name, value, homes) for name, value in names[title].items()]
        (folder / f"{title}.rst").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    index = (
        "API reference\n=============\n\nThe examples take ``np``, ``theano`` and ``T`` to be "
        "``numpy``, ``minitheano`` and ``minitheano.tensor``. See also the :ref:`genindex`.\n\n"
        ".. toctree::\n   :maxdepth: 1\n\n"
    )
    index += "".join(f"   {title}\n" for title in sorted(modules))
    (folder / "index.rst").write_text(index, encoding="utf-8")


def entry(owner: str, name: str, value: Any, homes: dict[int, str]) -> str:
    """One name. An object that has several is described at the first, and the others lead there."""
    kind = "class" if inspect.isclass(value) else "function" if callable(value) else "data"
    if isinstance(value, str | int | float | tuple | list | dict | set):
        return directive(kind, name, f"``{textwrap.shorten(repr(value), 200)}``")
    if homes[id(value)] != f"{owner}.{name}":
        return directive(kind, name, f"The same as :py:obj:`{homes[id(value)]}`.")
    body = about_class(value, homes) if kind == "class" else [prose(inspect.getdoc(value))]
    return directive(kind, name + signature(value), "\n\n".join(body))


def about_class(kind: type, homes: dict[int, str]) -> Iterator[str]:
    """Its docstring, and the members that it does not share with a public base class."""
    text = inspect.getdoc(kind)
    if not text or (is_dataclass(kind) and text.startswith(f"{kind.__name__}(")):
        text = import_module(kind.__module__).__doc__  # graph/ explains at the top of each file
    yield prose(text)
    base = next((base for base in kind.__mro__[1:] if id(base) in homes), None)
    if base:
        yield f"It has the methods of :py:obj:`{homes[id(base)]}`."
    for name, member in inspect.getmembers(kind):
        is_property = isinstance(member, property)
        function = member.fget if is_property else member
        is_ours = str(getattr(function, "__module__", "")).startswith(OURS)
        if is_ours and not name.startswith("_") and not (base and hasattr(base, name)):
            head = name if is_property else name + signature(member)
            yield directive("property" if is_property else "method", head, prose(function.__doc__))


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
