"""Follows the paths of a function, to say what each variable's type depends on."""

import ast
import collections

from differential.model import arithmetic as a
from differential.model.arithmetic import Refused, f64, i64
from differential.model.circles import FirstTyped, LoopStart, Term, solved
from differential.model.expressions import unpacked
from differential.model.terms import Terms, are_numbers, met
from differential.model.values import ArrayOf


def _opened(term):
    """A term to which a loop can add its other paths."""
    if type(term) is tuple:
        return tuple(map(_opened, term))
    return LoopStart([term]) if are_numbers(term) else term


def _result(returned):
    """Its Python numbers meet its first typed value, as those of a variable do."""
    if all(type(x) is tuple for x in returned):
        return tuple(map(_result, zip(*returned, strict=True)))
    first = [x for x in returned if x not in a.PYTHON_NUMBERS][:1]
    return met([met([x, *first]) if x in a.PYTHON_NUMBERS else x for x in returned])


class Variables(Terms):
    def __init__(self, module, function, parameters):
        super().__init__(module)
        self.values, self.stores = {}, {}
        """By the node of each assigned name: its value, and what that becomes."""
        self.reached, self.joins = set(), []
        self.first_typed = collections.defaultdict(lambda: FirstTyped(self))
        self.late_paths = []
        """Each type that was settled early, with what has since come to meet it."""
        self.annotations = {}
        self.jumps = {ast.Break: [], ast.Continue: []}
        self.returned = []

        assigned = module.assigned_in(function)
        self.parameters = self.variables = {
            name: self.stored((name,), term) if name in assigned else term
            for name, term in parameters.items()
        }
        self.block(function.body)
        if self.variables is not None:
            self.returned.append(None)
        self.result = module.annotated(function.returns) or _result(self.returned)

    def check(self):
        # Types must meet where paths join, even if nothing reads the variable.
        solved(tuple(self.joins))
        for T, other in solved(tuple(self.late_paths)):
            if a.meet(T, other) != T:
                raise Refused("a type that was settled too early")

    def add_path(self, opened, term):
        if type(opened) is tuple:
            for pair in zip(opened, term, strict=True):
                self.add_path(*pair)
        elif not isinstance(opened, Term) or opened.type:
            self.late_paths.append((opened, term))
        elif term is not opened:
            opened.parts.append(term)

    def block(self, nodes):
        for node in nodes:
            if self.variables is not None:
                self.reached.add(node)
                self.visit(node)

    def join(self, *paths):
        paths = [variables for variables in paths if variables is not None]
        self.variables = {} if paths else None
        for name in paths[0] if paths else ():
            if all(name in variables for variables in paths):
                terms = list(dict.fromkeys(variables[name] for variables in paths))
                self.variables[name] = met(terms) if terms[1:] else terms[0]
                self.joins.append(self.variables[name])

    def stored(self, variable, term):
        """`variable` is a name and, for an element of a tuple, its places."""
        if type(term) is tuple:
            return tuple(self.stored((*variable, k), x) for k, x in enumerate(term))
        first = self.first_typed[variable]
        if term not in a.PYTHON_NUMBERS:
            if first.type and not first.values:
                raise Refused("a type that was settled too early")
            first.values.append(term)
            if isinstance(term, Term):
                term.holders.append(first)
            return term
        if term is float:
            first.fallback = f64
        return met([term, first])

    def assign(self, node, term):
        if isinstance(node, ast.Tuple):
            for pair in zip(node.elts, unpacked(term, len(node.elts)), strict=True):
                self.assign(*pair)
        elif isinstance(node, ast.Subscript):
            self.each([node.value, node.slice])
        else:
            self.values[node] = term
            term = self.annotations.get(node.id) or self.stored((node.id,), term)
            self.stores[node] = term
            self.variables = self.variables | {node.id: term}

    def visit_NamedExpr(self, node):
        self.assign(node.target, self.visit(node.value))
        return self.stores[node.target]

    def visit_GeneratorExp(self, node):
        outside = self.variables
        for clause in node.generators:
            self.assign(clause.target, self.item_of(clause.iter))
            for test in clause.ifs:
                self.condition(test)
        self.visit(node.elt)
        self.variables = outside
        return self.settled_early(node).type

    visit_ListComp = visit_GeneratorExp

    def visit_Assign(self, node):
        self.assign(*node.targets, self.visit(node.value))

    def visit_AnnAssign(self, node):
        if (node.target.id,) in self.first_typed:
            raise Refused("an annotation after a variable's first assignment")
        self.annotations[node.target.id] = self.module.annotated(node.annotation)
        self.assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node):
        if isinstance(node.target, ast.Subscript):
            self.each([node.target.value, node.target.slice, node.value])
            return
        operands = self.each([node.target, node.value])
        if type(operands[0]) is not ArrayOf:
            self.assign(node.target, self.operation(node.op, *operands))

    def visit_Expr(self, node):
        self.visit(node.value)

    def visit_Pass(self, node):
        pass

    def visit_Assert(self, node):
        self.condition(node.test)

    def visit_Break(self, node):
        self.jumps[type(node)].append(self.variables)
        self.variables = None

    visit_Continue = visit_Break

    def visit_Return(self, node):
        self.returned.append(node.value and self.visit(node.value))
        self.variables = None

    def visit_Raise(self, node):
        self.variables = None

    def visit_If(self, node):
        self.condition(node.test)
        before = self.variables
        self.block(node.body)
        after_body, self.variables = self.variables, before
        self.block(node.orelse)
        self.join(after_body, self.variables)

    def loop(self, node, begin_turn):
        """`begin_turn` gives the variables with which the loop may end there."""
        assigned = self.module.assigned_in(node)
        opened = {n: _opened(x) for n, x in self.variables.items() if n in assigned}
        self.variables = self.variables | opened
        outer, self.jumps = self.jumps, {ast.Break: [], ast.Continue: []}
        at_end = begin_turn()
        self.block(node.body)
        for variables in filter(None, [self.variables, *self.jumps[ast.Continue]]):
            for name, term in opened.items():
                self.add_path(term, variables[name])
        self.joins += opened.values()
        breaks, self.jumps, self.variables = self.jumps[ast.Break], outer, at_end
        self.block(node.orelse)
        self.join(self.variables, *breaks)

    def visit_While(self, node):
        def begin_turn():
            if getattr(node.test, "value", None) is True:
                return None
            self.condition(node.test)
            return self.variables

        self.loop(node, begin_turn)

    def visit_For(self, node):
        if ast.unparse(node.iter).startswith("range("):
            # Its bounds may be in a circle, so their types must not be settled.
            self.each(node.iter.args)
            item = i64
        else:
            item = self.item_of(node.iter)

        def begin_turn():
            before = self.variables
            self.assign(node.target, item)
            return before

        self.loop(node, begin_turn)
