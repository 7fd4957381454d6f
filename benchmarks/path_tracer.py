"""Times one path tracer written with records, with arrays of 3 and with scalars.

KYBOS_NUM_THREADS=1 ./dev bench path_tracer

The records are those of examples/path_tracer.py. All three must give the same bits.
"""

import dataclasses
import math
import pathlib
import runpy
from typing import Any

import numpy as np
from timing import HEADER, compare

import kybos as kb

EXAMPLE = runpy.run_path(
    str(pathlib.Path(__file__).parents[1] / "examples/path_tracer.py")
)
WIDTH, HEIGHT, MAX_BOUNCES, NEAR = map(
    EXAMPLE.__getitem__, ("WIDTH", "HEIGHT", "MAX_BOUNCES", "NEAR")
)
# The columns of a sphere's row, after its centre.
RADIUS, COLOUR, GLOW, GLOSS = 3, 4, 7, 8
PATHS = 2
GOAL = 0.95


@kb.func
def unit(v: Any) -> Any:
    return 1 / np.linalg.norm(v) * v


@kb.func
def trace_arrays(rng: kb.Rng, scene: Any, sky: Any, origin: Any, direction: Any) -> Any:
    share = np.ones(3, kb.f32)
    for _ in range(MAX_BOUNCES):
        nearest, distance = -1, kb.f32(math.inf)
        for j in range(len(scene)):
            offset = scene[j, :3] - origin
            along = offset @ direction
            aside = offset - along * direction
            half_chord_squared = scene[j, RADIUS] ** 2 - aside @ aside
            if half_chord_squared > 0:
                t = along - math.sqrt(half_chord_squared)
                if NEAR < t < distance:
                    nearest, distance = j, t
        if nearest < 0:
            return share * sky
        sphere = scene[nearest]
        share *= sphere[COLOUR : COLOUR + 3]
        if sphere[GLOW] > 0:
            return sphere[GLOW] * share
        origin += distance * direction
        normal = unit(origin - sphere[:3])
        if rng.random() < sphere[GLOSS]:
            direction -= 2 * (direction @ normal) * normal
        else:
            z, angle = rng.uniform(-1, 1), rng.uniform(0, 2 * math.pi)
            radius = math.sqrt(1 - z * z)
            turn = np.array([radius * math.cos(angle), radius * math.sin(angle), z])
            direction[:] = unit(normal + 0.9999 * turn)
    return np.zeros(3, kb.f32)


@kb.kernel
def with_arrays(
    i: kb.Index,
    rng: kb.Rng,
    scene: kb.Array[kb.f32, 2],
    sky: tuple[kb.f32, kb.f32, kb.f32],
    paths: int,
) -> Any:
    light = np.zeros(3, kb.f32)
    for _ in range(paths):
        x = (i % WIDTH + rng.random()) / WIDTH - 0.5
        y = (HEIGHT / 2 - (i // WIDTH + rng.random())) / WIDTH
        eye, ray = np.array([0, 0.6, 0], kb.f32), np.array([x, y - 0.1, 0.85])
        light += trace_arrays(rng, scene, np.array(sky), eye, unit(ray))
    red, green, blue = 1 / kb.f32(paths) * light
    return red, green, blue


@kb.func
def unit_of(x: Any, y: Any, z: Any) -> Any:
    scale = 1 / math.sqrt(x * x + y * y + z * z)
    return scale * x, scale * y, scale * z


@kb.func
def trace_scalars(rng: kb.Rng, scene: Any, sky: Any, dx: Any, dy: Any, dz: Any) -> Any:
    ox, oy, oz = kb.f32(0), kb.f32(0.6), kb.f32(0)
    red = green = blue = kb.f32(1)
    for _ in range(MAX_BOUNCES):
        nearest, distance = -1, kb.f32(math.inf)
        for j in range(len(scene)):
            x, y, z = scene[j, 0] - ox, scene[j, 1] - oy, scene[j, 2] - oz
            along = x * dx + y * dy + z * dz
            x, y, z = x - along * dx, y - along * dy, z - along * dz
            half_chord_squared = scene[j, RADIUS] ** 2 - (x * x + y * y + z * z)
            if half_chord_squared > 0:
                t = along - math.sqrt(half_chord_squared)
                if NEAR < t < distance:
                    nearest, distance = j, t
        if nearest < 0:
            return red * sky[0], green * sky[1], blue * sky[2]
        red *= scene[nearest, COLOUR]
        green *= scene[nearest, COLOUR + 1]
        blue *= scene[nearest, COLOUR + 2]
        if (glow := scene[nearest, GLOW]) > 0:
            return glow * red, glow * green, glow * blue
        ox, oy, oz = ox + distance * dx, oy + distance * dy, oz + distance * dz
        nx, ny, nz = unit_of(
            ox - scene[nearest, 0], oy - scene[nearest, 1], oz - scene[nearest, 2]
        )
        if rng.random() < scene[nearest, GLOSS]:
            twice = 2 * (dx * nx + dy * ny + dz * nz)
            dx, dy, dz = dx - twice * nx, dy - twice * ny, dz - twice * nz
        else:
            z, angle = rng.uniform(-1, 1), rng.uniform(0, 2 * math.pi)
            radius = math.sqrt(1 - z * z)
            x, y = radius * math.cos(angle), radius * math.sin(angle)
            dx, dy, dz = unit_of(nx + 0.9999 * x, ny + 0.9999 * y, nz + 0.9999 * z)
    return 0, 0, 0


@kb.kernel
def with_scalars(
    i: kb.Index,
    rng: kb.Rng,
    scene: kb.Array[kb.f32, 2],
    sky: tuple[kb.f32, kb.f32, kb.f32],
    paths: int,
) -> Any:
    red = green = blue = kb.f32(0)
    for _ in range(paths):
        x = (i % WIDTH + rng.random()) / WIDTH - 0.5
        y = (HEIGHT / 2 - (i // WIDTH + rng.random())) / WIDTH
        r, g, b = trace_scalars(rng, scene, sky, *unit_of(x, y - 0.1, kb.f32(0.85)))
        red, green, blue = red + r, green + g, blue + b
    scale = 1 / kb.f32(paths)
    return scale * red, scale * green, scale * blue


def main() -> None:
    print(kb.get_current_queue())
    print(HEADER)
    spheres, sky = EXAMPLE["SCENE"], EXAMPLE["SKY"]
    rows = spheres.view(np.float32).reshape(len(spheres), -1)
    state = kb.Generator(1).get_state()

    def render(kernel: kb.Kernel, *args: object) -> list[Any]:
        light = kernel.map(WIDTH * HEIGHT, *args, PATHS, generator=state)
        channels = light if isinstance(light, tuple) else (light.x, light.y, light.z)
        return [np.asarray(channel) for channel in channels]

    flat = rows, dataclasses.astuple(sky)
    expected = render(with_scalars, *flat)
    for name, call in {
        "path tracer, records": lambda: render(EXAMPLE["pixel"], spheres, sky),
        "path tracer, arrays": lambda: render(with_arrays, *flat),
    }.items():
        rivals = {"scalars": lambda: render(with_scalars, *flat)}
        compare(name, GOAL, call, rivals, lambda x: np.array_equal(x, expected), 51)


if __name__ == "__main__":
    main()
