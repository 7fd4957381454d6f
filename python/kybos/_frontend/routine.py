"""What the stages hand on: a function as steps over single numbers.

The steps say what runs, in order, and are all that `emit` follows. The terms are the
numbers that the steps compute. Each names the terms that its type depends on, which
makes the graph that `solve` works on.
"""

from __future__ import annotations

import copy
import enum
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from kybos._frontend.source import Node, Source
from kybos._frontend.types import BOOL, F32, I64, WEAK_FLOAT, WEAK_INT, Type

Slot: TypeAlias = tuple[str | int, ...]
"""A variable's name, then the way into its tuples."""

# No Python name starts with a dot.
RESULT = ".result"
CHOSEN = ".chosen"
"""Holds the value of a conditional expression."""

Rule: TypeAlias = Callable[..., Type]
"""Gives a term's type from those of its inputs, or raises `Mismatch`.

The solver may call it with types that are not firm. As `types.promote` does, it must
then give no firm type that firmer inputs of the same kinds would contradict.
"""


def complaint_about(slot: Slot) -> str:
    """Starts the message for reading what differs too much from path to path."""
    if slot[0] in (RESULT, CHOSEN):
        return f"{'the result' if slot[0] == RESULT else 'this'} has no single type"
    return f"`{str(slot[0]).lstrip('.')}` cannot be read here"


class Known(NamedTuple):
    """The value of an integer that is constant, though it is not a Python number."""

    value: int
    type: Type
    """In which arithmetic on it is taken to wrap."""


class Handle:
    """Anything that a step gives, and that later steps may use."""


class Term(Handle):
    """A number."""

    type: Type | None = None
    """If it depends on nothing."""
    rule: Rule
    inputs: Sequence[Term] = ()
    sources: Sequence[Term] = ()
    """What its value is computed from, as far as that has been noted."""
    monotonic: Callable[..., Any] | None = None
    """Gives its value from those of its sources, and has its extremes at theirs."""
    known: Known | None = None
    place: Node
    order: int
    """Its position among the routine's terms."""


class Literal(Term):
    """A Python number or bool that is known now."""

    type: Type

    def __init__(self, value: bool | int | float, origin: Any = None) -> None:
        self.value = value
        self.origin = origin
        """The captured object, if it is more than a number, as an enum's member is."""
        if isinstance(value, bool):
            self.type = BOOL
        elif isinstance(value, int):
            self.type, self.known = WEAK_INT, Known(value, WEAK_INT)
        else:
            self.type = WEAK_FLOAT

    def is_same(self, other: Literal) -> bool:
        """Here -0.0 is not 0.0, nor 1 1.0, and NaN is itself."""
        return self.type is other.type and (
            repr(self.value) == repr(other.value)
            if self.type.is_float
            else self.value == other.value
        )


class Constant(Term):
    """A typed number that is known now."""

    type: Type

    def __init__(self, type_: Type, value: bool | int | float) -> None:
        self.type, self.value = type_, value
        if type_.is_integer:
            self.known = Known(int(value), type_)


class Extent(Term):
    """The size of an array's axis, where only the running kernel knows it."""

    type = I64

    def __init__(self, array: Array, axis: int) -> None:
        self.array, self.axis = array, axis


class Count(Term):
    """The number that a loop's counter is at."""

    type = I64
    limit: int | None = None
    """What it stays below, where that is known though its loop's bound is not."""
    indexes_small_array = False
    """If so, unrolling the loop lets that array stay in registers."""


class Widened(Term):
    """An f32 that a 16-bit float holds exactly."""

    type = F32

    def __init__(self, half: Type) -> None:
        self.half = half


class Drawn(Term):
    """A float that was drawn."""


class Assigned(Term):
    """What a variable holds once its one input has been assigned to it."""

    def __init__(self, slot: Slot) -> None:
        self.slot = slot


class Merged(Term):
    """What a variable holds where paths join. It has an input for each."""


class Carried(Term):
    """What a variable holds at a loop's start.

    Its first input enters the loop. Any others come from the end of an iteration,
    and are the only inputs that come after their term.
    """


class Read(Term):
    """A use of its one input, which is an error if that has no single type."""

    def __init__(self, slot: Slot) -> None:
        self.slot = slot


class Called(Term):
    """Stands for all the results of a call. Its inputs are the arguments."""

    def __init__(self, routine: Routine) -> None:
        self.routine = routine


class Returned(Term):
    """One result of the call that is its input."""

    def __init__(self, position: int) -> None:
        self.position = position


class Stream(Handle):
    """A `kb.Rng` at one position."""

    def __init__(self, variable: str | None = None) -> None:
        self.variable = variable
        """Stands for whatever position that variable has when it is next used."""


class Array(Handle):
    """An argument of the kernel, a local array or a captured table."""

    is_zeroed = True
    """A local array that is written in full before it is read need not be."""
    is_list = False
    """Whether Python would have a list here, whose operators mean other things."""

    def __init__(
        self,
        type_: Type | Term,
        shape: tuple[int | None, ...],
        name: str,
        storage: str,
        data: Any = None,
    ) -> None:
        self.element = type_ if isinstance(type_, Term) else typed_term(type_)
        """Has the type of the elements, and is never given a value."""
        self.shape, self.name = shape, name
        self.storage = storage
        """One of "argument", "local" and "table"."""
        self.data = data
        """A table's elements."""

    @property
    def type(self) -> Type | None:
        """Of the elements, if it depends on nothing."""
        return self.element.type

    @property
    def root(self) -> Array:
        """The array that holds the elements, which for a view is another."""
        return self

    def like(self, element: Term) -> Array:
        """Another array of the same description."""
        other = copy.copy(self)
        other.element = element
        return other


