"""Says what the type of each expression depends on."""

import ast

import numpy as np

import kybos as kb
from differential.model import arithmetic as a
from differential.model import calls, library
from differential.model import values as v
from differential.model.arithmetic import BOOL, Refused, i64, u32
from differential.model.circles import BOOLEAN, INTEGER, REAL, Draw, Term
from model.streams import ItemRng

OF_DRAWS = {
    "bits": u32,
    "bernoulli": BOOL,
    "fold_in": ItemRng,
    **dict.fromkeys(["integers", "poisson", "binomial"], i64),
}
"""The others are floats."""


def met(parts, least=BOOLEAN):
    """A term, or at once a type if the parts are types. Tuples meet by element."""
    if all(type(part) is tuple for part in parts):
        return tuple(met(column, least) for column in zip(*parts, strict=True))
    term = Term(parts, least)
    return term if any(isinstance(x, Term) for x in parts) else term.of(parts)


class Terms(ast.NodeVisitor):
    """Reads an expression as a term, a type or a tuple of those."""

    def __init__(self, module):
        self.module = module
        self.variables = {}
        """Those that can be read here, or None where no path leads."""
        self.reads = {}
        """By the node of each name that reads a variable."""

    def generic_visit(self, node):
        raise Refused(type(node).__name__)

    def each(self, nodes):
        return tuple(map(self.visit, nodes))

    def condition(self, node):
        """Its operands need not meet."""
        if isinstance(node, ast.Constant):
            raise Refused("a condition that leaves one side uncompiled")
        if isinstance(node, ast.BoolOp):
            return [self.condition(part) for part in node.values]
        return self.visit(node)

    def visit_Constant(self, node):
        return v.constant(node.value).type

    def visit_Name(self, node):
        if node.id not in self.variables:
            return v.constant(self.module.captured(node.id)).type
        self.reads[node] = self.variables[node.id]
        return self.reads[node]

    def visit_Tuple(self, node):
        return self.each(node.elts)

    def visit_Attribute(self, node):
        owner = self.visit(node.value)
        if owner == v.OBJECT:
            return v.constant(self.module.named(node)).type
        return {"size": i64, "shape": (i64,) * owner.rank}[node.attr]

    def visit_UnaryOp(self, node):
        if isinstance(node.op, ast.Not):
            self.condition(node.operand)
            return BOOL
        return met([self.visit(node.operand)], INTEGER)

    def operation(self, op, *operands):
        name = type(op).__name__
        least = REAL if name == "Div" else BOOLEAN if name in a.ON_BOOLS else INTEGER
        return met(operands, least)

    def visit_BinOp(self, node):
        return self.operation(node.op, *self.each([node.left, node.right]))

    def visit_Compare(self, node):
        self.each([node.left, *node.comparators])
        return BOOL

    def visit_BoolOp(self, node):
        return met(self.each(node.values))

    def visit_IfExp(self, node):
        self.condition(node.test)
        return met(self.each([node.body, node.orelse]))

    def visit_Subscript(self, node):
        whole, _ = self.each([node.value, node.slice])
        if type(whole) is not tuple:
            return whole.element
        try:
            return whole[ast.literal_eval(node.slice)]
        except ValueError:
            return met(whole)

    def visit_Call(self, node):
        arguments = self.each(node.args)
        words = {word.arg: word.value for word in node.keywords}
        keywords = dict(zip(words, self.each(words.values()), strict=True))
        is_method = isinstance(node.func, ast.Attribute)
        if is_method and self.visit(node.func.value) is ItemRng:
            if "dtype" in words:
                return calls.TYPES[self.module.named(words["dtype"])]
            return OF_DRAWS.get(node.func.attr) or Draw(arguments)
        function = self.module.named(node.func)
        if isinstance(function, ast.FunctionDef):
            return self.module.result_term(function, arguments, keywords)
        if function is kb.local:
            shape, T = map(self.module.named, node.args)
            return v.ArrayOf(calls.TYPES[T], np.size(shape))
        return built_in(function, arguments)


def built_in(function, arguments):
    if function in calls.TYPES:
        return calls.TYPES[function]
    if function in (*library.EXACT, *library.APPROXIMATE):
        return met(arguments, REAL)
    if function in (min, max):
        return met(arguments)
    if function in (abs, divmod):
        T = met(arguments, INTEGER)
        return T if function is abs else (T, T)
    if function in library.PREDICATES:
        return BOOL
    return i64 if function in (len, *library.ROUNDINGS) else None
