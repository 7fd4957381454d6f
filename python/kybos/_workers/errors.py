"""How ranks fail."""


class CollectiveError(RuntimeError):
    """The ranks disagree, one of them has failed or ended, or they cannot talk."""

    def __init__(self, message: str, absent_rank: int | None = None) -> None:
        super().__init__(message)
        self.absent_rank = absent_rank
        """The rank that ended while this one waited for it."""


class RankError(RuntimeError):
    """A rank of `spawn` failed. What it raised is the cause, if that pickles."""

    def __init__(self, message: str, rank: int = 0, signal: int | None = None) -> None:
        super().__init__(message)
        self.rank = rank
        self.signal = signal
        """The signal that killed it."""
