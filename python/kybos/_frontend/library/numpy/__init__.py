"""NumPy's functions, for local arrays, views, arguments and numbers.

The arithmetic is written in the kernel language, over one *lane*: a view of one axis.
A builtin reads the call's options and applies that to each lane. The order of
operations decides a result's bits, so docs/array-functions.md states it.
"""
