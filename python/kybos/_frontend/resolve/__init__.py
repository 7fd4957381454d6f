"""The first stage: gives a function's names their meanings, and makes a routine.

`functions.py` starts it, and `statements.py`, `loops.py`, `patterns.py`,
`expressions.py` and `calls.py` walk the syntax tree. `closures.py` and `reductions.py`
make helpers of nested functions and generator expressions, and `iterables.py` makes a
`for` count.
`dispatch.py` finds what an operator means for records and arrays, `helpers.py` calls a
helper, and `displays.py` reads tuples, lists and slices.

A function is resolved again if it turns out that its variables hold different arrays
(`plans.py`, `transfers.py`), or that a size needs an argument's extent (`extents.py`).

They keep their place in a `frame.Frame`, whose `variables.py` knows
what each local name holds. All that is read from Python goes through `captures.py`,
so that each launch can look at it again.
"""
