import ast
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

import kybos as kb

KYBOS = Path(kb.__file__).parent / "bin" / "kybos"
ASIAN_OPTION = Path(__file__).parents[3] / "examples" / "asian_option.mlir"

SCRIPT = """
    import numpy as np, kybos as kb

    @kb.kernel
    def noise(rng: kb.Rng):
        return rng.normal()

    @kb.kernel
    def collect(rng: kb.Rng, bins: kb.Tally, kept: kb.Bank[kb.f32]):
        x = rng.normal()
        bins[rng.integers(3)] += x**9
        if x > 2.5:
            kept.append(x)

    def work(rank):
        world = kb.world()
        bins, kept = kb.Tally(3, batches=4), kb.Bank(kb.f32)
        collect.launch(1001, bins, kept, across=world)
        median = noise.sample(10_001, across=world).quantile(0.5)
        exact = bins.stderr.tolist(), kept.array().tolist(), float(median)
        mean = noise.mean(10_001, across=world)
        total = world.all_reduce(np.full(500_000, 0.1 * rank)).sum()
        shared = float(total), world.broadcast(rank, 2)
        return rank, mean.value, noise.sum(5), shared, exact

    kb.manual_seed(9)
    results = kb.spawn(work, nprocs=3)
    if kb.world().rank == 0:
        print(results)
"""


OTHER_MPIS = ["MPICH 5", "the standard interface", "Open MPI"]


@pytest.fixture(scope="module")
def spawned():
    """What the script prints without a launcher."""
    with tempfile.NamedTemporaryFile("w", suffix=".py") as script:
        print(textwrap.dedent(SCRIPT), file=script, flush=True)
        output = subprocess.check_output([sys.executable, script.name], text=True)
    assert [result[0] for result in ast.literal_eval(output)] == [0, 1, 2]
    return output


@pytest.mark.parametrize("mpirun", ["the system's MPICH", *OTHER_MPIS], indirect=True)
def test_one_script_gives_the_same_with_and_without_mpirun(mpirun, write_file, spawned):
    assert mpirun(3, sys.executable, write_file("ranks.py", SCRIPT)).stdout == spawned


@pytest.mark.parametrize("mpirun", OTHER_MPIS, indirect=True)
def test_a_rank_that_exits_is_noticed_under_each_mpi(mpirun):
    program = "import kybos as kb; world = kb.world(); world.rank or world.barrier()"
    result = mpirun(2, sys.executable, "-c", program, check=False)
    assert "rank 1 ended while rank 0 was waiting" in result.stderr


@pytest.mark.parametrize("mpirun", ["MPICH 5"], indirect=True)
def test_the_library_that_the_program_has_loaded_is_used(mpirun, write_file):
    script = write_file(
        "ranks.py",
        """
        import ctypes, os, pathlib, kybos as kb
        launcher = pathlib.Path(f"/proc/{os.getppid()}/exe").resolve()
        mpi = ctypes.CDLL(launcher.parents[1] / "lib/libmpi_abi.so.1")
        mpi.MPI_Init(None, None)
        assert kb.world().all_reduce(1) == 2
        assert "libmpi.so" not in open("/proc/self/maps").read()
        mpi.MPI_Finalize()
        """,
    )
    mpirun(2, sys.executable, script)


def test_torchrun_gives_the_same(need, only_loopback, write_file, spawned):
    need("torch")
    start = "import torch.distributed as dist; dist.init_process_group('gloo')\n"
    end = "dist.barrier(); dist.destroy_process_group()\n"
    script = write_file("ranks.py", start + textwrap.dedent(SCRIPT) + end)
    command = [*only_loopback, sys.executable, "-m", "torch.distributed.run"]
    command += ["--nproc-per-node=3", "--master-addr=127.0.0.1", script]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    output = subprocess.check_output(command, env=environment, text=True, timeout=300)
    assert output == spawned


def test_spawn_starts_nothing_and_survives_failures(mpirun, write_file):
    script = write_file(
        "ranks.py",
        """
        import os, sys, pytest, kybos as kb
        world = kb.world()
        with pytest.raises(kb.RankError, match="(?s)rank 1 raised.*ZeroDivision"):
            kb.spawn(lambda rank: 1 / 0 if rank else world.barrier())
        with pytest.raises(kb.RankError, match="rank 0 returned while rank 1"):
            kb.spawn(lambda rank: rank and world.barrier())
        with pytest.raises(kb.CollectiveError, match="different collectives"):
            world.broadcast(0, root=world.rank)
        pids = kb.spawn(lambda rank: os.getpid(), nprocs=5)
        assert pids == world.all_gather(os.getpid())
        cores = len(os.sched_getaffinity(1))
        assert kb.get_current_queue().threads <= max(cores // 2, 1)
        """,
    )
    result = mpirun(2, sys.executable, script, KYBOS_CPU_DEVICES="1")
    assert result.stderr.count("the launcher's 2 ranks, not nprocs=5") == 1


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("world.rank or world.barrier()", "rank 1 ended while rank 0 was waiting"),
        ("1 / 0 if world.rank else time.sleep(600)", "ZeroDivisionError"),
        ("kb.spawn(lambda r: 1 / 0 if r else time.sleep(600))", "rank 1 raised"),
    ],
)
def test_a_rank_that_ends_does_not_hang_the_job(mpirun, program, message):
    program = f"import time, kybos as kb; world = kb.world(); {program}"
    result = mpirun(2, sys.executable, "-c", program, check=False)
    assert message in result.stderr
    assert "TIMED OUT" not in result.stdout + result.stderr


