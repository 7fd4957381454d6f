"""Simulates gene expression in many cells with Gillespie's direct method.

    KYBOS_DEVICE=gpu,cpu python examples/gillespie.py [CELLS]

A gene makes mRNA, mRNA makes protein, and both decay. The rates are linear, so
the equations for the moments close and give the exact steady state to check.
"""

import sys

import kybos as kb

TRANSCRIPTION, TRANSLATION = 2.0, 4.0
MRNA_DECAY, PROTEIN_DECAY = 1.0, 0.5
# By then an empty cell is within a millionth of the steady state.
DURATION = 30.0

MRNA = TRANSCRIPTION / MRNA_DECAY
PROTEIN = MRNA * TRANSLATION / PROTEIN_DECAY
BURST = TRANSLATION / (MRNA_DECAY + PROTEIN_DECAY)
EXACT = {
    "mean of mRNA": MRNA,
    "mean of protein": PROTEIN,
    "variance of mRNA": MRNA,
    "variance of protein": PROTEIN * (1 + BURST),
    "covariance": MRNA * BURST,
}


@kb.func
def simulate(rng: kb.Rng, duration: kb.f32) -> tuple[kb.i32, kb.i32]:
    mrna = protein = kb.i32(0)
    time = 0.0
    while True:
        # Running sums of the four reactions' propensities.
        transcribes = kb.f32(TRANSCRIPTION)
        loses_mrna = transcribes + MRNA_DECAY * kb.f32(mrna)
        translates = loses_mrna + TRANSLATION * kb.f32(mrna)
        total = translates + PROTEIN_DECAY * kb.f32(protein)

        time += rng.exponential() / total
        if time > duration:
            return mrna, protein
        choice = rng.uniform(0, total)
        if choice < transcribes:
            mrna += 1
        elif choice < loses_mrna:
            mrna -= 1
        elif choice < translates:
            protein += 1
        else:
            protein -= 1


@kb.kernel
def moments(rng: kb.Rng, duration: kb.f32):
    mrna, protein = simulate(rng, duration)
    x, y = kb.f32(mrna) - MRNA, kb.f32(protein) - PROTEIN
    return mrna, protein, x * x, y * y, x * y


def main(cells: int = 1_000_000) -> None:
    estimates = moments.mean(cells, DURATION, generator=kb.Generator(1977))
    print(f"{'':20}{'estimate':>10}{'std error':>11}{'exact':>10}")
    for (name, exact), found in zip(EXACT.items(), estimates, strict=True):
        print(f"{name:20}{found.value:10.5f}{found.stderr:11.5f}{exact:10.5f}")
        if not abs(found.value - exact) < 4 * found.stderr:
            sys.exit("that is more than four standard errors from the exact value")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
