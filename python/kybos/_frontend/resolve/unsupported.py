"""What to write instead of the Python that kernels do not have."""

from __future__ import annotations

import ast
import builtins
import inspect
from typing import Any

from kybos._frontend.errors import Refusal

_LOOP = "write a `for` loop over `range`"
_ARRAY = "use a tuple, or `kb.local(n, dtype)`"
_HELPER = "define it outside the kernel, with `@kb.func`"
_ASSERT = "fail the launch with `assert condition, 'message'`"
_OUTSIDE = "do that outside the kernel"
_RESULT = "return the value, or write it to an array"

_SYNTAX: dict[type[ast.AST], tuple[str, str]] = {
    ast.List: ("lists", _ARRAY),
    ast.Set: ("sets", _ARRAY),
    ast.Dict: ("dictionaries", _ARRAY),
    ast.ListComp: ("comprehensions", _LOOP),
    ast.SetComp: ("comprehensions", _LOOP),
    ast.DictComp: ("comprehensions", _LOOP),
    ast.GeneratorExp: ("generator expressions", _LOOP),
    ast.Lambda: ("`lambda`", _HELPER),
    ast.FunctionDef: ("nested functions", _HELPER),
    ast.AsyncFunctionDef: ("nested functions", _HELPER),
    ast.ClassDef: ("classes", "use a tuple"),
    ast.NamedExpr: ("`:=`", "assign in a statement of its own"),
    ast.JoinedStr: ("strings", _RESULT),
    ast.Starred: ("`*` unpacking", "name each element"),
    ast.Slice: ("slices", "index one element at a time"),
    ast.Raise: ("`raise`", _ASSERT),
    ast.Try: ("`try`", "test the condition with `if`"),
    ast.TryStar: ("`try`", "test the condition with `if`"),
    ast.With: ("`with`", _OUTSIDE),
    ast.Import: ("`import`", _OUTSIDE),
    ast.ImportFrom: ("`import`", _OUTSIDE),
    ast.Global: ("`global`", _RESULT),
    ast.Nonlocal: ("`nonlocal`", _RESULT),
    ast.Delete: ("`del`", "remove the statement"),
    ast.Match: ("`match`", "write `if` and `elif`"),
}
_BUILTINS = {
    "print": _RESULT,
    "range": "it works only as `for i in range(...)`",
    **dict.fromkeys(("sum", "any", "all", "enumerate", "zip", "sorted"), _LOOP),
    **dict.fromkeys(("list", "tuple", "set", "dict"), _ARRAY),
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
    elif module == "numpy" and name in ("zeros", "empty", "ones", "array"):
        remedy = "use `kb.local(n, dtype)`"
    elif inspect.ismethod(function):
        remedy = "make it a plain function with `@kb.func`, and pass it the object"
    elif hasattr(function, "__code__") and not module.startswith("numpy"):
        remedy = "decorate it with `@kb.func`"
    return Refusal(f"kernels cannot call `{spelling}`; {remedy}")
