"""`measure`: the floating-point operations (*flops*), the memory and the time of one call.

The function is compiled again with a `Measurement`, a kind of profile that the generated code calls
after each line. It counts flops from the shapes that the line has seen. It does not estimate
memory, but asks Python's `tracemalloc`, which sees every array that NumPy allocates.
"""

import math
import sys
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress, islice
from tracemalloc import get_traced_memory, reset_peak
from typing import Any

import numpy as np

from minitheano.compiler.compound import Compound
from minitheano.compiler.function import Function
from minitheano.compiler.patches import calls_that_apply
from minitheano.compiler.watching import Profile, Values
from minitheano.graph.node import Apply
from minitheano.graph.op import Op
from minitheano.graph.types import Array
from minitheano.messages.purpose import Purpose, building_for
from minitheano.ops.traits import is_trusted, traits
from minitheano.study.names import printable, shortened
from minitheano.study.plot import Plot, level, text_at, ticks
from minitheano.study.stages import Stage

# A product multiplies each entry of an array x by a row of an array y. These are the positions of x
# and y among the operands, where -1 is the result. For a convolution they are the maps and filters.
PRODUCTS = {
    "dot": (0, 1),
    "sparse_dot": (0, 1),
    "scaled_dot": (1, 2),
    "conv": (-1, 1),
    "conv_grad_images": (0, 1),
    "conv_grad_filters": (1, -1),
}
CUBIC = "cholesky cofactors det eig eigh expm matrix_inverse pinv qr slogdet solve svd".split()  # noqa: SIM905
NO_ARITHMETIC = "alloc arange concatenate fill length repeat roll set_subtensor shape".split()  # noqa: SIM905

LEFT, WIDTH, BOTTOM, HEIGHT, GAP = 80, 436, 304, 250, 16  # the plot's measures, in pixels
BLUE = "#60a5fa"  # lighter than the red, so that the two also differ in black and white
RED = "#b91c1c"


def flops_of(op: Op, arrays: Values) -> Any:
    """The floating-point operations of `op`. `arrays` has its operands, and then its results."""
    first = arrays[0]
    name: Any = is_trusted(op) and op.name  # a user's own op may have any name
    if name in PRODUCTS:
        x, y = map(arrays.__getitem__, PRODUCTS[name])
        rows = math.prod(y.shape[: getattr(op, "depth", 1)]) or 1
        return 2 * x.size * y.size // rows  # a multiplication and an addition for each pair
    if name == "matmul":
        return 2 * arrays[-1].size * first.shape[-1]
    if name in CUBIC:
        return first.size * min(first.shape[-2:])
    if name == "inc_subtensor":
        return np.size(arrays[1])
    # A loop or a branch costs nothing itself, since each of the lines inside it is counted.
    if traits(op).view_of or name in NO_ARITHMETIC or isinstance(op, Compound):
        return 0
    sizes = [np.size(x) for k, x in enumerate(arrays) if k not in traits(op).shape_only]
    return max(sizes) * (2 if name in ("row_dots", "sum_of_squares") else 1)


class Measurement(Profile):
    """What one call has cost: its `flops`, its `peak_bytes` and its time. It prints as a table."""

    excludes = ("inline",)  # so that a scalar such as x.sum() has a line, and can be counted
    flops = peak_bytes = 0

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.order: list[Apply] = []  # the nodes as they ran: a loop's come up again and again
        self.peaks: list[int] = []  # for each of those runs, the most bytes that were in use
        self.backward: set[Apply] = set()
        self.flops_by_node: Any = Counter()
        self.others = 0  # bytes that are not the call's: those in use before, and our own records

    def after(self, node: Apply, operands: Values, results: Values) -> None:
        """The generated code calls this after each line."""
        # Whatever is allocated from here on is added to `others`, as memory that we keep. Local
        # variables would be freed on return and make `others` too large, so these are attributes.
        self._in_use, self._peak = get_traced_memory()
        self.clock(node)
        self.flops_by_node[node] += flops_of(node.op, [*operands, *results])
        # An update such as w - 0.1 * g was not built by grad, but it belongs to the backward pass.
        if node.origin.backward or any(v.owner in self.backward for v in node.inputs):
            self.backward.add(node)
        self.order.append(node)
        self.peaks.append(self._peak - self.others)
        self.others += get_traced_memory()[0] - self._in_use
        reset_peak()
        self._since = time.perf_counter()

    def table(self, by: str = "line") -> str:
        """The costs of each "line" of your program, or of each name "scope", in each pass."""
        if by not in ("line", "scope"):
            raise ValueError(f"The table is by 'line' or by 'scope', not by {by!r}.")
        groups = defaultdict(set)
        for node in sorted(self.runs, key=self.backward.__contains__):  # the forward pass first
            place = line_of(node) if by == "line" else printable("/".join(node.origin.scope))
            groups[("backward  " if node in self.backward else "forward   ") + place].add(node)
        lines = ["          flops       peak        ms  pass      " + by]
        for label, nodes in [*groups.items(), ("in all", self.runs)]:
            flops = sum(map(self.flops_by_node.get, nodes))
            ms = 1e3 * sum(map(self.seconds.get, nodes))
            peaks = compress(self.peaks, map(nodes.__contains__, self.order))
            peak = self.peak_bytes if nodes is self.runs else max(peaks)
            lines.append(f"{flops:15,} {in_bytes(peak):>10} {ms:9.3f}  {label}")
        return "\n".join(lines)

    __repr__ = table

    def plot(self, *others: "Measurement") -> "MemoryPlot":
        """The memory in use along this call and, beside it on the same scale, along `others`."""
        return MemoryPlot([self, *others])


