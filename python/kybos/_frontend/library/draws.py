"""The methods of `kb.Rng`, from the table of distributions."""

from __future__ import annotations

import functools
import inspect

import numpy as np

from kybos._distributions import DRAWS, Draw, Parameter
from kybos._frontend.emit.conversions import cast, convert
from kybos._frontend.emit.ir import Builder, type_list
from kybos._frontend.emit.values import Cursor, Number, Scalar
from kybos._frontend.errors import Mismatch, Refusal
from kybos._frontend.library import arrays
from kybos._frontend.library.registry import function, method
from kybos._frontend.recorder import Recorder
from kybos._frontend.routine import Apply, Array, Constant, Drawn, Literal, Stream, Term
from kybos._frontend.types import (
    BY_NAME,
    F32,
    F64,
    I32,
    I64,
    U64,
    WEAK_INT,
    Type,
    promote_all,
)
from kybos._frontend.values import NONE, Static, Value, as_number, is_none
from kybos._rng import Rng


def _float_sample_type(default: Type, *parameters: Type) -> Type:
    typed = [type_ for type_ in parameters if type_.is_float and not type_.is_weak]
    return promote_all(*typed) if typed else default


def _is_exact_in_f32(number: Number) -> bool:
    if isinstance(number, Literal) and 0 <= number.value <= 1:
        return float(np.float32(number.value)) == number.value
    return number.type is F32


def _from_whole_float(builder: Builder, name: str, number: Number) -> Number:
    if isinstance(number, Literal):
        if not float(number.value).is_integer():
            raise Mismatch(
                f"`{name}` must be a whole number; round it, as in `int(...)`"
            )
        return Literal(int(number.value))
    integer = cast(builder, number, I64)
    is_whole = builder.compare("oeq", cast(builder, integer, number.type), number)
    builder.check(is_whole, "value", f"`{name}` must be a whole number")
    return integer


def _operand(
    builder: Builder, parameter: Parameter, number: Number, sample: Type
) -> Scalar:
    types = [BY_NAME[name] for name in parameter.types] or [sample]
    if types[-1].is_integer and number.type.is_float:
        number = _from_whole_float(builder, parameter.name, number)
    if types[-1] is I64 and number.type.is_integer and number.type.bits < 64:
        return cast(builder, number, I64)
    if F32 in types and F64 in types and _is_exact_in_f32(number):
        return cast(builder, number, F32)
    if number.type is F32 and parameter.types and types[-1] is F64:
        return cast(builder, number, F64)
    if not parameter.types and {number.type, sample} == {F32, F64}:
        raise Mismatch(
            f"the parameters make this draw {number.type.name}, but `dtype` is "
            f"{sample.name}; cast them, as in `{sample.cast}(...)`"
        )
    return convert(builder, number, types[-1], f"`{parameter.name}` of this draw")


def _bounds(
    builder: Builder, type_: Type, has_endpoint: bool, *ends: Scalar
) -> list[Scalar]:
    """Those of the op, which has no endpoint, and which draws an i32 at the least."""
    (low, high), limits = ends, np.iinfo(type_.dtype)
    is_narrow = low.type is not type_
    if is_narrow or has_endpoint:
        # One more than the highest bound must fit the op's type.
        most = limits.max + is_narrow - has_endpoint
        message = (
            f"integers: a bound of {type_.name} must be from {limits.min} to {most}"
        )
        for end in ends:
            lowest, highest = (
                builder.constant(end.type, x) for x in (limits.min, most)
            )
            fits = (
                builder.compare("sge", end, lowest),
                builder.compare("sle", end, highest),
            )
            builder.check(builder.apply("arith.andi", *fits), "value", message)
    if has_endpoint:
        high = builder.apply("arith.addi", high, builder.constant(high.type, 1))
    return [cast(builder, end, I32) if is_narrow else end for end in (low, high)]


def _emit(
    entry: Draw,
    has_endpoint: bool,
    builder: Builder,
    type_: Type,
    stream: Cursor,
    *numbers: Number,
) -> tuple[Scalar, Cursor]:
    is_narrow = entry.is_range and type_.bits < 32
    operands = [
        _operand(builder, parameter, number, I64 if is_narrow else type_)
        for parameter, number in zip(entry.parameters, numbers, strict=False)
    ]
    if entry.is_range:
        operands = _bounds(builder, type_, has_endpoint, *operands)
    names = ", ".join([stream.ssa, *(operand.ssa for operand in operands)])
    if entry.has_op:
        op = entry.distribution
        inputs = f"{type_list(operands)} -> " if entry.spells_parameter_types else ""
    else:
        op, inputs = f'draw "{entry.distribution}"', f"({type_list(operands)}) -> "
    sample = Scalar(I32 if is_narrow else type_, builder.fresh())
    following = Cursor(builder.fresh())
    results = [sample.ssa, following.ssa]
    builder.emit(
        f"kybos.rng.{op} {names} : {inputs}{sample.type.mlir}", results=results
    )
    return cast(builder, sample, type_), following


def _asked_type(
    code: Recorder, name: str, dtype: Value, types: tuple[str, ...]
) -> Type | None:
    asked = None if is_none(dtype) else code.as_type(dtype)
    if asked and asked.name not in types:
        raise Refusal(
            f"`{name}` draws {' or '.join(types)}, not {asked.name}; "
            "draw one of those and cast it"
        )
    return asked


