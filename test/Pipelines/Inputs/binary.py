"""Writes the bytes of the first `gpu.binary` of standard input."""

import re
import sys

text = re.search(rb'gpu\.binary .*?bin = "([^"]*)"', sys.stdin.buffer.read())[1]
sys.stdout.buffer.write(
    re.sub(
        rb"\\(\\|..)",
        lambda escape: b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)]),
        text,
    )
)
