"""Follows photons through three layers of tissue, and maps where the light goes.

    KYBOS_DEVICE=gpu,cpu python examples/layered_tissue.py [PHOTONS]

The method, the layers and the reflectance and transmittance to check are those of
L. Wang, S. L. Jacques and L. Zheng, "MCML: Monte Carlo modeling of light transport
in multi-layered tissues" (1995). The picture goes to layered_tissue.png.
"""

import math
import sys
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np

import kybos as kb


class Layer(NamedTuple):
    absorption: float
    scattering: float
    anisotropy: float
    top: float
    bottom: float


class Direction(NamedTuple):
    x: float
    y: float
    z: float


# Lengths are in centimetres. All layers have one refractive index, and air has 1.
LAYERS = [
    Layer(1.0, 100.0, 0.9, 0.0, 0.1),
    Layer(1.0, 10.0, 0.0, 0.1, 0.2),
    Layer(2.0, 10.0, 0.7, 0.2, 0.4),
]
INDEX = 1.37
SPECULAR = ((INDEX - 1) / (INDEX + 1)) ** 2
CELL, RINGS, SLICES = 0.01, 50, 40
PUBLISHED = {"diffuse reflectance": 0.2375, "transmittance": 0.0965}
# The paper's values come from a simulation too.
PUBLISHED_ERROR = 0.001


@kb.func
def reflectance(cosine):
    """Fresnel's, for unpolarised light that meets the air from inside."""
    sine_outside = INDEX * math.sqrt(max(1 - cosine**2, 0))
    if sine_outside >= 1:
        return 1.0
    outside = math.sqrt(1 - sine_outside**2)
    across = (INDEX * cosine - outside) / (INDEX * cosine + outside)
    along = (INDEX * outside - cosine) / (INDEX * outside + cosine)
    return (across**2 + along**2) / 2


@kb.func
def scattered(rng, u, g):
    """A new direction, from Henyey and Greenstein's distribution round `u`."""
    cosine = rng.uniform(-1, 1)
    if g != 0:
        cosine = (1 + g**2 - ((1 - g**2) / (1 + g * cosine)) ** 2) / (2 * g)
    sine, turn = math.sqrt(max(1 - cosine**2, 0)), rng.uniform(0, 2 * math.pi)
    a, b = sine * math.cos(turn), sine * math.sin(turn)
    if abs(u.z) > 0.99999:
        return Direction(a, b, cosine if u.z > 0 else -cosine)
    radial = math.sqrt(1 - u.z**2)
    return Direction(
        (a * u.x * u.z - b * u.y) / radial + cosine * u.x,
        (a * u.y * u.z + b * u.x) / radial + cosine * u.y,
        cosine * u.z - a * radial,
    )


@kb.kernel(default_float=kb.f64)
def photon(rng: kb.Rng, layers: kb.Array[Layer], fluence: kb.Tally, escaped: kb.Tally):
    x = y = z = 0.0
    u, weight, k = Direction(0.0, 0.0, 1.0), 1 - SPECULAR, 0
    while True:
        layer = layers[k]
        attenuation = layer.absorption + layer.scattering
        flight = rng.exponential() / attenuation
        face = layer.bottom if u.z > 0 else layer.top
        to_face = (face - z) / u.z if u.z != 0 else math.inf
        step = min(flight, to_face)
        x, y, z = x + step * u.x, y + step * u.y, z + step * u.z

        # A flight has no memory, so one that meets a face just starts again there.
        if to_face <= flight:
            z, beyond = face, k + (1 if u.z > 0 else -1)
            if 0 <= beyond < len(layers):
                k = beyond
            elif rng.random() < reflectance(abs(u.z)):
                u = u._replace(z=-u.z)
            else:
                escaped[1 if u.z > 0 else 0] += weight
                return
            continue

        ring = int(math.hypot(x, y) / CELL)
        if ring < RINGS:
            fluence[ring, min(int(z / CELL), SLICES - 1)] += weight / attenuation
        weight *= layer.scattering / attenuation
        u = scattered(rng, u, layer.anisotropy)
        # Russian roulette ends faint photons without losing energy on average.
        if weight < 1e-4:
            if rng.random() >= 0.1:
                return
            weight *= 10


def draw(fluence: np.ndarray) -> None:
    radii, depths = CELL * np.arange(RINGS + 1), CELL * np.arange(SLICES + 1)
    per_area = fluence.T / (np.pi * np.diff(radii**2) * CELL)
    figure, axes = plt.subplots(figsize=(7, 3), layout="constrained")
    both_sides = np.hstack([per_area[:, ::-1], per_area])
    across = np.concatenate([-radii[:0:-1], radii])
    mesh = axes.pcolormesh(across, depths, both_sides, norm="log", cmap="inferno")
    axes.hlines([layer.top for layer in LAYERS[1:]], across[0], across[-1], "w", ":")
    axes.set(xlabel="distance from the beam (cm)", ylabel="depth (cm)", aspect=1)
    axes.invert_yaxis()
    figure.colorbar(mesh, label="fluence (1/cm²)", shrink=0.8)
    figure.savefig("layered_tissue.png")
    plt.close(figure)


def main(photons: int = 1_000_000) -> None:
    layers = np.array(LAYERS, [(name, float) for name in Layer._fields])
    fluence, escaped = kb.Tally((RINGS, SLICES)), kb.Tally(2, batches=32)
    photon.launch(photons, layers, fluence, escaped, generator=kb.Generator(1995))

    print(f"{'':20}{'estimate':>10}{'std error':>11}{'published':>11}")
    for name, found, error in zip(PUBLISHED, escaped.mean, escaped.stderr, strict=True):
        print(f"{name:20}{found:10.5f}{error:11.5f}{PUBLISHED[name]:11.4f}")
        if not abs(found - PUBLISHED[name]) < 4 * error + PUBLISHED_ERROR:
            sys.exit("that is more than four standard errors from the published value")
    draw(fluence.mean)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
