"""The protein counts of examples/gillespie.py: a loop of uneven length, with a
branch of four ways in it."""

import math
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numba
import numpy as np
import warp as wp
from timing import Call, Row, compare

import kybos as kb

CELLS = 2**13
DURATION = 30.0
TRANSCRIPTION, TRANSLATION, MRNA_DECAY, PROTEIN_DECAY = 2.0, 4.0, 1.0, 0.5
STEADY_MEAN = TRANSCRIPTION / MRNA_DECAY * TRANSLATION / PROTEIN_DECAY


@kb.kernel
def proteins(rng: kb.Rng) -> kb.f32:
    mrna = protein = time = kb.f32(0)
    while True:
        loses_mrna = TRANSCRIPTION + MRNA_DECAY * mrna
        translates = loses_mrna + TRANSLATION * mrna
        total = translates + PROTEIN_DECAY * protein
        time += rng.exponential() / total
        if time > DURATION:
            return protein
        choice = rng.random() * total
        if choice < TRANSCRIPTION:
            mrna += 1
        elif choice < loses_mrna:
            mrna -= 1
        elif choice < translates:
            protein += 1
        else:
            protein -= 1


def by_numba() -> Call:
    def simulate(generator: Any) -> Any:
        out = np.empty(CELLS)
        for cell in range(CELLS):
            mrna = protein = time = 0.0
            while True:
                loses_mrna = TRANSCRIPTION + MRNA_DECAY * mrna
                translates = loses_mrna + TRANSLATION * mrna
                total = translates + PROTEIN_DECAY * protein
                time += generator.standard_exponential() / total
                if time > DURATION:
                    break
                # With no branch to mispredict.
                choice = generator.random() * total
                first, second = choice < TRANSCRIPTION, choice < loses_mrna
                third = choice < translates
                mrna += 2 * first - second
                protein += 2 * third - second - 1
            out[cell] = protein
        return out

    compiled = numba.njit(fastmath=True, error_model="numpy")(simulate)
    generator = np.random.Generator(np.random.SFC64(1))
    return lambda: compiled(generator)


def by_warp() -> Call:
    def simulate(out: Any) -> None:
        state = wp.rand_init(1, wp.tid())
        mrna = wp.float32(0.0)
        protein = wp.float32(0.0)
        time = wp.float32(0.0)
        while True:
            loses_mrna = TRANSCRIPTION + MRNA_DECAY * mrna
            translates = loses_mrna + TRANSLATION * mrna
            total = translates + PROTEIN_DECAY * protein
            time -= wp.log(1.0 - wp.randf(state)) / total
            if time > DURATION:
                break
            choice = wp.randf(state) * total
            second = wp.where(choice < loses_mrna, 1.0, 0.0)
            mrna += wp.where(choice < TRANSCRIPTION, 2.0, 0.0) - second
            protein += wp.where(choice < translates, 1.0, -1.0) - second
        out[wp.tid()] = protein

    simulate.__annotations__ = {"out": wp.array(dtype=wp.float32)}
    kernel = wp.kernel(module="unique", module_options={"fast_math": True})(simulate)
    out = wp.empty(CELLS, dtype=wp.float32, device="cpu")

    def run() -> Any:
        wp.launch(kernel, CELLS, [out], device="cpu")
        return out.numpy()

    return run


def by_jax(generator: str) -> Call:
    def step(state: Any) -> Any:
        key, mrna, protein, time = state
        key, draw = jax.random.split(key)
        wait, share = jax.random.uniform(draw, (2, CELLS))
        loses_mrna = TRANSCRIPTION + MRNA_DECAY * mrna
        translates = loses_mrna + TRANSLATION * mrna
        total = translates + PROTEIN_DECAY * protein
        time -= jnp.log(1 - wait) / total
        choice, goes_on = share * total, time <= DURATION
        second = choice < loses_mrna
        mrna += goes_on * (2.0 * (choice < TRANSCRIPTION) - second)
        protein += goes_on * (2.0 * (choice < translates) - second - 1)
        return key, mrna, protein, time

    def simulate(seed: int) -> Any:
        start = jax.random.key(seed, impl=generator), *[jnp.zeros(CELLS)] * 3
        return jax.lax.while_loop(lambda s: s[3].min() <= DURATION, step, start)[2]

    compiled = jax.jit(simulate)
    return lambda: compiled(1).block_until_ready()


def is_steady(counts: Any) -> bool:
    values = np.asarray(counts, np.float64)
    return bool(abs(values.mean() - STEADY_MEAN) < 5 * values.std() / math.sqrt(CELLS))


def rows() -> Iterator[Row]:
    generator = kb.Generator(1)
    yield compare(
        "Gillespie network, 2^13 cells",
        2,
        lambda: np.asarray(proteins.map(CELLS, generator=generator)),
        {
            "Numba": by_numba(),
            "JAX, threefry": by_jax("threefry2x32"),
            "JAX, rbg": by_jax("rbg"),
            "Warp": by_warp(),
        },
        is_steady,
    )