class MemoryPlot(list[Measurement], Plot):
    """A bar for each operation, in the order of running, as high as the memory then in use."""

    size = 520, 364

    def marks(self) -> Iterator[str]:
        top = max(call.peak_bytes for call in self)
        room = WIDTH // len(self) - GAP
        yield (
            f'<text x="{LEFT}" y="28">Memory along the call: <tspan fill="{BLUE}">■</tspan> '
            f'forward <tspan fill="{RED}">■</tspan> backward</text>'
        )
        for size in ticks(0, top):
            yield level(LEFT, LEFT + WIDTH, BOTTOM - HEIGHT * size // top, in_bytes(size))
        for number, call in enumerate(self):
            left = LEFT + (room + GAP) * number
            count = len(call.peaks)
            # Each column of pixels shows the highest of the runs that fall in it.
            for x in range(room if count else 0):
                first = count * x // room
                peak = max(call.peaks[first : first + count // room + 1])
                yield (
                    f'<path d="M{left + x} {BOTTOM}h1.5v-{HEIGHT * peak // top}h-1.5" '
                    f'fill="{RED if call.order[first] in call.backward else BLUE}"/>'
                )
            yield text_at(left, BOTTOM + 24, shortened(call.name))
            yield text_at(left, BOTTOM + 48, f"peak {in_bytes(call.peak_bytes)}")


class _Measured(Stage):
    """A call that works out its patches (`compiler/patches.py`), so that they count too."""

    profile: Measurement

    def store(self, new_values: list[Array]) -> None:
        calls_that_apply(self._patches, iter(new_values))  # and none of these calls is made
        values = iter(new_values)
        for patch in self._patches:
            for write in patch.writes:
                self.profile.after(write, [None, *islice(values, len(write.inputs) - 1)], [])
            if patch.adds_to_rows:
                next(values)  # the old rows


def line_of(node: Apply) -> str:
    """The line of the user's program that built `node`, as in "line 4: h = T.tanh(z)"."""
    return printable(str(node.origin).removeprefix(f"{node.origin.file}, "))


def in_bytes(size: int) -> str:
    """A size to three digits, such as "12.3 kB"."""
    digits = len(str(size))
    power = (digits - 1) // 3
    return f"{round(size, 3 - digits) / 1000**power:g} {' kMGT'[power].strip()}B"


def measure(f: Function, /, *arguments: Any, **named: Any) -> Measurement:
    """Call `f` once, without making its updates, and tell what the call has cost.

    >>> a, b = T.dmatrices("a", "b")
    >>> theano.measure(theano.function([a, b], a @ b), np.ones((3, 5)), np.ones((5, 7))).flops
    210
    """
    if not isinstance(f, Function):
        raise TypeError("measure takes a compiled function, and then that function's arguments.")
    costs = Measurement(f.name or "")
    with building_for(Purpose.OWN):
        call = _Measured(f.copy(profile=costs), f.name)
    modules = len(sys.modules)
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    reset_peak()
    costs.others = get_traced_memory()[0]
    try:
        call(*arguments, **named)
        last = get_traced_memory()[1] - costs.others  # the peak while the results were copied
    finally:
        if not was_tracing:
            tracemalloc.stop()
    costs.flops = costs.flops_by_node.total()
    costs.peak_bytes = max([last, *costs.peaks])
    # An op may have imported SciPy just now. No later call would, so that is not the call's cost.
    return costs if len(sys.modules) == modules else measure(f, *arguments, **named)
