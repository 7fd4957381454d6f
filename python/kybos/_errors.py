"""The errors that Python has no counterpart for, and what only it can add."""

import linecache

from kybos._stack import frames


class DeviceError(RuntimeError):
    """No device matches a selector, or a device has failed."""


class NoCodeError(RuntimeError):
    """Nothing can run a launch. The message gives each provider's reason."""


class CancelledError(RuntimeError):
    """The work was cancelled, or cut off by a fork."""


class InternalCompilerError(RuntimeError):
    """The compiler failed on a kernel that it had accepted: a bug in Kybos."""


def launch_failure(
    kind: type[Exception],
    message: str,
    file: str,
    line: int,
    column: int,
    item: int | None,
) -> Exception:
    """The exception for a failed check in a kernel, with the lowest failing `item`."""
    # The runtime quotes the line from disk, where a notebook's cell is not and
    # an edited file differs, and takes the column for bytes.
    text = linecache.getline(file, line).rstrip()
    problem, ending, _ = message.partition(f", in item {item}\n")
    if text:
        indent = " " * len(text[: max(column - 1, 0)].lstrip())
        message = f"{problem}{ending.rstrip()}\n    {text.lstrip()}\n    {indent}^"
    failure = kind(message)
    failure.__dict__["item"] = item
    return failure


def call_site() -> str:
    """Where the user's code called Kybos."""
    for frame in frames():
        if frame.f_globals.get("__name__", "").partition(".")[0] != "kybos":
            place = f"{frame.f_code.co_filename}:{frame.f_lineno}"
            return place.encode(errors="backslashreplace").decode()
    return ""