def _numbers_in(value: Value) -> list[Term]:
    if isinstance(value, tuple):
        return [number for part in value for number in _numbers_in(part)]
    return [value.element if isinstance(value, Array) else as_number(value)]


def float_element(code: Recorder, name: str, dtype: Value, *deciding: Value) -> Term:
    """A term of the type of a float sample that has these parameters."""
    if isinstance(dtype, arrays.ElementType):
        deciding = (arrays.element_for(code, dtype),)
    elif asked := _asked_type(code, name, dtype, ("f32", "f64")):
        sample = Drawn()
        sample.type, sample.place = asked, code.place
        return sample
    sample = code.depend(Drawn(), _numbers_in(deciding))
    sample.rule = functools.partial(_float_sample_type, code.default_float)
    return sample


def whole(code: Recorder, name: str, value: Value) -> Term:
    """A parameter as an i64. It may be a whole float."""
    number, parameter = as_number(value), Parameter(name, None, ("i64",))
    if number.type is I64 or number.type is WEAK_INT:
        return number
    return code.compute(
        I64, lambda to, type_, x: _operand(to, parameter, x, type_), number
    )


def constant_flag(name: str, value: Value) -> bool:
    if not isinstance(value, Literal | Constant):
        raise Refusal(f"`{name}` must be a constant; write two draws under an `if`")
    return bool(value.value)


def check_choice(name: str, value: Value, known: tuple[str, ...]) -> None:
    """Of an argument that NumPy has, and that changes nothing here."""
    if not (is_none(value) or (isinstance(value, Static) and value.value in known)):
        raise Refusal(f"`{name}` must be {' or '.join(map(repr, known))}")


def _parameters(entry: Draw, arguments: dict[str, Value]) -> list[Value]:
    """With their defaults, or none for a standard form."""
    names = [parameter.name for parameter in entry.parameters]
    if entry.is_range and is_none(arguments.get(names[1], NONE)):
        return [Literal(0), arguments[names[0]]]
    if entry.has_standard_form and not arguments.keys() & names:
        return []
    return [arguments.get(x.name, Literal(x.default or 0.0)) for x in entry.parameters]


def _draw(code: Recorder, rng: Stream, name: str, arguments: dict[str, Value]) -> Value:
    entry, dtype = DRAWS[name], arguments.get("dtype", NONE)
    check_choice("method", arguments.get("method", NONE), entry.algorithms)
    has_endpoint = constant_flag("endpoint", arguments.get("endpoint", Literal(False)))
    parameters, default = _parameters(entry, arguments), BY_NAME[entry.types[0]]

    def typed_like(*deciding: Value) -> Term:
        if default.is_float:
            return float_element(code, name, dtype, *deciding)
        return code.term(_asked_type(code, name, dtype, entry.types) or default)

    def draw_one(*given: Value) -> Term:
        numbers = list(map(as_number, given))
        sample, following = typed_like(*numbers), Stream()
        emit = functools.partial(_emit, entry, has_endpoint)
        code.add(Apply(emit, (code.current(rng), *numbers), (sample, following)))
        code.advance(rng, following)
        return sample

    size = arguments.get("size", NONE)
    if is_none(size) and not any(isinstance(x, Array | tuple) for x in parameters):
        return draw_one(*parameters)

    # A kernel that needs no arrays does not pay for importing them.
    from kybos._frontend.library import elementwise, sizes

    element = typed_like(*parameters) if default.is_float else None
    operands = [
        elementwise.build(code, x, element, casts=False) if isinstance(x, tuple) else x
        for x in parameters
    ]
    if is_none(size):
        result: Value = elementwise.elementwise(code, draw_one, *operands)
        return result
    shape = sizes.sizes_from(code, size)
    readers = [elementwise.reader(code, x, [n.length for n in shape]) for x in operands]
    result = elementwise.tabulate(
        code, shape, lambda *index: draw_one(*(read(*index) for read in readers))
    )
    return result


class _Method:
    """Reads its signature only when a kernel calls it, as most never do."""

    def __init__(self, name: str) -> None:
        self._name = name

    @functools.cached_property
    def __signature__(self) -> inspect.Signature:
        own = inspect.signature(getattr(Rng, self._name))
        code = inspect.Parameter("code", inspect.Parameter.POSITIONAL_ONLY)
        return own.replace(parameters=[code, *own.parameters.values()])

    def __call__(
        self, code: Recorder, rng: Stream, *args: Value, **named: Value
    ) -> Value:
        arguments = self.__signature__.bind(code, rng, *args, **named).arguments
        return _draw(code, rng, self._name, arguments)


for _name in DRAWS:
    method(Stream, _name)(function(getattr(Rng, _name))(_Method(_name)))


def _emit_fold_in(builder: Builder, stream: Cursor, number: Number) -> Cursor:
    if not number.type.is_integer:
        raise Mismatch(f"`fold_in` takes an integer, not {number.type.phrase}")
    is_large = isinstance(number, Literal) and number.value > 0
    data = cast(builder, number, U64 if is_large else I64)
    child = Cursor(builder.fresh())
    builder.emit(f"kybos.rng.fold_in {stream.ssa}, {data.ssa}", results=[child.ssa])
    return child


@method(Stream, "fold_in")
def _fold_in(code: Recorder, rng: Stream, x: Value) -> Stream:
    child = Stream()
    code.perform(_emit_fold_in, code.current(rng), as_number(x), result=child)
    return child
