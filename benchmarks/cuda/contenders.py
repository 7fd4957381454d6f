"""The rivals of race.py. Each call returns once its work is done on the device."""

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from option import DRIFT, SHOCK, SPOT, STEPS, STRIKE, by_jax
from timing import Call, Calls

import kybos as kb


class Missing(Exception):
    """This machine lacks what the rival needs."""


class Rival:
    """Each method gives its contenders by name, or none if it has no such row."""

    goals: dict[str, float] = {}
    """The least speed of Kybos over the rival's that the project aims for."""

    def __init__(self, device: kb.Device) -> None:
        self.is_on_gpu = device.device_type == "gpu"

    def fill(self, name: str, dtype: str, count: int) -> Calls:
        return {}

    def paths(self, count: int, precision: str) -> Calls:
        return {}

    def tally(self, where: Any, weights: Any, size: int) -> Calls:
        return {}

    def launch(self) -> Calls:
        return {}


def build(flags: str, architecture: str = "native") -> ctypes.CDLL:
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        source = Path(__file__).with_name("curand_calls.cu")
        # The toolkit's libraries may not be on the loader's path.
        toolkit = Path(shutil.which("nvcc") or "").resolve().parents[1]
        common = f"-std=c++17 -arch={architecture} -shared -Xcompiler=-fPIC -lcurand"
        command = ["nvcc", *common.split(), *flags.split(), str(source)]
        links = [f"-Xlinker=-rpath={toolkit}/{folder}" for folder in ("lib64", "lib")]
        subprocess.run([*command, *links, "-o", library.name], check=True)
        return ctypes.CDLL(library.name)


def calling(function: Callable[..., int], *arguments: Any) -> Call:
    """Arrays go by address. The last is followed by its length, and is returned."""

    def word(argument: Any) -> Any:
        if not isinstance(argument, kb.Array):
            return argument
        with argument.device.default_queue.native(writes=[argument]) as native:
            return ctypes.c_void_p(native.writes[0]["address"])

    words = [*map(word, arguments), ctypes.c_ulonglong(len(arguments[-1]))]

    def call() -> Any:
        if status := function(*words):
            raise RuntimeError(f"CUDA or cuRAND reported error {status}")
        return arguments[-1]

    return call


class Cuda(Rival):
    """cuRAND, and kernels written by hand. They work on Kybos's arrays."""

    goals = {"fill": 1, "exact": 1 / 1.3, "fast": 1, "tally": 1 / 3}
    flags = {"exact": "-O3", "fast": "-O3 -use_fast_math"}

    def __init__(self, device: kb.Device) -> None:
        if not shutil.which("nvcc") or not kb.devices("cuda"):
            raise Missing("this needs `nvcc` on the path, and a CUDA device")
        with ThreadPoolExecutor() as threads:
            built = threads.map(build, self.flags.values())
        self.libraries = dict(zip(self.flags, built, strict=True))
        self.plain, self.device = self.libraries["exact"], kb.Device("cuda")

    def fill(self, name: str, dtype: str, count: int) -> Calls:
        out, key = kb.empty(count, dtype, device=self.device), f"{name} {dtype}"
        return {
            f"cuRAND, {x}": calling(
                self.plain.run_fill, x == "Philox", key.encode(), out
            )
            for x in ("Philox", "XORWOW")
        }

    def paths(self, count: int, precision: str) -> Calls:
        terms = *map(ctypes.c_float, (SPOT, STRIKE, DRIFT, SHOCK)), STEPS
        out = kb.empty(count, kb.f32, device=self.device)
        call = calling(self.libraries[precision].run_asian, *terms, out)
        return {f"CUDA, `{self.flags[precision]}`": call}

    def tally(self, where: Any, weights: Any, size: int) -> Calls:
        operands = [kb.asarray(x, device=self.device) for x in (where, weights)]
        bins, count = kb.empty(size, kb.f32, device=self.device), len(where)
        add = calling(self.plain.run_tally, *operands, ctypes.c_ulonglong(count), bins)
        return {"CUDA, float atomics": lambda: np.array(add())}

    def launch(self) -> Calls:
        out = kb.empty(1, kb.f32, device=self.device)
        return {"CUDA": calling(self.plain.run_set, out)}


