"""What to write instead of the Python that kernels do not have."""

from __future__ import annotations

import ast
import builtins
import inspect
from typing import Any

from kybos._frontend.errors import Refusal

_LOOP = "write a `for` loop over `range`"
_ARRAY = "use a tuple, or a local array such as `np.zeros(3)`"
_OUTSIDE = "do that outside the kernel"
_RESULT = "return the value, or write it to an array"

_SYNTAX: dict[type[ast.AST], tuple[str, str]] = {
    ast.Set: ("sets", _ARRAY),
    ast.Dict: ("dictionaries", _ARRAY),
    ast.ListComp: ("empty comprehensions", _LOOP),
    ast.SetComp: ("comprehensions", _LOOP),
    ast.DictComp: ("comprehensions", _LOOP),
    ast.GeneratorExp: (
        "generator expressions outside `sum`, `min`, `max`, `any`, `all` and "
        "`math.prod`",
        _LOOP,
    ),
    ast.AsyncFunctionDef: ("`async`", "define it with a plain `def`"),
    ast.ClassDef: ("`class`", _OUTSIDE),
    ast.JoinedStr: ("strings", "give the f-string to `print`, `assert` or `raise`"),
    ast.Starred: ("`*` unpacking here", "name each element"),
    ast.Yield: ("`yield`", _RESULT),
    ast.Try: ("`try`", "test the condition with `if`"),
    ast.TryStar: ("`try`", "test the condition with `if`"),
    ast.With: ("`with`", _OUTSIDE),
    ast.Import: ("`import`", _OUTSIDE),
    ast.ImportFrom: ("`import`", _OUTSIDE),
    ast.Global: ("`global`", _RESULT),
    ast.Nonlocal: ("`nonlocal`", _RESULT),
    ast.Delete: ("`del`", "remove the statement"),
}
_BUILTINS = {
    **{
        name: f"it works only as `for ... in {name}(...)`, or in `list(...)`"
        for name in ("range", "enumerate", "zip", "reversed")
    },
    **dict.fromkeys(("list", "set", "dict"), _ARRAY),
}


def refuse_syntax(node: ast.AST) -> Refusal:
    what, remedy = _SYNTAX.get(type(node), ("such syntax", _OUTSIDE))
    return Refusal(f"kernels have no {what}; {remedy}")


def refuse_call(function: Any, spelling: str) -> Refusal:
    owner = getattr(function, "__self__", None)
    module = str(getattr(function, "__module__", None) or type(owner).__module__)
    name = str(getattr(function, "__name__", ""))
    remedy = "write it as a function with `@kb.func`"
    if getattr(builtins, name, None) is function:
        remedy = _BUILTINS.get(name, remedy)
    elif "random" in module.split(".") or "Generator" in type(owner).__name__:
        remedy = "add a parameter `rng: kb.Rng`, and draw from that"
    elif inspect.ismethod(function):
        remedy = "decorate the method with `@kb.func`"
    elif isinstance(function, type) and not module.startswith("numpy"):
        remedy = "make the class a NamedTuple or a frozen dataclass"
    elif hasattr(function, "__code__") and not module.startswith("numpy"):
        remedy = "decorate it with `@kb.func`"
    return Refusal(f"kernels cannot call `{spelling}`; {remedy}")
