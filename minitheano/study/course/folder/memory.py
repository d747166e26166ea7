"""Measure what `checkpoint` saves. Run it with: python memory.py"""

from graph import grad, tanh, vector
from graph.traverse import topological_order
from transforms import checkpoint, in_turn, recomputed


def most_alive(outputs):
    """The largest number of values that are alive at once, while `outputs` are computed.

    The nodes run in the order `in_turn(topological_order(outputs))`. A value is alive from the
    start of the node that makes it to the end of the last node that reads it. The `outputs` stay
    alive once they are made, and leaves do not count.
    """
    alive, most = set(outputs), 0
    for node in reversed(in_turn(topological_order(outputs))):
        alive.update(node.inputs)
        most = max(most, sum(x.owner is not None for x in alive))
        alive.remove(node.output)
    return most


def deep_gradient(x, blocks, layers, layer=tanh):
    """The gradient through so many checkpointed `blocks`, each of so many `layers`."""

    @checkpoint
    def block(h):
        for _ in range(layers):
            h = layer(h)
        return h

    h = x
    for _ in range(blocks):
        h = block(h)
    return grad(h.sum(), x)


if __name__ == "__main__":
    for layers in (1, 2, 4, 8, 16, 32, 64):
        outputs = recomputed([deep_gradient(vector(), 64 // layers, layers)])
        print(f"64 layers, in blocks of {layers:2}:", "#" * (most := most_alive(outputs)), most)
