"""An offloader that has Numba compile and run Python kernels, with Kybos's bits.

    numba = kybos_numba.NumbaProvider()
    kb.nested_context_factories.append(lambda queue: numba)

It declines what it cannot run with the same meaning, which leaves that launch to
Kybos. A launch that fails raises the same class of error, but names no line.
"""

import inspect
import itertools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

import kybos as kb

from .translate import Unsupported, compile_kernel

Runner = Callable[[kb.Launch], Any]

LOOP = """
def loop(start, stop, arguments, results):
    for item in range(start, stop):
        {targets}kernel({operands})
"""


def make_runner(function: Callable[..., Any]) -> Runner:
    kernel = compile_kernel(function)
    returned = kernel.nopython_signatures[0].return_type
    is_tuple = isinstance(returned, numba.types.BaseTuple)
    kinds = [] if returned == numba.none else [*returned] if is_tuple else [returned]
    dtypes = [np.dtype(numba.types.unliteral(kind).name) for kind in kinds]

    places = itertools.count()
    operands = ", ".join(
        "item" if parameter.annotation is kb.Index else f"arguments[{next(places)}]"
        for parameter in inspect.signature(function, eval_str=True).parameters.values()
    )
    rows = ", ".join(f"results[{i}][item - start]" for i in range(len(dtypes)))
    targets = f"[{rows}] = " if is_tuple else f"{rows} = " if rows else ""
    namespace = {"kernel": kernel}
    exec(LOOP.format(targets=targets, operands=operands), namespace)
    loop = numba.njit(namespace["loop"], nogil=True)

    def run(launch: kb.Launch) -> Any:
        results = tuple(np.empty(len(launch.items), dtype) for dtype in dtypes)
        loop(launch.items.start, launch.items.stop, launch.arguments, results)
        return results[0] if len(results) == 1 else results

    return run


class NumbaProvider(kb.Provider):
    def __init__(self) -> None:
        # The source changes whenever a value that the kernel captured does.
        self._offers: dict[str, kb.Decline | Runner] = {}

    def offer(self, request: kb.LaunchRequest) -> kb.Decline | Runner:
        if request.function is None:
            return kb.Decline("it runs only functions with @kb.kernel")
        if request.takes_rng:
            return kb.Decline("Numba does not have Kybos's streams")
        if request.source not in self._offers:
            try:
                self._offers[request.source] = make_runner(request.function)
            except Unsupported as reason:
                self._offers[request.source] = kb.Decline(str(reason))
        return self._offers[request.source]
