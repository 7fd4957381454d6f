"""Installs a wheel, an sdist, a checkout or a git URL into a new environment of the
Python that runs this, and uses it."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Command = Sequence[str | Path]


def run(*command: str | Path, folder: Path) -> str:
    """Runs a command with nothing but the environment's programs on the path."""
    environment = {
        "PATH": str(folder / "venv/bin"),
        "KYBOS_CACHE_DIR": str(folder / "cache"),
        "KYBOS_VISIBLE_DEVICES": "native",
    }
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def require(condition: bool, problem: str) -> None:
    if not condition:
        sys.exit(f"check_install: {problem}")


def run_page(name: str, blocks: int | None, python: Command, folder: Path) -> str:
    found = re.findall(r"```python\n(.*?)```", (ROOT / name).read_text(), re.DOTALL)
    example = "\n".join(found[:blocks])
    require("kybos" in example, f"{name} has no example in Python")
    (folder / "example.py").write_text(example)
    return run(*python, "example.py", folder=folder)


def libraries_of_import(python: Command, folder: Path) -> set[Path]:
    # The extension comes first, or NumPy's choice of libraries might hide its own.
    (extension,) = folder.glob("venv/lib/python*/site-packages/kybos/_native*.so")
    probe = (
        f"import ctypes; ctypes.CDLL({str(extension)!r}); "
        "import kybos; print(open('/proc/self/maps').read())"
    )
    maps = run(*python, "-c", probe, folder=folder)
    return set(map(Path, re.findall(r" (/.*\.so.*)", maps)))


def check_libraries(folder: Path) -> None:
    for path in libraries_of_import(["python"], folder):
        require(not path.name.startswith(("libLLVM", "libMLIR")), f"it loads {path}")
        if path.name.startswith("libKybos"):
            require(path.is_relative_to(folder), f"it loads {path}")
        # Conda has its own, which is newer than the system's, and PyTorch needs it.
        own = Path(sys.base_prefix, "lib/libstdc++.so.6")
        if path.name.startswith("libstdc++") and own.exists():
            require(path == own.resolve(), f"it loads {path}, and not {own}")


def check_contents(folder: Path) -> None:
    require("native:cpu:0" in run("kybos", "devices", folder=folder), "no CPU listed")
    lowered = run("kybos-opt", ROOT / "examples/asian_option.mlir", folder=folder)
    require("kybos.kernel" in lowered, "kybos-opt printed no kernel")
    require("Kybos" in run("kybos-lsp-server", "--version", folder=folder), "no server")
    (package,) = folder.glob("venv/lib/python*/site-packages/kybos")
    for name in ("py.typed", "_native.pyi", "lib/libKybosGdb.so"):
        require((package / name).is_file(), f"{name} is missing")
    for name in ("include/kybos/Dialect", "lib/libKybosMLIR.so"):
        require(not (package / name).exists(), f"{name} is in the package")


def check_extension(folder: Path) -> None:
    """A user's C++, built with this system's compiler, shares the package's runtime."""
    (package,) = folder.glob("venv/lib/python*/site-packages/kybos")
    flags = f"-std=c++20 -shared -fPIC -I{package}/include -L{package}/lib".split()
    source, library = ROOT / "utils/installed_extension.cpp", folder / "extension.so"
    subprocess.run(["c++", *flags, source, "-lKybosRuntime", "-o", library], check=True)
    probe = f"import ctypes, kybos; print(ctypes.CDLL({str(library)!r}).crossings())"
    crossed = run("python", "-c", probe, folder=folder)
    require(crossed == "2\n", f"{crossed.strip()} of 2 exceptions crossed")


def old_python(prefix: Path, in_root: bool, folder: Path) -> Command:
    """The environment's Python, with the glibc and the libstdc++ of a conda prefix."""
    (system,) = prefix.glob("*-conda-linux-gnu/sysroot")
    python, libstdcxx = folder / "venv/bin/python", prefix / "lib/libstdc++.so.6"
    if in_root:
        return [
            *("/usr/bin/bwrap", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
            *("--ro-bind", system / "lib64", "/lib64", "--ro-bind", prefix, prefix),
            *("--ro-bind", sys.base_prefix, sys.base_prefix, "--bind", folder, folder),
            *("--setenv", "LD_PRELOAD", libstdcxx, python),
        ]
    # This needs no privilege, but a program that Python starts has the new glibc.
    return [
        *("/usr/bin/env", f"LD_PRELOAD={libstdcxx}"),
        *(system / "lib64/ld-linux-x86-64.so.2", "--inhibit-cache"),
        *("--library-path", f"{system}/lib64:{prefix}/lib", python),
    ]


def check_old_system(prefix: Path, in_root: bool, folder: Path, expected: str) -> None:
    python = old_python(prefix, in_root, folder)
    loaded = {path.name for path in libraries_of_import(python, folder)}
    for name in ("libc-2.28.so", "libstdc++.so.6.0.25"):
        require(name in loaded, f"{name} is not among {loaded}")
    (folder / "cache").rename(folder / "earlier-cache")
    printed = run_page("docs/tutorial.md", None, python, folder)
    require(printed == expected, f"with glibc 2.28, the tutorial prints\n{printed}")
    print("The tutorial prints the same with glibc 2.28 and GCC 8's libstdc++")


def install(source: str, folder: Path) -> None:
    venv.create(folder / "venv", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
    subprocess.run(
        [*pip, "--python", f"{folder}/venv", "install", "--no-compile", source],
        env={k: v for k, v in os.environ.items() if k != "PYTHONPATH"},
        check=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("source")
    add("--old-system", type=Path, help="a conda prefix with glibc 2.28, to run on too")
    add("--root", action="store_true", help="with nothing else in the file system")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        install(options.source, folder)
        for page in ("README.md", "docs/python.md"):
            print(f"{page}: {run_page(page, 1, ['python'], folder)}", end="")
        tutorial = run_page("docs/tutorial.md", None, ["python"], folder)
        check_libraries(folder)
        check_contents(folder)
        check_extension(folder)
        if options.old_system:
            check_old_system(options.old_system, options.root, folder, tutorial)
    print(f"{options.source} works")


if __name__ == "__main__":
    main()
