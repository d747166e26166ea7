"""A TensorBoard log that reports a full disk in plain words.

tensorboardX writes from a thread of its own. An error would end that thread with a traceback, and
leave the program waiting for it. So the writer is given a file that keeps its error for later.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..files import InputError
from .command_line import examples_extra

with examples_extra():
    from tensorboardX import SummaryWriter
    from tensorboardX.record_writer import register_writer_factory


@contextmanager
def event_log(folder: Path) -> Iterator[SummaryWriter]:
    """A `SummaryWriter` for `folder`. If it could not write, the block ends in an `InputError`."""
    file = _LogFile(folder)
    register_writer_factory("patient", file)  # for the paths that start with "patient:"
    with SummaryWriter("patient:") as writer:
        yield writer
    if file.error:
        raise InputError(f"Cannot write the log in {folder}: {file.error.strerror}.")


class _LogFile:
    """The methods are those that tensorboardX asks of a place to write to."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.error: OSError | None = None

    def directory_check(self, path: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def open(self, path: str) -> "_LogFile":
        self.path = self.folder / Path(path).name
        return self

    def write(self, content: bytes) -> None:
        if self.error is None:
            try:
                with self.path.open("ab") as file:
                    file.write(content)
            except OSError as error:
                self.error = error

    def flush(self) -> None:
        """Nothing is held back, since each write closes the file."""

    close = flush
