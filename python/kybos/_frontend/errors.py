"""Faults in a kernel, before they are given a place in its source."""


class Refusal(Exception):
    """Becomes a `CompileError` at the node that is being translated."""


class Mismatch(Refusal):
    """Two types meet that need a cast."""


class Excess(Refusal):
    """The kernel is too large or too deep, so translation stops at once."""