class Torch(Rival):
    def __init__(self, device: kb.Device) -> None:
        import torch

        super().__init__(device)
        if self.is_on_gpu and not torch.cuda.is_available():
            raise Missing("PyTorch sees no GPU")
        torch.set_default_device("cuda" if self.is_on_gpu else "cpu")
        self.torch = torch

    def waited(self, work: Call) -> Calls:
        wait = (self.torch.cuda if self.is_on_gpu else self.torch.cpu).synchronize
        return {"PyTorch": lambda: (work(), wait())[0]}

    def fill(self, name: str, dtype: str, count: int) -> Calls:
        if name == "bits":
            return {}
        out = self.torch.empty(count, dtype=getattr(self.torch, dtype))
        return self.waited(out.normal_ if name == "normal" else out.uniform_)

    def paths(self, count: int, precision: str) -> Calls:
        def payoffs() -> Any:
            price, total = self.torch.full((count,), SPOT), self.torch.zeros(count)
            growth = self.torch.empty(count)
            for _ in range(STEPS):
                total += price.mul_(growth.normal_(DRIFT, SHOCK).exp_())
            return ((total + 0.5 * (SPOT - price)) / STEPS - STRIKE).clamp(min=0)

        return self.waited(payoffs) if precision == "exact" else {}

    def tally(self, where: Any, weights: Any, size: int) -> Calls:
        operands, zeros = (
            list(map(self.torch.tensor, (where, weights))),
            self.torch.zeros,
        )
        return {"PyTorch": lambda: zeros(size).index_add_(0, *operands).cpu().numpy()}

    def launch(self) -> Calls:
        return self.waited(partial(self.torch.empty(1).fill_, 1))


class Jax(Rival):
    goals = {"exact": 5}
    generators = "threefry2x32", "rbg"

    def __init__(self, device: kb.Device) -> None:
        import jax

        super().__init__(device)
        if self.is_on_gpu and jax.default_backend() != "gpu":
            raise Missing("JAX sees no GPU")
        self.jax = jax

    def fill(self, name: str, dtype: str, count: int) -> Calls:
        if dtype == "float64":
            return {}
        draw = getattr(self.jax.random, name.replace("random", "uniform"))
        compiled = self.jax.jit(lambda key: draw(key, (count,), dtype))
        keys = {x: self.jax.random.key(1, impl=x) for x in self.generators}

        def call(key: Any) -> Any:
            return compiled(key).block_until_ready()

        return {f"JAX, {x}": partial(call, key) for x, key in keys.items()}

    def paths(self, count: int, precision: str) -> Calls:
        generators = self.generators if precision == "exact" else ()
        return {f"JAX, {x}": by_jax(count, np.float32, x) for x in generators}


class CuPy(Rival):
    """It brings cuRAND to a machine that has no `nvcc`."""

    goals = {"fill": 1}

    def __init__(self, device: kb.Device) -> None:
        import cupy

        self.cupy = cupy

    def fill(self, name: str, dtype: str, count: int) -> Calls:
        if name == "bits":
            return {}
        # CuPy's own generators run a kernel of theirs after cuRAND's.
        from cupy_backends.cuda.libs import curand

        wait = self.cupy.cuda.Device().synchronize
        generator = curand.createGenerator(curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)
        kind, terms = ("Normal", (0, 1)) if name == "normal" else ("Uniform", ())
        width = "Double" if dtype == "float64" else ""
        generate = getattr(curand, f"generate{kind}{width}")
        out = self.cupy.empty(count, dtype)

        def call() -> Any:
            generate(generator, out.data.ptr, count, *terms)
            wait()
            return out

        return {"cuRAND, Philox": call}


RIVALS = {"cuda": Cuda, "cupy": CuPy, "jax": Jax, "torch": Torch}
