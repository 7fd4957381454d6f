import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kybos as kb

EXAMPLES = Path(__file__).parents[2] / "examples"


@kb.kernel
def line(i: kb.Index, slope: kb.f32):
    pair = kb.local(2, kb.i32)
    pair[1] = kb.i32(i)
    return slope * i, pair


@kb.kernel
def clear(i: kb.Index, rng: kb.Rng, out: kb.Array[kb.f64]):
    out[i] = 0.0


class Answer(kb.Provider):
    def __init__(self, answer):
        self.answer, self.requests = answer, []

    def offer(self, request):
        self.requests.append(request)
        return self.answer


def attach(*providers):
    kb.nested_context_factories[:] = [lambda _, x=x: x for x in providers]
    return kb.device_context("native:1")


def negated(launch):
    items = np.array(launch.items)
    return -launch.arguments[0] * items, np.stack([np.ones_like(items), -items], 1)


def test_a_provider_takes_over_every_mode():
    provider, many = Answer(negated), 200_000
    with attach(provider) as queue:
        values, pairs = line.map(range(3, many), 2.0)
        assert values.tolist() == list(range(-6, -2 * many, -2))
        assert pairs[-1].tolist() == [1, 1 - many]
        total, pair = line.sum(many, 2.0)
        assert (total, *pair) == (-many * (many - 1), many, -many * (many - 1) // 2)
        assert line.mean(3, 2.0)[0].value == -2.0
        assert line.sum(3, 2.0, device="native:0")[0] == 6.0
    assert line.sum(3, 2.0, device=queue)[0] == 6.0
    assert [request.mode for request in provider.requests] == ["map", "sum", "mean"]
    first = provider.requests[0]
    assert (first.name, first.queue, first.items) == ("line", queue, range(3, many))
    assert first.function is line.__wrapped__ and "@line" in first.source


def test_a_provider_writes_arguments_and_gets_the_stream():
    streams = []

    def mark(launch):
        launch.arguments[0][list(launch.items)] = 7
        streams.append(launch.rng)

    out, state = np.ones(4), kb.Generator(0).get_state()
    with attach(Answer(mark)):
        for generator in (state, state, kb.Generator(1)):
            clear.launch(1, out[::-1], generator=generator)
    assert out.tolist() == [1, 1, 1, 7] and streams[0] == streams[1] != streams[2]


def test_the_innermost_is_asked_first_and_may_decline():
    outer, inner = Answer(negated), Answer(kb.Decline("no"))
    with attach(outer, inner):
        assert line.sum(3, 2.0)[0] == -6.0
    with attach(inner, outer):
        assert line.sum(3, 2.0)[0] == -6.0
    with attach(inner):
        assert line.sum(3, 2.0)[0] == 6.0
    assert len(inner.requests) == 2


def test_a_providers_mistakes_are_raised():
    with attach(Answer(lambda launch: {}["key"])):
        values, _ = line.map(3, 2.0)
        for _ in range(2):
            with pytest.raises(KeyError, match="key"):
                values.wait()
    with attach(Answer(None)), pytest.raises(TypeError, match="Answer must offer"):
        line.map(3, 2.0)
    with attach(Answer(lambda _: ([1], [2]))), pytest.raises(ValueError, match="shap"):
        line.sum(3, 2.0)


def install(folder, **targets):
    """Leaves what an installer would, for a package with these entry points."""
    info = folder / "plugin-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    entries = "".join(f"{name} = {target}\n" for name, target in targets.items())
    (info / "entry_points.txt").write_text(f"[kybos.offloaders]\n{entries}")


def test_an_installed_hook_attaches_on_entry_and_a_broken_one_warns_once(
    tmp_path, run_python
):
    install(tmp_path, good="plugin:hook", gone="nowhere:hook", bad="plugin:fail")
    (tmp_path / "plugin.py").write_text(
        "import contextlib\n"
        "@contextlib.contextmanager\n"
        "def hook(queue):\n"
        "    print('enter', queue.device.filter_string); yield; print('exit')\n"
        "def fail(queue): raise OSError('no licence')\n"
    )
    result = run_python("""
        import sys, warnings, kybos as kb

        @kb.kernel
        def one(): return 1

        warnings.simplefilter("always")
        assert "plugin" not in sys.modules
        for device in ("native:0", "native:1"):
            with kb.device_context(device):
                print(one.sum(2))
        assert kb.nested_context_factories == []
    """)
    assert result.stdout.split() == (
        ["enter", "native:cpu:0", "2", "exit", "enter", "native:cpu:1", "2", "exit"]
    )
    for cause in ("No module named 'nowhere'", "OSError: no licence"):
        assert result.stderr.count(cause) == 1


def test_the_interpreter_example(tmp_path, run_python):
    source = shutil.copytree(EXAMPLES / "interpreter_offloader", tmp_path / "source")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps"]
        + ["--no-build-isolation", "--target", tmp_path / "site", source],
        check=True,
    )
    result = run_python(
        """
        import threading, sys, kybos as kb

        @kb.kernel
        def square(offset: int, i: kb.Index):
            return i * i + offset, i

        items = []
        def trace(frame, event, argument):
            if frame.f_code.co_name == "square":
                items.append(frame.f_locals["i"])

        # Work runs on the thread that waits, unless that must watch for Ctrl-C.
        def main():
            sys.settrace(trace)
            print(square.sum(2, 10), square.sum(100, 0))
            with kb.device_context("native:1"):
                print(square.sum(range(5, 7), 0), square.sum(100, 0))
            print(items)

        threading.Thread(target=main).start()
        """,
        PYTHONPATH=os.pathsep.join([str(tmp_path / "site"), *sys.path]),
    )
    assert (result.stdout, result.stderr) == (
        "(21, 1) (328350, 4950)\n(61, 11) (328350, 4950)\n[0, 1, 5, 6]\n",
        "",
    )


def test_the_numba_example(run_python):
    source = (EXAMPLES / "numba_threads.py").read_text()
    output = run_python(source, NUMBA_NUM_THREADS="3").stdout
    assert [line[-1] for line in output.splitlines()] == ["3", "2", "1", "2", "3"]
