"""Gives each expression of a function its type and its meaning."""

import ast
import functools
import operator

import numpy as np

from differential.model import arithmetic as a
from differential.model import arrays, calls, iteration, printing, records
from differential.model import values as v
from differential.model.arithmetic import BOOL, Refused
from differential.model.circles import meet_all, solved
from differential.model.records import RecordOf
from model.streams import ItemRng

UNARY = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}


def unpacked(T, count):
    """The types that the names on the left of `=` get."""
    if type(T) is v.ArrayOf:
        return (T.part(T.rank - 1),) * count
    return T.types if type(T) is RecordOf else T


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
            types = unpacked(T, len(node.elts))
            parts = [self.target(*pair) for pair in zip(node.elts, types, strict=True)]

            def unpack(variables, values):
                if type(T) is v.ArrayOf:
                    values = [v.load(values, k) for k in range(len(values))]
                for part, x in zip(parts, values, strict=True):
                    part(variables, x)

            return unpack
        if isinstance(node, ast.Subscript):
            array, index = self.visit(node.value), self.visit(node.slice)
            store = arrays.storer(array, arrays.indexed(array, index), T)
            return lambda seen, x: store(array.run(seen), index.run(seen), x)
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

    def visit_ListComp(self, node):
        items = self.visit_GeneratorExp(node)
        T = a.settled(items.type.item)
        return v.computed(v.ArrayOf(T, 1), lambda x: np.array([*x], T), items)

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
        if type(owner.type) is not RecordOf:
            return v.ATTRIBUTES[type(owner.type), node.attr](owner)
        if node.attr in owner.type.names:
            return records.field(owner, node.attr)
        return self.module.call(self.module.method(owner.type, node.attr), [owner], {})

    def visit_List(self, node):
        return arrays.as_array(v.pack(self.each(node.elts)))

    def visit_Slice(self, node):
        parts = node.lower, node.upper, node.step
        bounds = [self.visit(part) if part else v.NONE for part in parts]
        return v.computed(arrays.SLICE, slice, *bounds)

    def visit_JoinedStr(self, node):
        return printing.joined(self.each(node.values))

    def visit_FormattedValue(self, node):
        parts = node.format_spec.values if node.format_spec else ()
        specification = "".join(part.value for part in parts)
        return printing.formatted(self.visit(node.value), specification)

    def operate(self, op, *operands):
        name = type(op).__name__
        for k, x in enumerate(operands):
            if type(x.type) is RecordOf:
                special = f"__{'r' * k}{records.OPERATORS[name]}__"
                function = self.module.method(x.type, special)
                # By name, so that the left operand is evaluated first.
                names = list(self.module.parameters(function))[:: -1 if k else 1]
                given = dict(zip(names, operands, strict=True))
                return self.module.call(function, [], given)
        if name == "MatMult":
            return v.RULES[np.matmul](*operands)
        if name == "Invert" and getattr(operands[0].type, "element", None) is BOOL:
            return v.computed(operands[0].type, operator.invert, *operands)
        if type(op) in UNARY:
            return arrays.elementwise(
                functools.partial(v.unary, UNARY[type(op)]), *operands
            )
        return arrays.elementwise(functools.partial(v.binary, name), *operands)

    def visit_UnaryOp(self, node):
        if isinstance(node.op, ast.Not):
            return v.apply(BOOL, operator.not_, self.condition(node.operand))
        return self.operate(node.op, self.visit(node.operand))

    def visit_BinOp(self, node):
        operands = self.visit(node.left), self.visit(node.right)
        if isinstance(node.left, ast.List):
            return arrays.repeated(*operands)
        return self.operate(node.op, *operands)

    def visit_Compare(self, node):
        first, *rest = operands = list(map(self.visit, [node.left, *node.comparators]))
        names = [type(op).__name__ for op in node.ops]
        if any(map(arrays.is_array, operands)):
            return arrays.elementwise(functools.partial(v.compared, *names), *operands)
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
            return arrays.subscript(whole, index)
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
            if (key := (type(owner.type), node.func.attr)) in v.RULES:
                return v.RULES[key](owner, *arguments, **keywords)
            if type(owner.type) is RecordOf:
                function = self.module.method(owner.type, node.func.attr)
                return self.module.call(function, [owner, *arguments], keywords)
        function = self.visit(node.func).constant
        if records.is_class(function):
            T = records.type_of(function)
            given = dict(zip(T.names, arguments, strict=False))
            return records.built(T, given | keywords)
        if isinstance(function, ast.FunctionDef):
            return self.module.call(function, arguments, keywords)
        return calls.call(function, arguments, keywords)
