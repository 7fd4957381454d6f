"""Gives each statement its meaning, once the variables' types are known.

A statement becomes a function of the variables, which returns the jump that it makes.
"""

import ast
import operator

from differential.model import arrays, collectors, iteration
from differential.model import values as v
from differential.model.arithmetic import Failure, Refused
from differential.model.circles import solved
from differential.model.expressions import Expressions

BREAK, CONTINUE, RETURN = "break", "continue", "return"
MOST_TURNS = 1000


class Statements(Expressions):
    def block(self, nodes):
        steps = [(n.lineno, self.visit(n)) for n in nodes if n in self.types.reached]

        def run(variables):
            for line, step in steps:
                try:
                    if jump := step(variables):
                        return jump
                except Failure as failure:
                    failure.line = failure.line or line
                    raise

        return run

    def assign(self, node, value):
        store = self.target(node, value.type)
        return lambda variables: store(variables, value.run(variables))

    def visit_Assign(self, node):
        return self.assign(*node.targets, self.visit(node.value))

    def visit_AnnAssign(self, node):
        return self.assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node):
        right = self.visit(node.value)
        if isinstance(node.target, ast.Subscript):
            whole, index = self.visit(node.target.value), self.visit(node.target.slice)
        else:
            whole, index = (
                self.visit(node.target),
                v.constant(slice(None), arrays.SLICE),
            )
            if not arrays.is_array(whole):
                return self.assign(node.target, self.operate(node.op, whole, right))
        if type(whole.type) is collectors.TallyOf:
            return collectors.added(type(node.op).__name__, whole, index, right).run
        part = arrays.indexed(whole, index)
        result = self.operate(node.op, v.Value(part, operator.itemgetter(node)), right)
        store, load = (
            arrays.storer(whole, part, result.type),
            arrays.numpys_checks()(v.load),
        )

        def run(variables):
            place = whole.run(variables), index.run(variables)
            variables[node] = load(*place)
            store(*place, result.run(variables))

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

    def visit_Break(self, node):
        return lambda variables: BREAK

    def visit_Continue(self, node):
        return lambda variables: CONTINUE

    def visit_Return(self, node):
        value = self.visit(node.value) if node.value else v.constant(None)
        value = v.converted(value, solved(self.types.result))
        return lambda seen: operator.setitem(seen, RETURN, value.run(seen)) or RETURN

    def visit_If(self, node):
        test = self.condition(node.test).run
        sides = self.block(node.orelse), self.block(node.body)
        return lambda seen: sides[test(seen)](seen)

    def visit_Raise(self, node):
        kind = self.module.named(getattr(node.exc, "func", node.exc))

        def run(variables):
            raise Failure(kind)

        return run

    def loop(self, node, test):
        body, otherwise = self.block(node.body), self.block(node.orelse)

        def run(variables):
            for _ in range(MOST_TURNS):
                if not test(variables):
                    return otherwise(variables)
                if (jump := body(variables)) in (BREAK, RETURN):
                    return jump if jump == RETURN else None
            raise Refused("a loop that may never end")

        return run

    def visit_While(self, node):
        return self.loop(node, self.condition(node.test).run)

    def visit_For(self, node):
        items = iteration.items_of(self.visit(node.iter))
        store = self.target(node.target, items.type.item)

        def test(variables):
            item = next(variables[node], None)
            return item is not None and not store(variables, item)

        loop = self.loop(node, test)

        def run(variables):
            variables[node] = items.run(variables)
            return loop(variables)

        return run
