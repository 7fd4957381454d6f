"""The operations of the kernel language.

Each is a function that takes a `Recorder` and resolved values. It folds what is
constant, and records the rest as a rule for the type and a function that emits it.
"""
