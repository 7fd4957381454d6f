"""Says what the type of each expression depends on.

Only numbers and tuples of them can be in a circle of types here. Any other expression
has its type *settled early*, from what the text before it says of its variables.
`Variables` refuses a function in which the rest of the text would change that.
"""

import ast

from differential.model import arithmetic as a
from differential.model import iteration, library
from differential.model import values as v
from differential.model.arithmetic import BOOL, Refused, i64, u32
from differential.model.circles import BOOLEAN, INTEGER, REAL, Draw, Term, solved
from differential.model.expressions import Expressions
from model.streams import ItemRng

OF_DRAWS = {
    "bits": u32,
    "bernoulli": BOOL,
    "fold_in": ItemRng,
    "clone": ItemRng,
    "round": a.f32,
    **dict.fromkeys(["integers", "poisson", "binomial"], i64),
}
"""The others are floats."""


def are_numbers(*terms):
    return all(isinstance(x, Term) or x in a.NUMBERS for x in terms)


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
        terms = []
        for node in nodes:
            is_starred = isinstance(node, ast.Starred)
            terms += self.visit(node.value) if is_starred else [self.visit(node)]
        return tuple(terms)

    def settled_early(self, node):
        """The expression's parts must have been visited."""
        return Expressions(self.module, self).visit(node)

    def item_of(self, node):
        self.visit(node)
        return iteration.items_of(self.settled_early(node)).type.item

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
        self.each(x for x in ast.iter_child_nodes(node) if isinstance(x, ast.expr))
        return self.settled_early(node).type

    visit_List = visit_Slice = visit_JoinedStr = visit_FormattedValue = visit_Attribute

    def visit_UnaryOp(self, node):
        if isinstance(node.op, ast.Not):
            self.condition(node.operand)
            return BOOL
        return self.operation(node.op, self.visit(node.operand))

    def operation(self, op, *operands):
        if not are_numbers(*operands):
            values = (v.Value(solved(term), None) for term in operands)
            return Expressions(self.module, self).operate(op, *values).type
        name = type(op).__name__
        least = REAL if name == "Div" else BOOLEAN if name in a.ON_BOOLS else INTEGER
        return met(operands, least)

    def visit_BinOp(self, node):
        left, right = self.each([node.left, node.right])
        if isinstance(node.left, ast.List):
            return left
        return self.operation(node.op, left, right)

    def visit_Compare(self, node):
        operands = self.each([node.left, *node.comparators])
        return BOOL if are_numbers(*operands) else self.settled_early(node).type

    def visit_BoolOp(self, node):
        return met(self.each(node.values))

    def visit_IfExp(self, node):
        self.condition(node.test)
        return met(self.each([node.body, node.orelse]))

    def visit_Subscript(self, node):
        whole, index = self.each([node.value, node.slice])
        if type(whole) is not tuple:
            parts = index if type(index) is tuple else (index,)
            if len(parts) == whole.rank and are_numbers(*parts):
                return whole.element
            return self.settled_early(node).type
        try:
            return whole[ast.literal_eval(node.slice)]
        except ValueError:
            return met(whole)

    def visit_Call(self, node):
        arguments = self.each(node.args)
        words = {word.arg: word.value for word in node.keywords}
        keywords = dict(zip(words, self.each(words.values()), strict=True))
        is_method = isinstance(node.func, ast.Attribute)
        owner = self.visit(node.func.value) if is_method else v.OBJECT
        if owner not in (ItemRng, v.OBJECT) or "size" in words:
            return self.settled_early(node).type
        if owner is ItemRng:
            if "dtype" in words:
                return v.TYPES[self.module.named(words["dtype"])]
            return OF_DRAWS.get(node.func.attr) or Draw(
                arguments, self.module.default_float
            )
        function = self.module.named(node.func)
        if isinstance(function, ast.FunctionDef):
            return self.module.result_term(function, arguments, keywords)
        T = are_numbers(*arguments) and built_in(function, arguments)
        return T or self.settled_early(node).type


def built_in(function, arguments):
    if function in v.TYPES:
        return v.TYPES[function]
    if function in (*library.EXACT, *library.APPROXIMATE):
        return met(arguments, REAL)
    if function in (min, max):
        return met(arguments)
    if function in (abs, divmod):
        T = met(arguments, INTEGER)
        return T if function is abs else (T, T)
    if function in library.PREDICATES:
        return BOOL
    return i64 if function in library.ROUNDINGS else None
