"""Renders spheres by path tracing, with vectors and spheres as records.

    KYBOS_DEVICE=gpu,cpu python examples/path_tracer.py [PATHS_A_PIXEL [PICTURE.png]]

It first checks itself on a scene with an exact answer. Under a round lamp of radius r
at a distance d, a matte surface has its colour times the lamp's glow times (r / d)^2.
Writing the picture needs Matplotlib.
"""

from __future__ import annotations

import dataclasses
import math
import sys

import numpy as np

import kybos as kb

WIDTH, HEIGHT = 400, 240
MAX_BOUNCES = 8
# A ray ignores what is nearer than this, so that it cannot hit where it starts.
NEAR = 1e-3


@dataclasses.dataclass(frozen=True)
class Vec3:
    x: kb.f32
    y: kb.f32
    z: kb.f32

    def __add__(self, other: Vec3) -> Vec3:
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vec3) -> Vec3:
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, other: Vec3) -> Vec3:
        return Vec3(self.x * other.x, self.y * other.y, self.z * other.z)

    def __rmul__(self, scale: kb.f32) -> Vec3:
        return Vec3(scale * self.x, scale * self.y, scale * self.z)

    def dot(self, other: Vec3) -> kb.f32:
        return self.x * other.x + self.y * other.y + self.z * other.z

    @property
    def unit(self) -> Vec3:
        return 1 / math.sqrt(self.dot(self)) * self


@dataclasses.dataclass(frozen=True)
class Sphere:
    centre: Vec3
    radius: kb.f32
    colour: Vec3
    glow: kb.f32 = 0
    gloss: kb.f32 = 0
    """The chance that it reflects a ray as a mirror does."""


def as_array(*spheres: Sphere) -> np.ndarray:
    vector = [("x", "f4"), ("y", "f4"), ("z", "f4")]
    fields = [("centre", vector), ("radius", "f4"), ("colour", vector)]
    dtype = np.dtype([*fields, ("glow", "f4"), ("gloss", "f4")])
    return np.array([dataclasses.astuple(sphere) for sphere in spheres], dtype)


SKY = Vec3(0.25, 0.32, 0.45)
SCENE = as_array(
    Sphere(Vec3(0, -101, 6), 100, Vec3(0.7, 0.7, 0.65)),
    Sphere(Vec3(-2.1, 0, 6.3), 1, Vec3(0.8, 0.2, 0.15), gloss=0.1),
    Sphere(Vec3(0, 0, 7), 1, Vec3(0.9, 0.9, 0.9), gloss=1),
    Sphere(Vec3(2.1, 0, 6.3), 1, Vec3(0.15, 0.35, 0.8)),
    Sphere(Vec3(0.7, -0.65, 4.8), 0.35, Vec3(0.9, 0.7, 0.25), gloss=0.8),
    Sphere(Vec3(-5, 7, 1), 3, Vec3(1, 0.92, 0.8), glow=9),
)


@kb.func
def first_hit(scene: kb.Array[Sphere], origin: Vec3, direction: Vec3):
    """The nearest sphere on a ray and its distance, or -1 if there is none."""
    nearest, distance = -1, kb.f32(math.inf)
    for j in range(len(scene)):
        offset = scene[j].centre - origin
        along = offset.dot(direction)
        aside = offset - along * direction
        half_chord_squared = scene[j].radius ** 2 - aside.dot(aside)
        if half_chord_squared > 0:
            t = along - math.sqrt(half_chord_squared)
            if NEAR < t < distance:
                nearest, distance = j, t
    return nearest, distance


@kb.func
def any_direction(rng: kb.Rng) -> Vec3:
    z, angle = rng.uniform(-1, 1), rng.uniform(0, 2 * math.pi)
    radius = math.sqrt(1 - z * z)
    return Vec3(radius * math.cos(angle), radius * math.sin(angle), z)


@kb.func
def trace(rng, scene: kb.Array[Sphere], sky: Vec3, origin: Vec3, direction: Vec3):
    """The light that comes back along a ray, by one random path."""
    share = Vec3(1, 1, 1)
    for _ in range(MAX_BOUNCES):
        nearest, t = first_hit(scene, origin, direction)
        if nearest < 0:
            return share * sky
        sphere = scene[nearest]
        share *= sphere.colour
        if sphere.glow > 0:
            return sphere.glow * share
        origin += t * direction
        normal = (origin - sphere.centre).unit
        if rng.random() < sphere.gloss:
            direction -= 2 * direction.dot(normal) * normal
        else:
            # This has Lambert's cosine law. The factor keeps the sum from being zero.
            direction = (normal + 0.9999 * any_direction(rng)).unit
    return Vec3(0, 0, 0)


@kb.kernel
def pixel(i: kb.Index, rng: kb.Rng, scene: kb.Array[Sphere], sky: Vec3, paths: int):
    light = Vec3(0, 0, 0)
    for _ in range(paths):
        x = (i % WIDTH + rng.random()) / WIDTH - 0.5
        y = (HEIGHT / 2 - (i // WIDTH + rng.random())) / WIDTH
        light += trace(rng, scene, sky, Vec3(0, 0.6, 0), Vec3(x, y - 0.1, 0.85).unit)
    return 1 / kb.f32(paths) * light


@kb.kernel
def under_lamp(rng: kb.Rng, scene: kb.Array[Sphere]):
    """Looks at the origin from one side, under a black sky."""
    return trace(rng, scene, Vec3(0, 0, 0), Vec3(3, 1, 0), Vec3(-3, -1, 0).unit)


def check(paths: int) -> None:
    ball = Sphere(Vec3(0, -1, 0), 1, Vec3(0.8, 0.5, 0.2))
    print(f"{'':20}{'estimate':>10}{'std error':>11}{'exact':>10}")
    for height in (2, 4):
        lamp = Sphere(Vec3(0, height, 0), 1, Vec3(1, 1, 1), glow=5)
        light = under_lamp.mean(paths, as_array(ball, lamp), generator=kb.Generator(8))
        for name, field in {"red": "x", "green": "y", "blue": "z"}.items():
            found = getattr(light, field)
            exact = getattr(ball.colour, field) * lamp.glow / height**2
            label = f"{name}, lamp at {height}"
            print(f"{label:20}{found.value:10.5f}{found.stderr:11.5f}{exact:10.5f}")
            if not abs(found.value - exact) < 4 * found.stderr:
                sys.exit("that is more than four standard errors from the exact value")


def main(paths: int | str = 256, picture: str | None = None) -> None:
    check(WIDTH * HEIGHT * int(paths) // 8)
    light = pixel.map(WIDTH * HEIGHT, SCENE, SKY, int(paths), generator=kb.Generator(1))
    print(f"the picture's mean green is {light.y.mean():.6f}")
    if picture:
        from matplotlib.image import imsave

        colours = np.stack([light.x, light.y, light.z], -1).reshape(HEIGHT, WIDTH, 3)
        imsave(picture, colours.clip(0, 1) ** (1 / 2.2))


if __name__ == "__main__":
    main(*sys.argv[1:])
