"""An offloader that runs small launches in the interpreter.

Once it is installed, by `pip install examples/interpreter_offloader`, a debugger
can stop inside a kernel. The arithmetic is then Python's and NumPy's, so the
bits may differ, and `kb.local` and `kb.atomic_add` do not work.
"""

import inspect
from collections.abc import Callable
from typing import Any

import kybos as kb

MAX_ITEMS = 16


class Interpreter(kb.Provider):
    def offer(
        self, request: kb.LaunchRequest
    ) -> kb.Decline | Callable[[kb.Launch], Any]:
        function = request.function
        if function is None or request.takes_rng:
            return kb.Decline("it runs only Python kernels that draw nothing")
        if len(request.items) > MAX_ITEMS:
            return kb.Decline(f"it runs at most {MAX_ITEMS} items")
        parameters = inspect.signature(function, eval_str=True).parameters
        index = [name for name, p in parameters.items() if p.annotation is kb.Index]
        passed = [name for name in parameters if name not in index]

        def run(launch: kb.Launch) -> Any:
            arguments = dict(zip(passed, launch.arguments, strict=True))
            results = [
                function(**arguments, **dict.fromkeys(index, item))
                for item in launch.items
            ]
            if isinstance(results[0], tuple):
                return tuple(zip(*results, strict=True))
            return results

        return run


def attach(queue: kb.Queue) -> Interpreter | None:
    return Interpreter() if queue.device.backend == kb.Backend.native else None
