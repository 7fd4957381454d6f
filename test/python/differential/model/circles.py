"""Works out types that depend on each other, by the rules of docs/language.md.

The model refuses the few corners of those rules that it does not follow, so the
generator never writes them.

A *term* stands for a type that is not known yet, and a *circle* is a largest set of
terms that all depend on each other. No operation makes an integer of a float or a
bool of an integer without cutting the dependence, so a circle has just one type.
"""

import collections
import functools
import itertools

from differential.model import arithmetic as a
from differential.model.arithmetic import BOOL, FLOATS, Refused, f64, i64

BOOLEAN, INTEGER, REAL = range(3)
"""The kinds of type, from the narrowest."""
TURNS = 3
"""Of a loop, in which a value may turn out to be typed."""


def kind_of(T):
    return REAL if T in (*FLOATS, float) else BOOLEAN if T is BOOL else INTEGER


def meet_all(types):
    """Any two must meet, so that their order cannot matter."""
    for pair in itertools.combinations(set(types), 2):
        a.meet(*pair)
    # A Python number goes last: it would make an i64 of a bool that an i32 follows.
    return functools.reduce(a.meet, sorted(types, key=a.PYTHON_NUMBERS.__contains__))


def meet_elements(types):
    """Those of a tuple or a list. Integers beside a float need not meet each other."""
    floats = [T for T in types if T in FLOATS]
    return meet_all([a.meet(floats[0], T) for T in types] if floats else types)


class Term:
    """The type in which its parts meet, made at least of the kind `least`."""

    def __init__(self, parts, least=BOOLEAN):
        self.parts, self.least, self.type = list(parts), least, None
        self.holders = []
        """The `FirstTyped` of each variable that it is assigned to."""

    def of(self, types):
        T = meet_all(types)
        if self.least == BOOLEAN or kind_of(T) >= self.least:
            return T
        return i64 if self.least == INTEGER else float if T is int else f64


class LoopStart(Term):
    """Its first part enters the loop, and the loop brings the others round."""


class Draw(Term):
    def __init__(self, parts, default):
        super().__init__(parts, REAL)
        self.default = default

    def of(self, types):
        return meet_all([T for T in types if T in FLOATS] or [self.default])


class FirstTyped(Term):
    """What the Python numbers that are assigned to a variable meet."""

    def __init__(self, function):
        self.function, self.least, self.type = function, BOOLEAN, None
        self.holders, self.values = [], []
        """The others that are assigned to it and have not been passed over."""
        self.fallback = i64
        self.may_meet_another = False

    @property
    def parts(self):
        if self.may_meet_another and not self.values:
            raise Refused("a circle that may take the type of a variable on its way")
        return self.values[:1] or [self.fallback]

    def pass_over(self, circle, kind):
        del self.values[0]
        others = [x for term in circle for x in term.holders if x not in circle]
        self.may_meet_another |= any(set(x.values) - set(circle) for x in others)
        if kind == REAL:
            self.fallback = f64


def _unknown_parts(term):
    return [x for x in term.parts if isinstance(x, Term) and x.type is None]


def _reached(start, following):
    found, pending = {start: None}, [start]
    while pending:
        for term in following(pending.pop()):
            if term not in found:
                found[term] = None
                pending.append(term)
    return found


def _first_circle(term):
    """One that `term` depends on and that depends on no other. It may be one term."""
    while True:
        needed, users = _reached(term, _unknown_parts), collections.defaultdict(list)
        for user in needed:
            for part in _unknown_parts(user):
                users[part].append(user)
        circle = _reached(term, users.__getitem__)
        if len(circle) == len(needed):
            return circle
        term = next(x for x in reversed(needed) if x not in circle)


def _judged(circle, earlier):
    """The type of each term while the waiting variables count as Python numbers.

    `earlier` has the types that loops bring round, from the turn before.
    """

    @functools.cache
    def judge(term):
        if isinstance(term, FirstTyped):
            return int
        parts = term.parts[:1] if isinstance(term, LoopStart) else term.parts
        inner = [judge(part) for part in parts if part in circle]
        outer = [solved(part) for part in parts if part not in circle]
        for part in term.parts[len(parts) :] if earlier else ():
            inner.append(earlier[part] if part in circle else solved(part))
        # An integer gives no type to a float here, nor a bool to an integer.
        least = max((kind_of(T) for T in inner if T in a.PYTHON_NUMBERS), default=0)
        return term.of([T for T in inner + outer if kind_of(T) >= least])

    return {term: judge(term) for term in circle}


def _repeats_own_type(circle, waiting):
    """Whether the first values of the waiting variables are passed over."""
    types, typed = {}, set()
    for _ in range(TURNS):
        types = _judged(circle, types)
        found = {x for x in waiting if types[x.values[0]] not in a.PYTHON_NUMBERS}
        if typed - found:
            raise Refused("a value that is typed only in a loop's first turn")
        typed = found
    if len(typed) < len(waiting) and (typed or f64 in types.values()):
        raise Refused("a circle of which only a part would be a Python number")
    return not typed


def _type_of_circle(circle, entering):
    """Gives None if it has had to pass over values, which changes the circles."""
    waiting = [term for term in circle if isinstance(term, FirstTyped)]
    if len({term.function for term in waiting}) > 1:
        raise Refused("a circle in which the variables of two functions wait")
    kind = max(*map(kind_of, entering), *(term.least for term in circle))
    typed = [T for T in entering if T not in a.PYTHON_NUMBERS]
    if deciding := [T for T in typed if kind_of(T) == kind]:
        return meet_all(deciding)
    if draws := [term for term in circle if isinstance(term, Draw)]:
        divides = any(type(term) is Term and term.least == REAL for term in circle)
        if divides or (typed and float in entering):
            raise Refused("a circle in which either a draw or an f64 may come first")
        return draws[0].default
    if not waiting or not _repeats_own_type(circle, waiting):
        return f64 if kind == REAL else i64
    for term in waiting:
        term.pass_over(circle, kind)
    lags = any(not term.values or _unknown_parts(term) for term in waiting)
    if lags and waiting[1:] and any(term.values for term in waiting):
        raise Refused("variables that wait together, and find types one by one")
    return None


def solved(term):
    """The type of a term. A type, or a tuple of either, may stand for one."""
    if type(term) is tuple:
        return tuple(map(solved, term))
    if not isinstance(term, Term):
        return term
    while term.type is None:
        circle = _first_circle(term)
        parts = [part for member in circle for part in member.parts]
        entering = [solved(part) for part in parts if part not in circle]
        if len(circle) == 1:
            T = next(iter(circle)).of(entering)
        else:
            T = _type_of_circle(circle, entering)
        for member in circle:
            member.type = T
    return term.type
