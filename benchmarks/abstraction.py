"""Times one path tracer in scalars, in records and in arrays of three elements.

KYBOS_NUM_THREADS=1 ./dev bench abstraction

All three do the same operations in the same order, so their results have the same bits.
"""

import dataclasses
import functools
import math
from typing import Any, Literal, TypeAlias

import numpy as np
from timing import HEADER, compare

import kybos as kb

GOAL = 0.95
WIDTH, BOUNCES = 256, 6
# The centre, the radius and the colour of each.
SPHERES = np.array(
    [
        [0.0, -100.5, -1.0, 100.0, 0.8, 0.8, 0.2],
        [0.0, 0.0, -1.2, 0.5, 0.2, 0.3, 0.6],
        [-1.0, 0.0, -1.0, 0.5, 0.8, 0.8, 0.8],
        [1.0, 0.0, -1.0, 0.5, 0.8, 0.6, 0.2],
    ],
    np.float32,
)
Scene: TypeAlias = kb.Array[kb.f32, Literal[2]]
Triple: TypeAlias = tuple[kb.f32, kb.f32, kb.f32]


@kb.func
def on_screen(i: int, rng: kb.Rng) -> Triple:
    x, y = i % WIDTH + rng.random(), i // WIDTH % WIDTH + rng.random()
    return x * (2 / WIDTH) - 1, y * (2 / WIDTH) - 1, kb.f32(-1)


@kb.func
def on_sphere(rng: kb.Rng) -> Triple:
    z, angle = 2 * rng.random() - 1, 2 * math.pi * rng.random()
    radius = math.sqrt(1 - z * z)
    return radius * math.cos(angle), radius * math.sin(angle), z


@kb.func
def first_root(a: kb.f32, b: kb.f32, c: kb.f32) -> kb.f32:
    discriminant = b * b - a * c
    t = (b - math.sqrt(max(discriminant, 0))) / a
    return t if discriminant > 0 and t > 1e-3 else math.inf


@kb.kernel
def in_scalars(i: kb.Index, rng: kb.Rng, scene: Scene) -> kb.f32:
    x = y = z = kb.f32(0)
    red = green = blue = kb.f32(1)
    dx, dy, dz = on_screen(i, rng)
    for _ in range(BOUNCES):
        nearest, hit = kb.f32(math.inf), -1
        for j in range(len(scene)):
            ox, oy, oz = scene[j, 0] - x, scene[j, 1] - y, scene[j, 2] - z
            t = first_root(
                dx * dx + dy * dy + dz * dz,
                dx * ox + dy * oy + dz * oz,
                ox * ox + oy * oy + oz * oz - scene[j, 3] ** 2,
            )
            if t < nearest:
                nearest, hit = t, j
        if hit < 0:
            break
        x, y, z = x + nearest * dx, y + nearest * dy, z + nearest * dz
        sx, sy, sz = on_sphere(rng)
        radius = scene[hit, 3]
        dx = (x - scene[hit, 0]) / radius + sx
        dy = (y - scene[hit, 1]) / radius + sy
        dz = (z - scene[hit, 2]) / radius + sz
        red, green = red * scene[hit, 4], green * scene[hit, 5]
        blue = blue * scene[hit, 6]
    return red + green + blue


@dataclasses.dataclass(frozen=True)
class Vec3:
    x: kb.f32
    y: kb.f32
    z: kb.f32

    def __add__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x * other.x, self.y * other.y, self.z * other.z)

    def __rmul__(self, scale: kb.f32) -> "Vec3":
        return Vec3(scale * self.x, scale * self.y, scale * self.z)

    def __truediv__(self, scale: kb.f32) -> "Vec3":
        return Vec3(self.x / scale, self.y / scale, self.z / scale)

    def __matmul__(self, other: "Vec3") -> kb.f32:
        return self.x * other.x + self.y * other.y + self.z * other.z

    @classmethod
    def at(cls, scene: Scene, row: int, column: int) -> "Vec3":
        return cls(scene[row, column], scene[row, column + 1], scene[row, column + 2])


@kb.kernel
def in_records(i: kb.Index, rng: kb.Rng, scene: Scene) -> kb.f32:
    origin, colour, direction = Vec3(0, 0, 0), Vec3(1, 1, 1), Vec3(*on_screen(i, rng))
    for _ in range(BOUNCES):
        nearest, hit = kb.f32(math.inf), -1
        for j in range(len(scene)):
            offset = Vec3.at(scene, j, 0) - origin
            gap = offset @ offset - scene[j, 3] ** 2
            t = first_root(direction @ direction, direction @ offset, gap)
            if t < nearest:
                nearest, hit = t, j
        if hit < 0:
            break
        origin = origin + nearest * direction
        scatter = Vec3(*on_sphere(rng))
        direction = (origin - Vec3.at(scene, hit, 0)) / scene[hit, 3] + scatter
        colour = colour * Vec3.at(scene, hit, 4)
    return colour.x + colour.y + colour.z


@kb.kernel
def in_arrays(i: kb.Index, rng: kb.Rng, scene: Scene) -> Any:
    origin, colour = np.zeros(3, kb.f32), np.ones(3, kb.f32)
    direction = np.array(on_screen(i, rng))
    for _ in range(BOUNCES):
        nearest, hit = kb.f32(math.inf), -1
        for j, sphere in enumerate(scene):
            offset = sphere[:3] - origin
            gap = offset @ offset - sphere[3] ** 2
            t = first_root(direction @ direction, direction @ offset, gap)
            if t < nearest:
                nearest, hit = t, j
        if hit < 0:
            break
        origin = origin + nearest * direction
        scatter = np.array(on_sphere(rng))
        direction = (origin - scene[hit, :3]) / scene[hit, 3] + scatter
        colour *= scene[hit, 4:]
    return colour[0] + colour[1] + colour[2]


def main() -> None:
    print(kb.get_current_queue())
    print(HEADER)
    state, scene = kb.Generator(1).get_state(), kb.asarray(SPHERES)

    def trace(kernel: Any) -> Any:
        return kernel.sum(8 * WIDTH**2, scene, generator=state)

    scalars = functools.partial(trace, in_scalars)
    expected = scalars()
    for name, kernel in {"records": in_records, "arrays": in_arrays}.items():
        ours, rivals = functools.partial(trace, kernel), {"scalars": scalars}
        compare(f"tracer in {name}", GOAL, ours, rivals, lambda x: x == expected, 31)


if __name__ == "__main__":
    main()
