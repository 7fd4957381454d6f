"""The console scripts, which become the programs that ship in the package."""

import os
import signal
import sys
from typing import NoReturn


def _become(name: str) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    path = os.path.join(os.path.dirname(__file__), "bin", name)
    os.execv(path, [path, *sys.argv[1:]])


def kybos() -> NoReturn:
    _become("kybos")


def kybos_opt() -> NoReturn:
    _become("kybos-opt")


def kybos_lsp_server() -> NoReturn:
    _become("kybos-lsp-server")
