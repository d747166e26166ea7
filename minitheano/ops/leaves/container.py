"""The cell in which a shared variable keeps its value."""

from minitheano.graph.types import Array


class Container:
    """An update puts a new value in it. Variables with the same one are *twins*, and stay equal."""

    def __init__(self, value: Array) -> None:
        self.value = value
