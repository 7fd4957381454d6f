"""What every launch needs of offloaders. The rest loads only if there is one."""

from __future__ import annotations

import os
import threading
import weakref
from typing import TYPE_CHECKING

from kybos import _fork, _native

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from kybos._launchable import Launchable
    from kybos._offloaders import Installed

ENTRY_POINT_GROUP = "kybos.offloaders"

kernels: weakref.WeakValueDictionary[int, Launchable] = weakref.WeakValueDictionary()
"""By the id of their program."""

lock = threading.RLock()
_installed: tuple[Installed, ...] | None = None


def _replace_lock() -> None:
    global lock
    lock = threading.RLock()


os.register_at_fork(after_in_child=_replace_lock)


def _offloader_of(point: EntryPoint) -> Installed:
    with _fork.delay:
        from kybos._offloaders import Installed

    return Installed(point)


def installed() -> tuple[Installed, ...]:
    """Finds the entry points at the first call, which attaches them."""
    global _installed
    if _installed is not None:
        return _installed
    with _fork.delay:
        from importlib.metadata import entry_points

    points = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda p: p.name)
    found = tuple(map(_offloader_of, points))
    with lock:
        if _installed is None:
            for offloader in found:
                _native.add_standing_provider(offloader.name, offloader)
            _installed = found
    return _installed
