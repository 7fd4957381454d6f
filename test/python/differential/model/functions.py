"""An interpreter of kernels' source, written from docs/language.md.

It shares no code with the front end, and has only what the generator writes. It
reads a function twice: `Variables` finds the types, and `Statements` the meaning.
"""

import ast
import builtins
import functools

import numpy as np

from differential.model import arithmetic as a
from differential.model import arrays, collectors, numpy_functions, records, scopes  # noqa: F401
from differential.model import values as v
from differential.model.arithmetic import Refused, f32, f64, i64
from differential.model.circles import solved
from differential.model.statements import RETURN, Statements
from differential.model.variables import Variables
from model.streams import ItemRng


class Model:
    """The functions of a file, given what its names refer to."""

    def __init__(self, source, namespace, default_float=f32):
        nodes = ast.parse(source).body
        self.names = vars(builtins) | namespace | scopes.functions_in(nodes)
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        self.methods = {x.name: scopes.functions_in(x.body) for x in classes}
        self.default_float = default_float
        self.names_f32 = any(x in source for x in ("f32", "float32", "f16"))
        self.function = functools.cache(self.function)
        self.assigned_in = functools.cache(scopes.assigned_in)

    def captured(self, name):
        if name not in self.names:
            raise Refused(f"{name} is not assigned on every path")
        return self.names[name]

    def method(self, record, name):
        return self.methods[record.kind.__name__][name]

    def named(self, node):
        """The value of a literal, a captured name or an attribute of one."""
        if isinstance(node, ast.Attribute):
            return getattr(self.named(node.value), node.attr)
        if isinstance(node, ast.Name):
            return self.captured(node.id)
        return ast.literal_eval(node)

    def annotated(self, node):
        """The type of a number or a tuple that an annotation names, if any."""
        if isinstance(node, ast.Subscript):
            is_tuple = self.named(node.value) is tuple
            return tuple(map(self.annotated, node.slice.elts)) if is_tuple else None
        return node and v.TYPES.get(self.named(node))

    def parameters(self, node):
        listed = node.args.args + node.args.kwonlyargs
        return {p.arg: self.annotated(p.annotation) for p in listed}

    def result_term(self, node, arguments, keywords):
        """Reads the helper anew, as its arguments' types may depend on its result."""
        parameters = self.parameters(node)
        given = dict(zip(parameters, arguments, strict=False)) | keywords
        terms = {name: T or given[name] for name, T in parameters.items()}
        return Variables(self, node, terms).result

    def function(self, node, types):
        """The result's type, and a function of the arguments' values."""
        names = list(self.parameters(node))
        variables = Variables(self, node, dict(zip(names, types, strict=True)))
        variables.check()
        body = Statements(self, variables).block(node.body)
        types = solved(tuple(variables.parameters.values()))

        def run(*arguments):
            values = dict(zip(names, a.convert(arguments, types), strict=True))
            body(values)
            return values.get(RETURN)

        return solved(variables.result), run

    def call(self, node, arguments, keywords):
        parameters = self.parameters(node)
        given = dict(zip(parameters, arguments, strict=False)) | keywords
        for name, T in parameters.items():
            given[name] = v.converted(given[name], T) if T else given[name]
        T, run = self.function(node, tuple(given[name].type for name in parameters))

        def evaluate(variables):
            values = {name: x.run(variables) for name, x in given.items()}
            return run(*map(values.get, parameters))

        return v.Value(T, evaluate)

    def result_type(self, name, types):
        with np.errstate(all="ignore"):
            return a.settled(self.function(self.names[name], types)[0])

    def choose_default_float(self, name, types):
        decorator = self.names[name].decorator_list[0]
        for word in getattr(decorator, "keywords", ()):
            self.default_float = self.annotated(word.value)
            return
        try:
            self.result_type(name, types)
        except Refused:
            if self.names_f32:
                raise
            self.default_float = f64
            self.function.cache_clear()

    def argument(self, x, annotation):
        """What a launch is given, as a constant."""
        if records.is_class(type(x)):
            T = records.type_of(type(x))
            fields = (self.argument(getattr(x, name), None) for name in T.names)
            return v.constant(tuple(field.constant for field in fields), T)
        if isinstance(x, collectors.Tally):
            return v.constant(x, collectors.TallyOf(len(x.shape)))
        if isinstance(x, collectors.Bank):
            return v.constant(x, collectors.BankOf(records.type_of(x.kind)))
        if isinstance(x, np.ndarray):
            dtype = self.named(annotation.slice.elts[0])
            return v.constant(x, arrays.array_of(dtype, x.ndim))
        return v.constant(x)

    def kernel(self, name, arguments):
        """The result's type, and a function of an item and its stream.

        The kernel's first parameters are its `kb.Index` and its `kb.Rng`.
        """
        annotations = [p.annotation for p in self.names[name].args.args[2:]]
        values = list(map(self.argument, arguments, annotations))
        types = i64, ItemRng, *(x.type for x in values)
        self.choose_default_float(name, types)
        T = self.result_type(name, types)
        _, run = self.function(self.names[name], types)
        rest = [x.constant for x in values]
        return T, lambda item, rng: run(item, rng, *rest)
