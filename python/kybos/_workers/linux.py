"""The package's calls that only Linux has."""

import ctypes
import os
from typing import BinaryIO

_CLOSE_ON_EXEC = 1


def count_usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def count_open_descriptors() -> int:
    return len(os.listdir("/proc/self/fd"))


def open_unnamed_file(label: str) -> BinaryIO:
    """A file in memory, for writing, which ends with its last descriptor."""
    # A Python that was built for an old C library, as conda's is, has none in `os`.
    create = ctypes.CDLL(None, use_errno=True).memfd_create
    if (descriptor := create(label.encode(), _CLOSE_ON_EXEC)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return open(descriptor, "wb")


def reopen(descriptor: int) -> BinaryIO:
    """The same file for reading, with a position of its own."""
    return open(f"/proc/self/fd/{descriptor}", "rb")
