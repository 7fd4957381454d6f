"""The first stage: gives a function's names their meanings, and makes a routine.

`functions.py` starts it, and `statements.py`, `expressions.py` and `calls.py` walk
the syntax tree. They keep their place in a `frame.Frame`, whose `variables.py` knows
what each local name holds. All that is read from Python goes through `captures.py`,
so that each launch can look at it again.
"""
