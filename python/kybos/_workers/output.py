"""Carries a rank's prints to the parent's streams, which may be a notebook's."""

import codecs
import sys
import time

_SECONDS_TO_HOLD_A_PARTIAL_LINE = 0.25


class Relay:
    """Passes on whole lines, so that those of two ranks do not mix."""

    def __init__(self, stream_name: str) -> None:
        self._stream_name = stream_name
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
        self._partial = ""
        self._held_since = 0.0

    def feed(self, data: bytes) -> None:
        text = self._partial + self._decoder.decode(data)
        end = text.rfind("\n") + 1
        if end or not self._partial:
            self._held_since = time.monotonic()
        self._partial = text[end:]
        self._write(text[:end])

    def release_if_old(self) -> None:
        """For a progress bar, which ends no line."""
        if time.monotonic() - self._held_since > _SECONDS_TO_HOLD_A_PARTIAL_LINE:
            self.release()

    def release(self) -> None:
        text, self._partial = self._partial, ""
        self._write(text)

    def _write(self, text: str) -> None:
        stream = getattr(sys, self._stream_name)
        if not text or stream is None:
            return
        encoding = getattr(stream, "encoding", None) or "utf-8"
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
