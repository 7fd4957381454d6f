"""Rewrites a module so that each function has one scope, and none is nested."""

import ast
import itertools


def names_in(node, context):
    names = (x for x in ast.walk(node) if isinstance(x, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def assigned_in(node):
    return names_in(node, ast.Store)


def _locals_of(function):
    return assigned_in(function) | {p.arg for p in function.args.args}


def _rename(names, suffix, *nodes):
    for node in itertools.chain(*map(ast.walk, nodes)):
        if isinstance(node, ast.Name) and node.id in names:
            node.id += suffix


class _Flattener(ast.NodeTransformer):
    def __init__(self):
        self.serial, self.lifted = itertools.count(), []

    def visit_GeneratorExp(self, node):
        """Its variables get names of their own."""
        first, *rest = self.generic_visit(node).generators
        own = set().union(*(assigned_in(x.target) for x in node.generators))
        _rename(own, f".{next(self.serial)}", node.elt, first.target, *first.ifs, *rest)
        return node

    visit_ListComp = visit_GeneratorExp

    def lift(self, function):
        """Each call of a nested function passes it the variables that it reads."""
        nested = []

        class Remover(ast.NodeTransformer):
            def visit_FunctionDef(self, inner):
                nested.append(inner)
                return ast.copy_location(ast.Pass(), inner)

        Remover().generic_visit(function)
        for inner in nested:
            free = names_in(inner, ast.Load) - _locals_of(inner)
            free = sorted(free & _locals_of(function))
            inner.args.kwonlyargs += map(ast.arg, free)
            for node in itertools.chain(*map(ast.walk, [function, *nested])):
                if isinstance(node, ast.Call) and ast.unparse(node.func) == inner.name:
                    node.func.id += f".{inner.lineno}"
                    node.keywords += (
                        ast.keyword(x, ast.Name(x, ast.Load())) for x in free
                    )
            inner.name += f".{inner.lineno}"
        self.lifted += [function, *nested]


def functions_in(nodes):
    """By name, with those that were nested in them."""
    flattener = _Flattener()
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            flattener.lift(flattener.visit(node))
    return {function.name: function for function in flattener.lifted}
