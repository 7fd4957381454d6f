"""Swaps an artifact's SPIR-V for what `mlir-translate` makes of standard input.

The artifact has one SPIR-V target, and its kernels are in the same order.
"""

import hashlib
import re
import struct
import subprocess
import sys
from pathlib import Path

SERIALIZE = ["mlir-translate", "--no-implicit-module", "--serialize-spirv"]
MAGIC = struct.pack("<I", 0x07230203)


def with_length(data):
    return struct.pack("<Q", len(data)) + data


artifact = Path(sys.argv[1])
sealed = artifact.read_bytes()
# The magic and the version, a checksum, the body's length, and the body.
opening, rest, body = sealed[:12], sealed[52:], b""
kernels = rb"^  spirv\.module .*?^  }$|^  gpu\.binary "
swapped = 0
for text in re.findall(kernels, sys.stdin.buffer.read(), re.M | re.S):
    start = rest.index(MAGIC)
    end = start + struct.unpack_from("<Q", rest, start - 8)[0]
    image = rest[start:end]
    if b"spirv.module" in text:
        image = subprocess.check_output(SERIALIZE, input=text)
        swapped += 1
    body += rest[: start - 8] + with_length(image)
    rest = rest[end:]
body += rest
artifact.write_bytes(opening + hashlib.sha256(body).digest() + with_length(body))
print("swapped", swapped)
