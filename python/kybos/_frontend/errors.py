"""Faults in a kernel, before they are given a place in its source."""


class Refusal(Exception):
    """Becomes a `CompileError` at the node that is being translated."""


class Mismatch(Refusal):
    """Two types meet that need a cast."""


TOO_DEEP = "this nests too deeply; give its parts names of their own"
