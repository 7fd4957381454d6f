"""Shrinks a module for as long as it keeps a property."""

import ast
import itertools


def _simpler_statements(node):
    yield []
    if isinstance(node, ast.If | ast.For | ast.While):
        yield from filter(None, (node.body, node.orelse))
    if isinstance(node, ast.AugAssign | ast.AnnAssign) and node.value:
        yield [ast.Assign([node.target], node.value, lineno=0)]


def _simpler_expressions(node, names):
    is_target = isinstance(getattr(node, "ctx", None), ast.Store)
    if is_target or isinstance(node, ast.Name | ast.Constant | ast.Attribute):
        return
    if isinstance(node, ast.Tuple):
        for k in range(len(node.elts)):
            yield ast.Tuple(node.elts[:k] + node.elts[k + 1 :])
        return
    parts = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    yield from (part for part in parts if isinstance(part, ast.expr))
    yield ast.Constant(1)
    yield from map(ast.Name, names)


def _edits(node, names=()):
    """Changes the tree in place before each yield, and undoes it afterwards."""
    if isinstance(node, ast.FunctionDef):
        scalars = [p.arg for p in node.args.args if p.arg[0] in "isp"]
        names = [*scalars, "v0", "v1"]
    for field, child in ast.iter_fields(node):
        if field in ("decorator_list", "annotation", "func", "msg"):
            continue
        if isinstance(child, ast.expr):
            for simpler in _simpler_expressions(child, names):
                setattr(node, field, simpler)
                yield
            setattr(node, field, child)
        children = child if isinstance(child, list) else [child]
        for k, one in reversed(list(enumerate(children))):
            if isinstance(one, ast.stmt):
                options = _simpler_statements(one)
            elif isinstance(one, ast.expr) and children is child:
                options = ([x] for x in _simpler_expressions(one, names))
            else:
                options = ()
            for option in options:
                setattr(node, field, [*child[:k], *option, *child[k + 1 :]])
                yield
            setattr(node, field, child)
            if isinstance(one, ast.AST):
                yield from _edits(one, names)


def _candidates(source, first):
    tree = ast.parse(source)
    for k, _ in itertools.islice(enumerate(_edits(tree)), first, None):
        yield k, ast.unparse(tree) + "\n"


def reduce(source, holds):
    """`holds` is also given texts that are not valid."""
    source, tried, before = ast.unparse(ast.parse(source)) + "\n", set(), None
    while source != before:
        before, candidates = source, _candidates(source, 0)
        while found := next(candidates, None):
            k, text = found
            if text not in tried and len(text) < len(source) and holds(text):
                source, candidates = text, _candidates(text, k)
            tried.add(text)
    return source
