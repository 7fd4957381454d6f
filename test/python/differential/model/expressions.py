"""Gives each expression of a function its type and its meaning."""

import ast
import operator

from differential.model import arithmetic as a
from differential.model import calls, iteration
from differential.model import values as v
from differential.model.arithmetic import BOOL, Refused, i64
from differential.model.circles import meet_all, solved
from model.streams import ItemRng

UNARY = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}


class Expressions(ast.NodeVisitor):
    def __init__(self, module, types):
        self.module = module
        self.types = types
        """The function's `Variables`."""

    def generic_visit(self, node):
        raise Refused(type(node).__name__)

    def condition(self, node):
        if isinstance(node, ast.BoolOp):
            return self.short_circuit(node, list(map(self.condition, node.values)))
        return v.truth(self.visit(node))

    def visit_Constant(self, node):
        return v.constant(node.value)

    def visit_Name(self, node):
        if node not in self.types.reads:
            return v.constant(self.module.captured(node.id))
        # One conversion here gives what several would where the paths join.
        T, name = solved(self.types.reads[node]), node.id
        return v.Value(T, lambda variables: a.convert(variables[name], T))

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
        if solved(self.types.values[node]) != T:
            raise Refused(f"the value of {node.id} is a {T} after all")
        T = v.converted(v.Value(T, None), solved(self.types.stores[node])).type
        return lambda seen, x: operator.setitem(seen, node.id, a.convert(x, T))

    def visit_NamedExpr(self, node):
        value = self.visit(node.value)
        store, name = self.target(node.target, value.type), node.target.id
        T = solved(self.types.stores[node.target])
        return v.Value(T, lambda seen: store(seen, value.run(seen)) or seen[name])

    def visit_GeneratorExp(self, node):
        clauses = []
        for clause in node.generators:
            items = iteration.items_of(self.visit(clause.iter))
            tests = [self.condition(test).run for test in clause.ifs]
            store = self.target(clause.target, items.type.item)
            clauses.append((items.run, store, tests))
        element = self.visit(node.elt)

        def generate(variables, depth, items):
            _, store, tests = clauses[depth]
            for item in items:
                store(variables, item)
                if not all(test(variables) for test in tests):
                    continue
                if depth + 1 == len(clauses):
                    yield element.run(variables)
                else:
                    inner = clauses[depth + 1][0](variables)
                    yield from generate(variables, depth + 1, inner)

        T = iteration.Items(element.type)
        return v.Value(T, lambda seen: generate(seen, 0, clauses[0][0](seen)))

    def each(self, nodes):
        values = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += v.unpack(self.visit(node.value))
            else:
                values.append(self.visit(node))
        return values

    def visit_Tuple(self, node):
        return v.pack(self.each(node.elts))

    def visit_Attribute(self, node):
        owner = self.visit(node.value)
        if owner.type == v.OBJECT:
            return v.constant(getattr(owner.constant, node.attr))
        T = {"size": i64, "shape": (i64,) * owner.type.rank}[node.attr]
        return v.Value(T, lambda variables: getattr(owner.run(variables), node.attr))

    def visit_UnaryOp(self, node):
        if isinstance(node.op, ast.Not):
            return v.apply(BOOL, operator.not_, self.condition(node.operand))
        return v.unary(UNARY[type(node.op)], self.visit(node.operand))

    def visit_BinOp(self, node):
        operands = self.visit(node.left), self.visit(node.right)
        return v.binary(type(node.op).__name__, *operands)

    def visit_Compare(self, node):
        first, *rest = operands = list(map(self.visit, [node.left, *node.comparators]))
        names = [type(op).__name__ for op in node.ops]
        tests = list(map(v.comparison, names, operands, rest))

        def run(variables):
            left = first.run(variables)
            for test, right in zip(tests, rest, strict=True):
                if not test(left, left := right.run(variables)):
                    return False
            return True

        return v.Value(BOOL, run)

    def visit_BoolOp(self, node):
        return self.short_circuit(node, list(map(self.visit, node.values)))

    def short_circuit(self, node, operands):
        T, goes_on = v.common(*operands), isinstance(node.op, ast.And)
        is_true = v.watched(bool)

        def run(variables):
            for operand in operands:
                x = operand.run(variables)
                if is_true(x) != goes_on:
                    break
            return a.convert(x, T)

        return v.Value(T, run)

    def visit_IfExp(self, node):
        test = self.condition(node.test).run
        sides = self.visit(node.orelse), self.visit(node.body)
        T = a.meet(*(side.type for side in sides))
        runs = [v.converted(side, T).run for side in sides]
        return v.Value(T, lambda variables: runs[test(variables)](variables))

    def visit_Subscript(self, node):
        whole, index = self.visit(node.value), self.visit(node.slice)
        if type(whole.type) is not tuple:
            locate = v.place(whole, index)
            return v.Value(whole.type.element, lambda seen: v.load(*locate(seen)))
        if index.constant is None:
            T = meet_all(whole.type)
        else:
            T = whole.type[index.constant]
        return v.apply(
            T, lambda x, k: a.convert(x[v.checked(k, len(x))], T), whole, index
        )

    def visit_Call(self, node):
        arguments = self.each(node.args)
        keywords = {word.arg: self.visit(word.value) for word in node.keywords}
        if isinstance(node.func, ast.Attribute):
            owner = self.visit(node.func.value)
            if owner.type is ItemRng:
                name, real = node.func.attr, self.module.default_float
                return calls.draw(owner, name, real, arguments, **keywords)
        function = self.visit(node.func).constant
        if isinstance(function, ast.FunctionDef):
            return self.module.call(function, arguments, keywords)
        return calls.call(function, arguments, keywords)
