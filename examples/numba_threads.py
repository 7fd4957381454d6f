"""A hook that makes Numba's thread count follow the device scope.

Numba keeps that count for each thread, so it is not per asyncio task.
"""

import contextlib
from collections.abc import Iterator

import numba

import kybos as kb


@contextlib.contextmanager
def follow_scope(queue: kb.Queue) -> Iterator[None]:
    before = numba.get_num_threads()
    if queue.device.backend == kb.Backend.native:
        numba.set_num_threads(min(queue.threads, numba.config.NUMBA_NUM_THREADS))
    try:
        yield
    finally:
        numba.set_num_threads(before)


def main() -> None:
    kb.nested_context_factories.append(follow_scope)
    print("outside:", numba.get_num_threads())
    with kb.device_context(kb.Queue("native", threads=2)):
        print("in a scope of 2:", numba.get_num_threads())
        with kb.device_context(kb.Queue("native", threads=1)):
            print("in a scope of 1:", numba.get_num_threads())
        print("back in the first:", numba.get_num_threads())
    print("outside:", numba.get_num_threads())


if __name__ == "__main__":
    main()
