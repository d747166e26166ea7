"""Keep the gradient of a large table sparse, when each step of a loop looks up a few of its rows.

The share of `table[i]` is `inc_subtensor(zeros[i], g)`: a table of zeros, with g added to row i.
The backward loop would usually add that to a total, which is as large as the table. Instead, its
steps only emit `i` and `g`, and one `inc_subtensor` after the loop adds the rows of all the steps.
That is the form which `compiler/tables.py` turns into an update of a few rows.
"""

from minitheano.compiler.rewrites.match import Matcher
from minitheano.compiler.tables import row_index
from minitheano.control.loops.loop import Loop
from minitheano.graph.arithmetic import plus
from minitheano.graph.indexing import IncSubtensor
from minitheano.graph.node import Apply
from minitheano.graph.variables import Variable


def writes_in(adjoint: Variable, loop: Loop) -> list[Apply]:
    """The terms of `adjoint`, if each is an `inc_subtensor(zeros[i], g)`. Otherwise [].

    Each i must have the same shape at every step, or it could not be stacked.
    """
    match, terms, writes = Matcher(), [adjoint], []
    for term in terms:  # a list that grows as the sums in it are taken apart
        write = match.made_by(term, IncSubtensor)
        if addends := match.operands(term, plus):
            terms += addends
        elif (
            write
            and match.is_zeros(write.inputs[0])
            and write.inputs[2:] == (row_index(write),)
            and None not in loop.known_shape(write.inputs[2])
        ):
            writes.append(write)
        else:
            return []
    return writes
