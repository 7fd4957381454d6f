"""Processes that share a cache or run out of memory still get right results."""

import os
import subprocess
import sys
import time

FILLER = """
import kybos as kb

for factor in range(6):
    @kb.kernel
    def scaled(i: kb.Index):
        return i * factor

    assert scaled.sum(100) == 4950 * factor
"""


def test_eight_processes_fill_one_cache_and_half_are_killed(tmp_path):
    script, cache = tmp_path / "filler.py", tmp_path / "not" / "yet"
    script.write_text(FILLER)

    def start():
        environment = os.environ | {"KYBOS_CACHE_DIR": str(cache)}
        return subprocess.Popen([sys.executable, script], env=environment)

    def entries():
        return {path: path.stat().st_ino for path in cache.glob("*.kyb")}

    fillers = [start() for _ in range(8)]
    for killed, victim in enumerate(fillers[:4]):
        while len(entries()) <= 2 * killed and victim.poll() is None:
            time.sleep(0.001)
        victim.kill()
    assert [filler.wait(120) for filler in fillers][4:] == [0] * 4

    # A miss would replace its entry.
    filled = entries()
    assert start().wait(120) == 0
    assert entries() == filled != {}


STARVING = """
import resource

import numpy as np
import pytest

import kybos as kb

@kb.kernel
def noise(rng: kb.Rng):
    return rng.random()

def work():
    generator = kb.Generator(1)
    return noise.sum(10**5, generator=generator), generator.normal(size=9).tolist()

def allow(more):
    with open("/proc/self/statm") as sizes:
        used = int(sizes.read().split()[0]) * resource.getpagesize()
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (used + more if more else hard, hard))

expected = work()
"""
LARGE_CALLS = """
n = 2**27
large = kb.empty(n, kb.f32)
chances = np.full(n // 4, 4 / n)
allow(n)

generator = kb.Generator(2)
for call in [
    lambda: kb.zeros(n, kb.f32),
    lambda: large.copy(),
    lambda: large.__setitem__(slice(None), large[::-1]) or large.wait(),
    lambda: noise.map(n, generator=generator),
    lambda: generator.normal(size=n),
    lambda: generator.permutation(n),
    lambda: generator.shuffle(large),
    lambda: generator.choice(len(chances), 1, p=chances),
    lambda: generator.spawn(n),
    lambda: kb.matmul(large[: 2**14, None], large[None, : 2**14]),
    lambda: iter(kb.DistributedSampler(n, order="torch")),
]:
    with pytest.raises(MemoryError):
        call()
    assert generator.get_state() == kb.Generator(2).get_state(), call.__code__
    assert work() == expected
"""
COMPILING = """
@kb.kernel(default_float=kb.f32)
def count(rng: kb.Rng):
    return rng.poisson(rng.gamma(2.0))

for failures in range(1000):
    allow(2**16 * (failures + 1))
    try:
        count.sum(1)
        break
    except MemoryError:
        pass
    finally:
        allow(None)
assert 0 < failures < 999
assert count.mean(10**5, generator=kb.Generator(1)).value == pytest.approx(2, 0.02)
assert work() == expected
"""


def test_out_of_host_memory_is_an_exception_and_changes_nothing(run_python):
    run_python(STARVING + LARGE_CALLS)


def test_out_of_memory_in_the_compiler_is_an_exception(run_python, tmp_path):
    # The compiler's thread would otherwise have reserved its heap before the limit.
    settings = {"KYBOS_CACHE_DIR": str(tmp_path / "cache"), "MALLOC_ARENA_MAX": "1"}
    run_python(STARVING + COMPILING, **settings)
