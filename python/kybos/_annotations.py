"""What an annotation means, whether it is an object, text or an alias."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from types import GenericAlias
from typing import Any, ForwardRef, NamedTuple, NewType, TypeVar, get_args, get_origin

import numpy as np

from kybos._records import is_record


def is_alias(value: object) -> bool:
    """Of the `type` statement. Python 3.11 has these only from typing_extensions."""
    return type(value).__name__ == "TypeAliasType"


def without_alias(value: Any) -> Any:
    seen = []
    while is_alias(value) and value not in seen:
        seen.append(value)
        value = value.__value__
    return value


def mangle(tree: ast.AST, class_name: str) -> None:
    """Renames `__x` as Python does inside a class."""
    prefix = class_name.lstrip("_")
    fields = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}
    for node in ast.walk(tree) if prefix else ():
        if field := fields.get(type(node)):
            name = getattr(node, field)
            if name.startswith("__") and not name.endswith("__"):
                setattr(node, field, f"_{prefix}{name}")


def names_in(annotation: ast.AST) -> Iterator[str]:
    """Also those in quotes."""
    for node in ast.walk(annotation):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                yield from names_in(ast.parse(node.value.strip(), mode="eval"))
            except (SyntaxError, ValueError):
                continue


class Scope(NamedTuple):
    """Where the text of an annotation is evaluated."""

    globals: dict[str, Any]
    locals: Mapping[str, Any]
    class_name: str = ""

    def evaluate(self, text: str) -> Any:
        tree = ast.parse(text.strip(), mode="eval")
        mangle(tree, self.class_name)
        code = compile(tree, "<annotation>", "eval", dont_inherit=True)
        return eval(code, self.globals, self.locals)


def _is_kernel_type(value: Any) -> bool:
    if isinstance(value, type) and issubclass(value, np.generic):
        return True
    if any(value is x for x in (None, bool, int, float, complex)):
        return True
    if isinstance(value, np.dtype) or is_record(value):
        return True
    owner = value if isinstance(value, type | NewType) else type(value)
    return str(owner.__module__).partition(".")[0] == "kybos"


def meaning_of(annotation: Any, scope: Scope, may_wait: bool = False) -> Any:
    """A kernel type, a `tuple[...]` of meanings, or `Any` for all else.

    Raises what evaluating it raises. But text within a tuple that cannot be evaluated
    means `Any`, unless it `may_wait` for a later try.
    """

    def read(part: Any, bound: Mapping[Any, Any], outer: tuple[Any, ...]) -> Any:
        if isinstance(part, ForwardRef):
            part = part.__forward_arg__
        if isinstance(part, TypeVar):
            return bound.get(part, Any)
        origin = get_origin(part)
        if isinstance(part, str):
            if part in outer:
                return Any
            return read(scope.evaluate(part), bound, (*outer, part))
        if is_alias(alias := origin or part):
            if alias in outer:
                return Any
            given = [read(argument, bound, outer) for argument in get_args(part)]
            bound = dict(zip(alias.__type_params__, given, strict=False))
            return read(alias.__value__, bound, (*outer, alias))
        if origin is tuple:
            parts = [read_part(argument, bound, outer) for argument in get_args(part)]
            return GenericAlias(tuple, tuple(parts))
        return part if _is_kernel_type(part) else Any

    def read_part(part: Any, bound: Mapping[Any, Any], outer: tuple[Any, ...]) -> Any:
        try:
            return part if part is ... else read(part, bound, outer)
        except Exception:
            if may_wait or not isinstance(part, str | ForwardRef):
                raise
            return Any

    return read(annotation, {}, ())
