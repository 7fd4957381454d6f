"""The bar that `progress=True` shows, on standard error."""

import shutil
import sys
import time

_WIDTH = 24
_SECONDS_BETWEEN_LOG_LINES = 10.0


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


class Bar:
    """Redraws one line in a terminal or a notebook, and adds a few to a log."""

    def __init__(self, name: str, total: int) -> None:
        self._name = name
        self._total = total
        self._done = 0
        self._stream = sys.stderr
        self._is_terminal = self._stream is not None and self._stream.isatty()
        is_notebook = type(self._stream).__module__.startswith("ipykernel")
        self._redraws = self._is_terminal or is_notebook
        self._started = self._drawn = time.monotonic()
        self._length = 0
        self.show(0)

    def show(self, done: int) -> None:
        self._done = done
        if self._redraws:
            self._draw(end="")
        elif time.monotonic() - self._drawn >= _SECONDS_BETWEEN_LOG_LINES:
            self._draw(end="\n")

    def close(self, succeeded: bool) -> None:
        if succeeded:
            self._done = self._total
        self._draw(end="\n")

    def _draw(self, end: str) -> None:
        if self._stream is None:
            return
        self._drawn = time.monotonic()
        elapsed = self._drawn - self._started
        share = self._done / self._total if self._total > 0 else 1.0
        filled = "#" * int(share * _WIDTH)
        line = (
            f"{self._name} [{filled:.<{_WIDTH}}] {int(100 * share):3}% "
            f"of {self._total:,} items, {_clock(elapsed)}"
        )
        if 0 < share < 1:
            line += f", {_clock(elapsed * (1 - share) / share)} left"
        if self._is_terminal:
            # A line that wraps cannot be drawn over.
            line = line[: shutil.get_terminal_size().columns - 1]
        if self._redraws:
            line, self._length = "\r" + line.ljust(self._length), len(line)
        print(line, end=end, file=self._stream, flush=True)
