import os
import shutil
import subprocess
import textwrap

import cloudpickle
import pytest


@pytest.fixture(autouse=True)
def pickle_tests_by_value(request):
    """A rank cannot import a test's module, as it cannot a script or a cell."""
    cloudpickle.register_pickle_by_value(request.module)
    yield
    cloudpickle.unregister_pickle_by_value(request.module)


@pytest.fixture
def write_file(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text))
        return path

    return write


@pytest.fixture
def mpirun():
    """Runs a command under MPICH, on loopback."""
    program = shutil.which("mpirun.mpich")
    if not program:
        pytest.skip("MPICH is not installed")

    def run(count, *command, check=True, **environment):
        loopback = ["-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"]
        inherited = {k: v for k, v in os.environ.items() if k != "KYBOS_NUM_THREADS"}
        result = subprocess.run(
            [program, *loopback, "-n", str(count), *command],
            env=inherited
            | {"UCX_TLS": "self,sm", "MPIEXEC_TIMEOUT": "60"}
            | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (result.returncode == 0) == check, result.stdout + result.stderr
        return result

    return run
