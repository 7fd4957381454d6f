"""The calls in progress, without the time that importing `traceback` takes."""

import inspect
from collections.abc import Iterator
from types import FrameType


def frames() -> Iterator[FrameType]:
    """This thread's, from the innermost outwards."""
    frame = inspect.currentframe()
    while frame and (frame := frame.f_back):
        yield frame
