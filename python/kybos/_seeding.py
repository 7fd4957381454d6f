"""Gives each process that `multiprocessing` starts a default generator of its own."""

from __future__ import annotations

from typing import Any, SupportsIndex

from kybos import _fork, _native

is_seeded = False
"""Otherwise the operating system seeds every process, which keeps them apart."""


class _Legacy:
    """Is pickled as a process starts, unless that is by a fork."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _inherit, (_native.take_worker_state(),)


def _inherit(state: _native.GeneratorState) -> _Legacy:
    """Runs in the new process after the script's top level, which may seed again."""
    global is_seeded
    generator = _native.GeneratorBase(0, 0)
    generator.set_state(state)
    _native.exchange_default_generator(generator)
    is_seeded = True
    return _Legacy()


def pass_on_to_workers() -> None:
    global is_seeded
    with _fork.delay:
        from multiprocessing import current_process

    # Each new process takes a copy of this, and there is no public hook.
    current_process()._config["kybos"] = _Legacy()  # type: ignore[attr-defined]
    is_seeded = True


def manual_seed(seed: SupportsIndex) -> None:
    """Seeds the default generator, which a launch without `generator=` uses.

    Until then the operating system seeds it, so no two runs agree. Each process that
    `fork`, `multiprocessing` or `kb.spawn` starts afterwards gets a reproducible stream
    of its own from it.

    Args:
        seed: An integer from 0 to 2**64 - 1.

    Example:
        >>> @kb.kernel
        ... def noise(rng: kb.Rng):
        ...     return rng.normal()
        >>> kb.manual_seed(1)
        >>> noise.sum(10) == noise.sum(10, generator=kb.Generator(1))
        True
    """
    _native.manual_seed(seed)
    pass_on_to_workers()
