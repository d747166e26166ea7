"""The cell in which a shared variable keeps its value."""

from minitheano.graph.types import Array


class Container:
    """An update puts a new value in it. Variables with the same one are *twins*, and stay equal."""

    def __init__(self, value: Array) -> None:
        self.value = value

    @property
    def storage(self) -> "Container":
        """Theano's way to the value, which is `container.storage[0]`."""
        return self

    def __getitem__(self, position: int) -> Array:
        return [self.value][position]

    def __setitem__(self, position: int, value: Array) -> None:
        self[position]  # which refuses any position but that of the one value
        self.value = value
