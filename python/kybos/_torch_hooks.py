"""Introduces Kybos to the parts of PyTorch that a program imports, before or after it.

Importing Kybos must import no framework, and PyTorch has no entry point for plug-ins.
"""

from __future__ import annotations

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Any

from kybos import _native


def _teach_collate(collate: Any) -> None:
    def stack(batch: Any, **options: Any) -> Any:
        tensors = [collate.torch.from_dlpack(x.to("native")) for x in batch]
        return collate.collate_tensor_fn(tensors, **options)

    collate.default_collate_fn_map[_native.Array] = stack


def _in_python(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        return method(*args, **kwargs)

    return call


def _hide_from_compiler(dynamo: Any) -> None:
    # It would put PyTorch's arithmetic in the place of NumPy's, and change the bits.
    dynamo.trace_rules.add("kybos")
    # It recurses without end on an operator that is one of nanobind's methods.
    native_method = type(vars(_native.Array)["wait"])
    for kind in vars(_native).values():
        for name, method in list(vars(kind).items()) if isinstance(kind, type) else ():
            is_operator = name.endswith("__") and name not in _CONSTRUCTORS
            if is_operator and type(method) is native_method:
                setattr(kind, name, _in_python(method))


_CONSTRUCTORS = ("__init__", "__setstate__")
_HOOKS = {
    "torch.utils.data._utils.collate": _teach_collate,
    "torch._dynamo": _hide_from_compiler,
}


def _run_hook(module: Any) -> None:
    # A change in PyTorch's private names must not stop either import.
    try:
        _HOOKS[module.__name__](module)
    except AttributeError as error:
        text = f"Kybos cannot adapt to this version of {module.__name__}: {error}"
        warnings.warn(text, RuntimeWarning, stacklevel=1)


class _Watcher:
    """A finder that finds nothing itself, and runs a hook after its module."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _HOOKS:
            return None
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec: Any = next(filter(None, (x.find_spec(name, path) for x in others)), None)
        if spec is not None:
            load = spec.loader.exec_module

            def load_and_hook(module: Any) -> None:
                load(module)
                if module.__name__ == name:
                    _run_hook(module)

            spec.loader.exec_module = load_and_hook
        return spec


def install() -> None:
    for name in _HOOKS.keys() & sys.modules.keys():
        _run_hook(sys.modules[name])
    sys.meta_path.insert(0, _Watcher())
