"""An interpreter of kernels' source, written from docs/language.md.

It shares no code with the front end, and has only what the generator writes. A
statement becomes a function of the variables, which returns the jump that it makes.
"""

import ast
import builtins
import functools
import operator

import numpy as np

from differential.model import arithmetic as a
from differential.model import calls
from differential.model import values as v
from differential.model.arithmetic import Failure, Refused, i64
from differential.model.expressions import Expressions
from model.streams import ItemRng

BREAK, CONTINUE, RETURN = "break", "continue", "return"
MOST_TURNS = 1000


class Statements(Expressions):
    """`types` is None where no path leads."""

    def __init__(self, module, types, first_types):
        super().__init__(module, types)
        self.first_types = first_types
        """Of the first typed value that the text assigns to each variable."""
        self.annotations = {}
        self.jumps = {BREAK: [], CONTINUE: [], RETURN: []}

    def block(self, nodes):
        steps = [(n.lineno, self.visit(n)) for n in nodes if self.types is not None]

        def run(variables):
            for line, step in steps:
                try:
                    if jump := step(variables):
                        return jump
                except Failure as failure:
                    failure.line = failure.line or line
                    raise

        return run

    def join(self, *paths):
        """Continues where the paths meet, and gives what converts the variables."""
        paths = [types for types in paths if types is not None]
        self.types, changed = {} if paths else None, {}
        for name in set.intersection(*map(set, paths)) if paths else ():
            found = {types[name] for types in paths}
            self.types[name] = functools.reduce(a.meet, found)
            if len(found) > 1:
                changed[name] = self.types[name]

        def run(variables):
            for name, T in changed.items():
                variables[name] = a.convert(variables[name], T)

        return run

    def target(self, node, T):
        """A function that assigns a value of the type `T`."""
        if isinstance(node, ast.Tuple):
            parts = [self.target(*pair) for pair in zip(node.elts, T, strict=True)]

            def unpack(variables, values):
                for part, x in zip(parts, values, strict=True):
                    part(variables, x)

            return unpack
        if isinstance(node, ast.Subscript):
            array = self.visit(node.value)
            locate = v.place(array, self.visit(node.slice))
            T = v.converted(v.Value(T, None), array.type.element).type
            return lambda seen, x: operator.setitem(*locate(seen), a.convert(x, T))
        if node.id in self.annotations:
            T = v.converted(v.Value(T, None), self.annotations[node.id]).type
        elif T in a.PYTHON_NUMBERS:
            T = a.meet(T, self.first_types.get(node.id, T))
        else:
            self.first_types.setdefault(node.id, T)
        self.types = self.types | {node.id: T}
        return lambda seen, x: operator.setitem(seen, node.id, a.convert(x, T))

    def assign(self, node, value):
        store = self.target(node, value.type)
        return lambda variables: store(variables, value.run(variables))

    def visit_Assign(self, node):
        return self.assign(*node.targets, self.visit(node.value))

    def visit_AnnAssign(self, node):
        self.annotations[node.target.id] = self.module.annotated(node.annotation)
        return self.assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node):
        name, right = type(node.op).__name__, self.visit(node.value)
        if isinstance(node.target, ast.Name):
            return self.assign(
                node.target, v.binary(name, self.visit(node.target), right)
            )
        array = self.visit(node.target.value)
        locate, T = v.place(array, self.visit(node.target.slice)), array.type.element
        left = v.Value(T, operator.itemgetter(node))
        result = v.converted(v.binary(name, left, right), T)

        def run(variables):
            whole, position = locate(variables)
            variables[node] = v.load(whole, position)
            whole[position] = result.run(variables)

        return run

    def visit_Expr(self, node):
        value = self.visit(node.value)

        def run(variables):
            value.run(variables)

        return run

    def visit_Pass(self, node):
        return lambda variables: None

    def visit_Assert(self, node):
        holds = self.condition(node.test).run

        def run(variables):
            if not holds(variables):
                raise Failure(AssertionError)

        return run

    def jump(self, kind, what):
        self.jumps[kind].append(what)
        self.types = None
        return lambda variables: kind

    def visit_Break(self, node):
        return self.jump(BREAK, self.types)

    def visit_Continue(self, node):
        return self.jump(CONTINUE, self.types)

    def visit_Return(self, node):
        value = self.visit(node.value) if node.value else v.constant(None)
        self.jump(RETURN, value.type)
        return lambda seen: operator.setitem(seen, RETURN, value.run(seen)) or RETURN

    def visit_If(self, node):
        test, before = self.condition(node.test).run, self.types
        body, after_body = self.block(node.body), self.types
        self.types = before
        sides = self.block(node.orelse), body
        join = self.join(after_body, self.types)
        return lambda seen: sides[test(seen)](seen) or join(seen)

    def loop(self, node, make_test, is_endless=False):
        outer, before, at_start = self.jumps, self.types, None
        start = self.join(before)
        while at_start != self.types:
            self.jumps = {BREAK: [], CONTINUE: [], RETURN: []}
            at_start, test = self.types, make_test()
            body = self.block(node.body)
            start = self.join(before, at_start, self.types, *self.jumps[CONTINUE])
        end = self.join(None if is_endless else at_start, *self.jumps[BREAK])
        outer[RETURN] += self.jumps[RETURN]
        self.jumps = outer

        def run(variables):
            for _ in range(MOST_TURNS):
                start(variables)
                jump = body(variables) if test(variables) else BREAK
                if jump in (BREAK, RETURN):
                    return jump if jump == RETURN else end(variables)
            raise Refused("a loop that may never end")

        return run

    def visit_While(self, node):
        is_endless = getattr(node.test, "value", None) is True
        return self.loop(node, lambda: self.condition(node.test).run, is_endless)

    def visit_For(self, node):
        bounds = v.pack(list(map(self.visit, node.iter.args)))

        def make_test():
            store = self.target(node.target, i64)

            def test(variables):
                turn = next(variables[node], None)
                return turn is not None and not store(variables, turn)

            return test

        loop = self.loop(node, make_test)

        def run(variables):
            values = bounds.run(variables)
            if values[2:] == (0,):
                raise Failure(ValueError)
            variables[node] = iter(range(*values))
            return loop(variables)

        return run


