"""The first stage: gives a function's names their meanings, and makes a routine.

`functions.py` starts it, and `statements.py`, `loops.py`, `expressions.py` and
`calls.py` walk the syntax tree. `closures.py` and `reductions.py` make helpers of
nested functions and generator expressions, and `iterables.py` makes a `for` count.

They keep their place in a `frame.Frame`, whose `variables.py` knows
what each local name holds. All that is read from Python goes through `captures.py`,
so that each launch can look at it again.
"""
