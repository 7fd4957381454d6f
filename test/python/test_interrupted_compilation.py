"""Ctrl-C does not wait for the compiler."""

SCRIPT = """\
import os, signal, threading, time
import kybos as kb

@kb.kernel
def long(rng: kb.Rng, p: kb.f64):
    x = 0.0
{body}
    return x

@kb.kernel
def short(i: kb.Index):
    return i

signal.signal(signal.SIGINT, signal.default_int_handler)
long._current()
generator = kb.Generator(1)
state, before = generator.get_state(), kb._native.jit_statistics()["compilations"]
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    long.sum(64, 2.0, generator=generator)
except KeyboardInterrupt:
    assert kb._native.jit_statistics()["compilations"] == before
    assert generator.get_state() == state
    print("interrupted", short.sum(4))
"""


def test_the_process_goes_on_and_exits_cleanly(run_python, tmp_path):
    """The whole compilation would take many seconds."""
    script = SCRIPT.format(body="    x += rng.gamma(p)\n" * 100)
    result = run_python(script, KYBOS_CACHE_DIR=str(tmp_path / "cache"))
    assert result.stdout.split() == ["interrupted", "6"]
