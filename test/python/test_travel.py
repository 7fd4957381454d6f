"""Kernels reach other processes through pickle and cloudpickle."""

import subprocess
import sys
import textwrap

import cloudpickle
import pytest

import kybos as kb

SCRIPT = """
import dataclasses, multiprocessing, pickle, subprocess, sys
import cloudpickle
import kybos as kb

SCALE = 2

@dataclasses.dataclass(frozen=True)
class Shift:
    by: int

    @kb.kernel
    def moved(self, i: kb.Index):
        return i + self.by

@kb.func
def scaled(x):
    return SCALE * x

@kb.kernel
def item(i: kb.Index, shift: Shift):
    return scaled(i) + shift.by

@kb.vectorize
def twice(x):
    return scaled(x)

def work(kernel, shift):
    return kernel.sum(4, shift)

if __name__ == "__main__":
"""


def test_cloudpickle_sends_a_scripts_kernels_by_value(run_python):
    result = run_python(f"""{SCRIPT}
    SCALE = 3
    tasks = [
        (work, item, Shift(1)),
        (item.sum, 4, Shift(1)),
        (Shift(5).moved.sum, 4),
        (lambda: twice(7).item(),),
    ]
    worker = "import pickle; print([f(*x) for f, *x in pickle.load(open(0, 'rb'))])"
    subprocess.run([sys.executable, "-c", worker], input=cloudpickle.dumps(tasks))
    """)
    assert result.stdout == "[22, 22, 26, 21]\n", result.stderr


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_pickle_sends_them_by_name(run_python, method):
    run_python(f"""{SCRIPT}
    for protocol in (2, 5):
        assert pickle.loads(pickle.dumps(item, protocol)) is item
    assert b"scaled" not in pickle.dumps(item)
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        assert pool.apply(work, (item, Shift(1))) == 16
        assert pool.apply(item.sum, (4, Shift(1))) == 16
    """)


def test_a_sample_says_why_it_cannot_be_sent():
    @kb.kernel
    def item(i: kb.Index):
        return i

    with pytest.raises(TypeError, match=r"sample of `item` cannot be pickled.*across="):
        cloudpickle.dumps(item.sample(4)[1:])


def test_a_kernel_in_a_timed_cell_compiles(run_python, tmp_path):
    script = """
        from IPython.core.interactiveshell import InteractiveShell

        shell = InteractiveShell.instance()
        for n in (2, 3):
            kernel = f"@kb.kernel\\ndef k{n}(i: kb.Index): return {n} * i"
            shell.run_cell(f"%%time\\nimport kybos as kb\\n{kernel}")
        assert (shell.user_ns["k2"].sum(4), shell.user_ns["k3"].sum(4)) == (12, 18)
    """
    run_python(script, IPYTHONDIR=str(tmp_path))


FACTORY = """
import math, subprocess, sys, typing
import cloudpickle
import kybos as kb

class Scale(typing.NamedTuple):
    by: int

    def of(self, x):
        return self.by * x

def make(by):
    @kb.kernel
    def scaled(i: kb.Index, scale: Scale):
        return scale.of(i) + math.floor(by) if i else 0

    return scaled
"""
SEND = """
tasks = cloudpickle.dumps(lambda: make(10).sum(4, Scale(2)))
worker = "import pickle; print(pickle.load(open(0, 'rb'))())"
subprocess.run([sys.executable, "-c", worker], input=tasks, check=True)
"""


def test_a_function_defines_a_kernel_on_a_worker_without_the_script(run_python):
    send = SEND.replace("worker =", "__import__('os').remove(__file__); worker =")
    assert run_python(FACTORY + send).stdout == "42\n"


def test_tasks_can_be_pickled_again_as_by_a_scheduler(run_python):
    send = textwrap.dedent("""
        sent = cloudpickle.dumps([Scale(2), lambda *x: make(10).sum(*x), make(20).sum])
        __import__("os").remove(__file__)
        load = "import cloudpickle as c, sys; sent = c.load(sys.stdin.buffer); "
        relay = [sys.executable, "-c", load + "c.dump(sent, sys.stdout.buffer)"]
        worker = load + "print([task(4, sent[0]) for task in sent[1:]])"
        sent = subprocess.check_output(relay, input=sent)
        subprocess.run([sys.executable, "-c", worker], input=sent, check=True)
    """)
    assert run_python(FACTORY + send).stdout == "[42, 72]\n"


def test_a_function_from_a_cell_defines_a_kernel_on_a_worker(run_python, tmp_path):
    # The cell that is run last has the same lines, and another body.
    cells = FACTORY, "old = make", FACTORY.replace("+ math", "- math")
    script = f"""
        from IPython.core.interactiveshell import InteractiveShell

        shell = InteractiveShell.instance()
        for cell in {(*cells, SEND, "make, new = old, make", SEND)!r}:
            shell.run_cell(cell + "\\nNone", store_history=True).raise_error()
    """
    assert run_python(script, IPYTHONDIR=str(tmp_path)).stdout == "-18\n42\n"


def test_a_function_that_imports_kybos_itself_is_read_from_its_file(run_python):
    script = """
        import subprocess, sys, cloudpickle

        def task():
            from kybos import Index, kernel

            @kernel
            def item(i: Index):
                return i + 1

            return item.sum(4)

        worker = "import pickle; print(pickle.load(open(0, 'rb'))())"
        for _ in range(2):
            sent = cloudpickle.dumps(task)
            subprocess.run([sys.executable, "-c", worker], input=sent)
            edited = open(__file__).read().replace("i + 1", "i - 1")
            open(__file__, "w").write(edited)
    """
    result = run_python(script)
    assert result.stdout == "10\n"
    assert "the source of `item` cannot be read" in result.stderr


@pytest.mark.skipif(sys.version_info < (3, 13), reason="its prompt keeps no source")
def test_a_kernel_at_the_prompt_compiles():
    typed = "import kybos as kb\n"
    for n in (2, 3):
        typed += f"@kb.kernel\ndef k{n}(i: kb.Index):\n    return {n} * i\n\n"
    typed += "print(k2.sum(4), k3.sum(4))\n"
    command = [sys.executable, "-i"]
    result = subprocess.run(command, input=typed, capture_output=True, text=True)
    assert result.stdout == "12 18\n", result.stderr


def test_a_workers_default_generator_does_not_depend_on_how_it_starts(run_python):
    script = """
        import multiprocessing, kybos as kb

        kb.manual_seed(5)

        @kb.kernel
        def noise(rng: kb.Rng):
            return rng.normal()

        def report():
            print(noise.sum(3), flush=True)

        if __name__ == "__main__":
            for method in ("fork", "spawn", "forkserver"):
                kb.manual_seed(7)
                for _ in range(2):
                    worker = multiprocessing.get_context(method).Process(target=report)
                    worker.start()
                    worker.join()
            report()
            kb.manual_seed(7)
            report()
    """
    first, second, *rest, parent, fresh = run_python(script).stdout.split()
    assert rest == [first, second] * 2
    assert len({first, second, parent}) == 3 and parent == fresh