class Place(Handle):
    """One element of an array. A step that gives a number from it reads it, and any
    other writes it."""

    array: Array


class Resource(Handle):
    """A parameter of the kernel that only its own module of the library can use."""

    mlir: str
    attributes = ""
    phrase: str
    """For messages."""

    def __init__(self, name: str) -> None:
        self.name = name


def typed_term(type_: Type) -> Term:
    term = Term()
    term.type = type_
    return term


def deciding_terms(handles: Iterable[Handle]) -> list[Term]:
    """Of a routine's parameters or a call's operands, those that it is solved for."""
    return [
        x.element if isinstance(x, Array) else x
        for x in handles
        if isinstance(x, Term) or (isinstance(x, Array) and x.type is None)
    ]


class Exit(enum.IntEnum):
    """The ways to leave a statement."""

    NEXT = enum.auto()
    CONTINUE = enum.auto()
    BREAK = enum.auto()
    RETURN = enum.auto()


class Step:
    place: Node
    exits: frozenset[Exit] = frozenset()
    """The jumps that may leave it."""


Block: TypeAlias = list[Step]


def exits_of(*blocks: Block) -> frozenset[Exit]:
    return frozenset(x for block in blocks for step in block for x in step.exits)


def steps_in(block: Block) -> Iterator[Step]:
    """All of them, however deeply they nest."""
    pending = list(block)
    for step in pending:
        yield step
        if isinstance(step, If):
            pending += step.first + step.second
        elif isinstance(step, Loop):
            pending += step.test + step.body + step.orelse
        elif isinstance(step, Transfer):
            pending += step.copying


class Apply(Step):
    """One operation of the library.

    `emit` takes the builder, then the type of the first result if that is a term,
    then the operands' values. It gives a value for each result.
    """

    def __init__(
        self,
        emit: Callable[..., Any],
        operands: Sequence[Handle],
        results: Sequence[Handle],
    ) -> None:
        self.emit, self.operands, self.results = emit, operands, results


class Allocate(Step):
    """Makes a local array anew."""

    def __init__(self, array: Array) -> None:
        self.array = array


class Transfer(Step):
    """Ends a path by copying arrays into those that stand for them after a join."""

    def __init__(self, sources: dict[Array, Array], copying: Block) -> None:
        self.sources, self.copying = sources, copying


class Get(Step):
    def __init__(self, slot: Slot, result: Handle) -> None:
        self.slot, self.result = slot, result


class Set(Step):
    def __init__(self, slot: Slot, value: Handle, held: Term | None = None) -> None:
        self.slot, self.value = slot, value
        self.held = held
        """Has the type that the value is converted to."""


class Forget(Step):
    """Says that nothing reads some variables again, so no join need keep them."""

    def __init__(self, slots: list[Slot]) -> None:
        self.slots = slots


class If(Step):
    def __init__(self, condition: Term, first: Block, second: Block) -> None:
        self.condition, self.first, self.second = condition, first, second
        self.exits = exits_of(first, second)


Carrying: TypeAlias = dict[Slot, Carried | None]
"""What one iteration hands to the next. A stream has no term."""


class Counter(NamedTuple):
    bounds: list[Term]
    """The arguments of `range`."""
    number: Count
    place: Node


class Loop(Step):
    """Runs its body until that breaks, or until its counter runs out."""

    def __init__(self, counter: Counter | None, carried: Carrying) -> None:
        self.counter = counter
        self.carried = carried
        self.test: Block = []
        self.condition: Term = Literal(True)
        """Computed by `test`, before each iteration."""
        self.body: Block = []
        self.orelse: Block = []
        """Runs when the counter or the condition ends the loop, and always jumps."""

    @property
    def may_run_out(self) -> bool:
        is_endless = isinstance(self.condition, Literal) and self.condition.value
        return bool(self.counter) or not is_endless


class Jump(Step):
    def __init__(self, exit_: Exit, kept: list[Slot] | None = None) -> None:
        self.exit, self.exits = exit_, frozenset([exit_])
        self.kept = kept
        """The only variables that matter afterwards, if it is known which."""


class Unreachable(Step):
    """Follows a check that always fails."""


class Call(Step):
    def __init__(
        self,
        term: Called,
        operands: list[Handle],
        outputs: list[Array],
        results: list[Handle],
    ) -> None:
        self.term, self.operands = term, operands
        self.outputs, self.results = outputs, results


class Routine:
    """A function, for one set of constant arguments."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.parameters: list[Handle] = []
        self.body: Block = []
        self.terms: list[Term] = []
        """Those whose types depend on others, in the order of the text."""
        self.results: list[Term] = []
        """The numbers that it returns, then an element of each of its `outputs`."""
        self.returned: list[Slot] = []
        """Where a `return` leaves the results, and then any streams."""
        self.outputs: list[Array] = []
        """The local arrays that it returns, which a caller must allocate."""
        self.last_return: Node = source.tree
