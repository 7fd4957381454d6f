"""The rival libraries. A workload may leave out one that is not installed."""

import importlib.metadata

PACKAGES = ["numpy", "numba", "jax", "torch", "warp-lang", "randompack"]


def version_of(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def is_installed(package: str) -> bool:
    return version_of(package) is not None


def describe() -> str:
    return ", ".join(f"{x} {version_of(x) or 'NOT INSTALLED'}" for x in PACKAGES)


def configure() -> None:
    if is_installed("torch"):
        import torch

        torch.set_num_threads(1)
    if is_installed("warp-lang"):
        import warp

        warp.config.log_level = warp.LOG_ERROR
