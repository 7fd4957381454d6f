import io
import os
import re
import signal
import sys
import threading
import time

import numpy as np
import pytest
from jupyter_client.manager import run_kernel

import kybos as kb


@kb.kernel
def endless(start: kb.u32):
    x = start
    while x != 0:
        x = x * 3 | 1
    return x


@kb.kernel
def endless_writer(out: kb.Array[kb.u32]):
    x = kb.u32(1)
    while x != 0:
        x = x * 3 | 1
        out[0] = x


@kb.kernel
def draw(rng: kb.Rng):
    return rng.random()


def press_ctrl_c_soon():
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()


def leave_scope():
    with kb.device_context("native"):
        endless.map(1, 1)


def sleep_in_scope():
    with kb.device_context("native"):
        endless.map(1, 1)
        time.sleep(60)


WAITS = {
    "one item": lambda: endless.sum(1, 1),
    "many items": lambda: draw.mean(2**62),
    "a read": lambda: np.asarray(endless.map(1000, 1)),
    "a host operand": lambda: endless_writer.launch(1, np.zeros(1, np.uint32)),
    "an event": lambda: endless_writer.launch(1, kb.zeros(1, kb.u32)).wait(),
    "a queue": lambda: (endless.map(1, 1), kb.get_current_queue().wait()),
    "the end of a scope": leave_scope,
    "a sleep in a scope": sleep_in_scope,
}


@pytest.fixture(autouse=True)
def compiled_and_interruptible():
    endless.sum(0, 1), draw.sum(0), endless_writer.launch(0, kb.zeros(1, kb.u32))
    # A shell starts its background jobs with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_ctrl_c_stops_the_work_and_leaves_the_queue_usable(wait):
    # The timer is a Python thread, so it also needs the wait to release the GIL.
    press_ctrl_c_soon()
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        wait()
    assert endless.sum(3, 0) == 0
    assert time.monotonic() - started < 1.2
    kb.get_current_queue().wait()


def test_ctrl_c_on_another_device(other_device):
    draw.sum(1, device=other_device)
    press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        draw.sum(2**60, device=other_device)
    assert endless.sum(3, 0, device=other_device) == 0


def test_a_handler_that_does_not_raise_lets_the_work_go_on():
    event = endless_writer.launch(1, kb.zeros(1, kb.u32))
    signal.signal(signal.SIGINT, lambda *_: event.is_done() or event.cancel())
    press_ctrl_c_soon()
    with pytest.raises(kb.CancelledError):
        event.wait()


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def write(self, text):
        if re.search(r" [1-9]\d?% ", text):
            raise KeyboardInterrupt(text)
        return super().write(text)


def test_a_terminal_shows_progress(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    with pytest.raises(KeyboardInterrupt, match=r"\rdraw \[#*\.+\] .* left"):
        draw.mean(2 * 10**9, progress=True)
    assert terminal.getvalue().startswith(f"\rdraw [{'.' * 24}]   0% of 2,000,000,000")


def test_a_log_gets_one_line_and_the_result_is_the_same(capsys):
    state = kb.Generator(0).get_state()
    assert draw.sum(1000, generator=state, progress=True) == draw.sum(
        1000, generator=state
    )
    out, err = capsys.readouterr()
    assert out == "" and re.fullmatch(r"draw \[#+\] 100% of 1,000 items, 0:..\n", err)


def test_a_notebook():
    with run_kernel() as client:

        def run(cell):
            messages = []
            client.execute_interactive(cell, output_hook=messages.append, timeout=60)
            contents = [message["content"] for message in messages]
            return "".join(x.get("text", x.get("evalue", "")) for x in contents)

        run(
            "import kybos as kb\n@kb.kernel\ndef k(i: kb.Index):\n  return 6 // (9 - i)"
        )
        assert re.search(r"\rk \[#+\] 100%", run("k.sum(3, progress=True)"))
        assert run("k.sum(10)").endswith("    return 6 // (9 - i)\n           ^")


ENDLESS = """
        import atexit, os, threading, time, numpy as np, kybos as kb

        @kb.kernel
        def endless(x: kb.u32):
            while x != 0:
                x = x * 3 | 1
            return x

        class Busy(kb.Provider):
            def offer(self, request):
                return lambda launch: [0 for _ in launch.items]

        endless.sum(1, 0)
"""


@pytest.mark.parametrize(
    "work",
    [
        "results = [endless.map(1000, 1) for _ in range(3)]",
        "threading.Thread(target=endless.sum, args=(1000, 1), daemon=True).start()",
        "threading.Thread(target=lambda: [endless.sum(1, 0) for _ in iter(int, 1)],"
        " daemon=True).start()",
        "kb.nested_context_factories.append(lambda queue: Busy());"
        " kb.device_context('cpu').__enter__(); endless.map(2 * 10**8, 1)",
    ],
    ids=["queued", "awaited by a daemon", "launched by a daemon", "in a provider"],
)
def test_exiting_with_work_in_flight(run_python, work):
    result = run_python(f"{ENDLESS}        {work}; time.sleep(0.05); print('done')")
    assert (result.stdout, result.stderr) == ("done\n", "")


def test_a_forked_child_computes_and_is_told_where_a_driver_was_opened(
    run_python, other_device
):
    result = run_python(f"""{ENDLESS}
        kb.devices()
        endless.map(1, 1)
        if os.fork() == 0:
            print(endless.sum(1000, 0))
            try:
                kb.zeros(1, device="{other_device.filter_string}")
            except kb.DeviceError as error:
                print(error)
        else:
            assert os.wait()[1] == 0
    """)
    assert re.match(r"0\n.*listed devices at .*script.py:16", result.stdout)
