"""The package's calls that only Linux has."""

import os
from typing import BinaryIO


def count_usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def count_open_descriptors() -> int:
    return len(os.listdir("/proc/self/fd"))


def open_unnamed_file(label: str) -> BinaryIO:
    """A file in memory, for writing, which ends with its last descriptor."""
    return open(os.memfd_create(label), "wb")


def reopen(descriptor: int) -> BinaryIO:
    """The same file for reading, with a position of its own."""
    return open(f"/proc/self/fd/{descriptor}", "rb")
