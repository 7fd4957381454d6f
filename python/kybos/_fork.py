"""Keeps `fork` from catching another thread halfway through one of our imports."""

import os
import threading

delay = threading.RLock()
"""A fork waits for this. A child would find the module's own lock held for ever."""

os.register_at_fork(
    before=delay.acquire, after_in_parent=delay.release, after_in_child=delay.release
)
