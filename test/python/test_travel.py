"""Kernels reach other processes through pickle and cloudpickle."""

import pytest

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
