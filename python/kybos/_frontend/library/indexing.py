"""Reads, assigns and updates the parts of an array that are more than one element."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from kybos._frontend.errors import Refusal
from kybos._frontend.library import elementwise, operators, sizes, views
from kybos._frontend.library.arrays import Element, extents, is_element
from kybos._frontend.library.registry import find_method, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Array, Term
from kybos._frontend.types import BOOL, Type
from kybos._frontend.values import NONE, ComplexArray, Slice, Static, Value, is_none
from kybos._types import func

Operator = type[ast.operator]


@func
def _true_positions(mask: Any) -> Any:
    found, count = np.empty(len(mask), int), 0
    for j in range(len(mask)):
        if mask[j]:
            found[count] = j
            count += 1
    return found[:count]


def _index_type(type_: Type) -> Type:
    if type_ is BOOL:
        raise Refusal(
            "this index is only later found to hold bools; add `.astype(bool)` to it"
        )
    return type_


def _without_masks(code: Recorder, array: Array, parts: list[Value]) -> list[Value]:
    """An array of bools stands for the indices where it is true, one for each axis."""
    indices: list[Value] = []
    for part in parts:
        if isinstance(part, Array) and part.type is None:
            code.term(_index_type, [part.element])
        if not isinstance(part, Array) or part.type is not BOOL:
            indices.append(part)
            continue
        own = extents(code, part)
        for pair in zip(own, extents(code, array)[len(indices) :], strict=False):
            sizes.require_same(code, *pair, "a mask of {} cannot index an axis of {}")
        flat = code.call(_true_positions, elementwise.flattened(code, part))
        inner: list[Value] = []
        for size in reversed(own[1:]):
            inner.insert(0, code.operate(ast.Mod, flat, size))
            flat = code.operate(ast.FloorDiv, flat, size)
        indices += flat, *inner
    return indices


class Selection:
    """The elements that an index names, in the shape that NumPy gives them."""

    def __init__(self, code: Recorder, array: Array, index: Value) -> None:
        given = list(index) if isinstance(index, tuple) else [index]
        parts = [
            elementwise.as_array(code, x) if type(x) is tuple else x for x in given
        ]
        self._code = code
        self.is_view = not any(isinstance(part, Array) for part in parts)
        self._first = self._rank = 0
        self._readers: list[Callable[..., Value]] = []
        if self.is_view:
            self.view = views.subscript(code, array, index)
            self.shape = list(extents(code, self.view))
            self.sizes: list[Term | sizes.Size] = [*self.shape]
            return
        parts = _without_masks(code, array, parts)
        picked = [n for n, x in enumerate(parts) if isinstance(x, Array | Term)]
        has_gap = any(isinstance(x, Static) and not is_none(x) for x in parts)
        if has_gap or picked[-1] - picked[0] >= len(picked):
            raise Refusal(
                "the arrays and integers of an index must be next to each other, with "
                "no `...`; index in two steps, as in `a[j][:, k]`"
            )
        cut = tuple(Slice() if n in picked else x for n, x in enumerate(parts))
        self.view = views.subscript(code, array, cut)
        self._indices = [x for x in parts if isinstance(x, Array)]
        common = elementwise.common_shape(code, self._indices)
        lengths = [size.length for size in common]
        self._readers = [elementwise.reader(code, parts[n], lengths) for n in picked]
        self._first, self._rank = picked[0], len(common)
        outer = extents(code, self.view)
        self.sizes = [*outer]
        self.sizes[picked[0] : picked[-1] + 1] = common
        self.shape = [*outer[: picked[0]], *lengths, *outer[picked[-1] + 1 :]]

    def element(self, index: Sequence[Term]) -> Element:
        first, end = self._first, self._first + self._rank
        picked = [read(*index[first:end]) for read in self._readers]
        place = (*index[:first], *picked, *index[end:])
        return Element(self._code, self.view, place, is_safe=self.is_view)

    def gather(self, updates: bool = False) -> Array:
        def load(*index: Term) -> Term:
            element = self.element(index)
            return element.load_for_update() if updates else element.load()

        return elementwise.as_array(
            self._code, elementwise.tabulate(self._code, self.sizes, load)
        )

    def source(self, value: Value) -> Callable[..., Value]:
        """Reads a value as it is now, whatever is then stored here."""
        code = self._code
        if isinstance(value, tuple):
            value = elementwise.as_array(code, value)
        elif isinstance(value, Array) and value.root is self.view.root:
            is_aligned = value is self.view and self.is_view
            value = value if is_aligned else elementwise.copy(code, value)
        if not self.is_view and any(x.root is self.view.root for x in self._indices):
            raise Refusal(
                "this writes to the array that it is indexed by; index by a `.copy()`"
            )
        return elementwise.reader(code, value, self.shape)

    def store(self, value: Value) -> None:
        if isinstance(value, tuple):
            value = elementwise.build(self._code, value, self.view.element, casts=False)
        read = self.source(value)
        elementwise.for_each(
            self._code, self.shape, lambda *j: self.element(j).store(read(*j))
        )


def _refuse_for_lists(array: Array, what: str) -> None:
    if array.is_list:
        raise Refusal(f"a list in a kernel cannot {what}; make it an `np.array`")


@method(Array, "__getitem__")
def _get(code: Recorder, array: Array, index: Value) -> Value:
    selection = Selection(code, array, index)
    if not selection.is_view:
        return selection.gather()
    if not (array.is_list and isinstance(index, Slice)):
        return selection.view
    if array.shape[1:]:
        _refuse_for_lists(array, "be sliced if it holds lists")
    result = elementwise.copy(code, selection.view)
    result.is_list = result.root.is_list = True
    return result


@method(Array, "__setitem__")
def store(code: Recorder, array: Array, index: Value, value: Value) -> Value:
    if is_element(array, index):
        Element(code, array, index).store(value)
        return NONE
    _refuse_for_lists(array, "be assigned more than a number at a time")
    Selection(code, array, index).store(value)
    return NONE


def load_for_update(code: Recorder, array: Array, index: Value) -> Value:
    """An element, or a copy of several, that the item must have to itself."""
    if is_element(array, index):
        return Element(code, array, index).load_for_update()
    _refuse_for_lists(array, "grow or be updated as a whole")
    return Selection(code, array, index).gather(updates=True)


@method(Array, "update_item")
def update(
    code: Recorder,
    array: Array,
    index: Value,
    op: Operator,
    operand: Callable[[], Value],
) -> None:
    _refuse_for_lists(array, "grow or be updated as a whole")
    selection = Selection(code, array, index)
    if not selection.is_view:
        # As in NumPy, an element that is named twice is still updated once.
        return selection.store(code.operate(op, selection.gather(True), operand()))
    if op is ast.MatMult:
        return selection.store(code.operate(op, selection.view, operand()))
    read = selection.source(operand())

    def change(*index: Term) -> None:
        element = selection.element(index)
        element.store(code.operate(op, element.load_for_update(), read(*index)))

    elementwise.for_each(code, selection.shape, change)


def _in_place(op: Operator, code: Recorder, array: Value, value: Value) -> Value:
    update_item = find_method(array, "update_item")
    assert update_item
    update_item(code, array, (), op, lambda: value)
    return array


for _op, (_name, _) in operators.METHODS.items():
    if issubclass(_op, ast.operator):
        for _kind in (Array, ComplexArray):
            method(_kind, f"__i{_name}__")(functools.partial(_in_place, _op))