class Model:
    """The functions of a file, given what its names refer to."""

    def __init__(self, source, namespace):
        nodes = ast.parse(source).body
        functions = {n.name: n for n in nodes if isinstance(n, ast.FunctionDef)}
        self.names = vars(builtins) | namespace | functions
        self.function = functools.cache(self.function)

    def captured(self, name):
        if name not in self.names:
            raise Refused(f"{name} is not assigned on every path")
        return self.names[name]

    def annotated(self, node):
        """The type of a number or a tuple that an annotation names, if any."""
        if isinstance(node, ast.Subscript):
            is_tuple = ast.unparse(node.value) == "tuple"
            return tuple(map(self.annotated, node.slice.elts)) if is_tuple else None
        return node and calls.TYPES.get(eval(ast.unparse(node), self.names))

    def function(self, node, types):
        """The result's type, and a function of the arguments' values."""
        names = [parameter.arg for parameter in node.args.args]
        parameters = dict(zip(names, types, strict=True))
        first_types = dict(parameters)
        # The first reading finds the types that assigned Python numbers meet.
        for _ in range(2):
            statements = Statements(self, parameters, first_types)
            body = statements.block([*node.body, ast.Return(lineno=0, value=None)])
        T = functools.reduce(a.meet, statements.jumps[RETURN])
        T = self.annotated(node.returns) or T

        def run(*arguments):
            variables = dict(zip(names, arguments, strict=True))
            body(variables)
            return a.convert(variables[RETURN], T)

        return T, run

    def call(self, node, arguments, keywords):
        parameters = {p.arg: self.annotated(p.annotation) for p in node.args.args}
        given = dict(zip(parameters, arguments, strict=False)) | keywords
        for name, T in parameters.items():
            given[name] = v.converted(given[name], T) if T else given[name]
        T, run = self.function(node, tuple(given[name].type for name in parameters))

        def evaluate(variables):
            values = {name: x.run(variables) for name, x in given.items()}
            return run(*map(values.get, parameters))

        return v.Value(T, evaluate)

    def kernel(self, name, arguments):
        """The result's type, and a function of an item and its stream.

        The kernel's first parameters are its `kb.Index` and its `kb.Rng`.
        """
        with np.errstate(all="ignore"):
            values = list(map(v.constant, arguments))
            types = i64, ItemRng, *(x.type for x in values)
            T, run = self.function(self.names[name], types)
        rest = [x.constant for x in values]
        return a.settled(T), lambda item, rng: run(item, rng, *rest)
