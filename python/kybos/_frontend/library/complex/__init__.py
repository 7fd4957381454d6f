"""Complex numbers and arrays of them, which are `values.Complex` pairs of real ones.

No later stage knows of them. The formulas assign no variable, because that would give
a type to what comes of Python numbers alone.
"""
