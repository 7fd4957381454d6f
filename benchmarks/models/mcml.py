"""The photons of examples/layered_tissue.py. Only Kybos's tallies are exact."""

import math
from collections.abc import Iterator
from typing import Any

import drjit as dr
import layered_tissue as tissue
import numpy as np
from contest import Model, drjit_exponential, drjit_mean, drjit_streams, jit, symbolic
from drjit.llvm import Array3f64, Bool, Float64, Int32, UInt32
from layered_tissue import CELL, INDEX, RINGS, SLICES, SPECULAR

import kybos as kb

PHOTONS = 20_000
TABLE = np.array(tissue.LAYERS)
LAYERS = np.array(tissue.LAYERS, [(name, float) for name in tissue.Layer._fields])


def by_kybos(generator: kb.Generator) -> float:
    fluence, escaped = kb.Tally((RINGS, SLICES)), kb.Tally(2)
    tissue.photon.launch(PHOTONS, LAYERS, fluence, escaped, generator=generator)
    return float(escaped.mean[0])


reflectance = jit(tissue.reflectance)


@jit
def by_numba(rng: Any, table: Any) -> Any:
    fluence, escaped = np.zeros((RINGS, SLICES)), np.zeros(2)
    for _ in range(PHOTONS):
        x = y = z = ux = uy = 0.0
        uz, weight, k = 1.0, 1 - SPECULAR, 0
        while True:
            scattering, g = table[k, 1], table[k, 2]
            attenuation = table[k, 0] + scattering
            flight = rng.standard_exponential() / attenuation
            face = table[k, 4] if uz > 0 else table[k, 3]
            to_face = (face - z) / uz if uz != 0 else 1e300
            step = min(flight, to_face)
            x, y, z = x + step * ux, y + step * uy, z + step * uz
            if to_face <= flight:
                z, beyond = face, k + (1 if uz > 0 else -1)
                if 0 <= beyond < len(table):
                    k = beyond
                elif rng.random() < reflectance(abs(uz)):
                    uz = -uz
                else:
                    escaped[int(uz > 0)] += weight
                    break
                continue

            ring = int(math.sqrt(x * x + y * y) / CELL)
            if ring < RINGS:
                fluence[ring, min(int(z / CELL), SLICES - 1)] += weight / attenuation
            weight *= scattering / attenuation
            cosine = 2 * rng.random() - 1
            if g != 0:
                cosine = (1 + g**2 - ((1 - g**2) / (1 + g * cosine)) ** 2) / (2 * g)
            sine = math.sqrt(max(1 - cosine**2, 0))
            # As in MCML's own code, a square root spares a second sine.
            turn = 2 * math.pi * rng.random()
            a = sine * math.cos(turn)
            b = math.copysign(math.sqrt(max(sine**2 - a**2, 0)), math.pi - turn)
            if abs(uz) > 0.99999:
                ux, uy, uz = a, b, cosine if uz > 0 else -cosine
            else:
                radial = math.sqrt(1 - uz**2)
                ux, uy, uz = (
                    (a * ux * uz - b * uy) / radial + cosine * ux,
                    (a * uy * uz + b * ux) / radial + cosine * uy,
                    cosine * uz - a * radial,
                )
            if weight < 1e-4:
                if rng.random() >= 0.1:
                    break
                weight *= 10
    return fluence, escaped


def drjit_reflectance(cosine: Any) -> Any:
    outside = dr.safe_sqrt(1 - INDEX**2 * (1 - cosine**2))
    across = (INDEX * cosine - outside) / (INDEX * cosine + outside)
    along = (INDEX * outside - cosine) / (INDEX * outside + cosine)
    return (across**2 + along**2) / 2


def drjit_scattered(rng: Any, u: Any, g: Any) -> Any:
    even = 2 * rng.next_float64() - 1
    peaked = (1 + g**2 - ((1 - g**2) / (1 + g * even)) ** 2) / (2 * g)
    cosine = dr.select(g != 0, peaked, even)
    sine = dr.safe_sqrt(1 - cosine**2)
    b, a = (sine * x for x in dr.sincos(2 * math.pi * rng.next_float64()))
    radial = dr.safe_sqrt(1 - u.z**2)
    turned = Array3f64(
        (a * u.x * u.z - b * u.y) / radial, (a * u.y * u.z + b * u.x) / radial, 0
    )
    turned.z = -a * radial
    return dr.select(abs(u.z) > 0.99999, Array3f64(a, b, 0), turned) + cosine * u


@symbolic
def by_drjit() -> float:
    rng, fluence = drjit_streams(PHOTONS), dr.zeros(Float64, RINGS * SLICES)
    columns = [Float64(column.copy()) for column in TABLE.T]
    at, u, k = Array3f64(0), Array3f64(0, 0, 1), Int32(0)
    weight, reflected, lives = Float64(1 - SPECULAR), Float64(0), Bool(True)
    while dr.hint(lives, exclude=[fluence, columns]):
        layer = tissue.Layer(*[dr.gather(Float64, x, UInt32(k)) for x in columns])
        attenuation = layer.absorption + layer.scattering
        flight = drjit_exponential(rng) / attenuation
        face = dr.select(u.z > 0, layer.bottom, layer.top)
        to_face = dr.select(u.z != 0, (face - at.z) / u.z, math.inf)
        at += dr.minimum(flight, to_face) * u
        if dr.hint(to_face <= flight, exclude=[fluence]):
            at.z, beyond = face, k + dr.select(u.z > 0, 1, -1)
            if (beyond >= 0) & (beyond < len(TABLE)):
                k = beyond
            else:
                lives = rng.next_float64() < drjit_reflectance(abs(u.z))
                reflected = dr.select(~lives & (u.z < 0), weight, 0)
                u.z = -u.z
        else:
            ring = UInt32(dr.norm(at.xy) / CELL)
            cell = ring * SLICES + dr.minimum(UInt32(at.z / CELL), SLICES - 1)
            dr.scatter_add(fluence, weight / attenuation, cell, ring < RINGS)
            weight *= layer.scattering / attenuation
            u = drjit_scattered(rng, u, layer.anisotropy)
            if weight < 1e-4:
                lives = rng.next_float64() < 0.1
                weight *= 10
    dr.eval(fluence, reflected)
    return drjit_mean(reflected)


def models() -> Iterator[Model]:
    yield Model(
        "MCML, with exact tallies",
        PHOTONS,
        by_kybos,
        lambda rng: by_numba(rng, TABLE)[1][0] / PHOTONS,
        {"Dr.Jit": by_drjit},
        tolerance=0.012,
        exact=tissue.PUBLISHED["diffuse reflectance"],
        must=1.5,
    )