def test_the_program_may_start_and_finalize_mpi_itself(mpirun, write_file):
    script = write_file(
        "ranks.py",
        """
        import ctypes, pytest, kybos as kb
        mpi = ctypes.CDLL("libmpich.so.12")
        mpi.MPI_Init(None, None)
        assert kb.world().all_reduce(1) == 2
        if kb.world().rank == 0:
            with pytest.raises(kb.CollectiveError, match="rank 1 ended"):
                kb.world().barrier()
        mpi.MPI_Finalize()
        """,
    )
    mpirun(2, sys.executable, script)


def test_kybos_run_prints_once_what_one_process_does(mpirun):
    command = KYBOS, "run", ASIAN_OPTION, "1001", "8"
    alone = mpirun(1, *command).stdout
    assert alone.count("\n") > 7
    assert mpirun(3, *command).stdout == alone


def test_kybos_run_shares_one_generator_and_splits_no_sum_that_writes(
    mpirun, write_file
):
    program = write_file(
        "program.mlir",
        """
        kybos.kernel @keep(%item: i64, %rng: !kybos.rng, %out: memref<?xf32>) -> f32 {
          %z, %rest = kybos.rng.normal %rng : f32
          %i = arith.index_cast %item : i64 to index
          memref.store %z, %out[%i] : memref<?xf32>
          kybos.return %z : f32
        }
        kybos.kernel @read(%item: i64, %in: memref<?xf32>) -> f32 {
          %i = arith.index_cast %item : i64 to index
          %z = memref.load %in[%i] : memref<?xf32>
          kybos.return %z : f32
        }
        func.func @main() {
          %n = arith.constant 100 : i64
          %all = kybos.alloc(%n) : memref<?xf32>
          %kept = kybos.sum @keep items %n args(%all : memref<?xf32>) -> f64
          %read = kybos.sum @read items %n args(%all : memref<?xf32>) -> f64
          kybos.print "{} {}" (%kept, %read : f64, f64)
          return
        }
        """,
    )
    kept, read = map(float, mpirun(2, KYBOS, "run", program).stdout.split())
    assert kept == read != 0


def test_kybos_run_checks_that_its_ranks_agree(mpirun):
    command = KYBOS, "run", ASIAN_OPTION
    result = mpirun(1, *command, "10", ":", "-n", "1", *command, "11", check=False)
    for rank in range(2):
        assert f"rank {rank}: {ASIAN_OPTION}" in result.stderr
    assert "the ranks disagree on the items" in result.stderr


def test_a_library_of_no_known_interface_is_refused(mpirun):
    command = KYBOS, "run", ASIAN_OPTION
    result = mpirun(2, *command, check=False, KYBOS_MPI_LIBRARY="libm.so.6")
    assert "neither MPICH's binary interface" in result.stderr


def test_mpirun_without_the_library_is_refused(mpirun, tmp_path):
    library = str(tmp_path / "libmissing.so")
    result = mpirun(
        2, KYBOS, "run", ASIAN_OPTION, check=False, KYBOS_MPI_LIBRARY=library
    )
    assert "libmissing.so (from KYBOS_MPI_LIBRARY) was not found" in result.stderr
    assert "estimate" not in result.stdout


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"RANK": "1", "WORLD_SIZE": "2"}, "rank 1 of 2 under torchrun"),
        (
            {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"},
            "of 2 under Open MPI's mpirun, but MPI",
        ),
        (
            {"SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2"},
            "of 2 under srun, but MPI",
        ),
        (
            {"PMI_RANK": "0", "PMI_SIZE": "2", "PMI_FD": "99"},
            "rank 0 of 2 under mpirun",
        ),
        ({"PMIX_RANK": "0"}, "PMIX_RANK is set"),
    ],
)
def test_a_launcher_never_gives_copies_of_rank_0(run_python, environment, message):
    result = run_python(
        "import kybos; kybos.spawn(print)",
        check=False,
        UCX_TLS="self,sm",
        **environment,
    )
    assert result.stdout == ""
    assert "CollectiveError" in result.stderr and message in result.stderr


def test_the_runtime_loads_no_mpi_without_a_launcher():
    assert kb.world().size == 1
    assert "libmpi" not in Path(f"/proc/{os.getpid()}/maps").read_text()
