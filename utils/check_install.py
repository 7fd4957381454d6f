"""Installs a wheel, a checkout or a git URL into a new environment, and uses it."""

import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str | Path, folder: Path) -> str:
    """Runs a command with nothing but the environment's programs on the path."""
    environment = {
        "PATH": str(folder / "venv/bin"),
        "KYBOS_CACHE_DIR": str(folder / "cache"),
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


def check(folder: Path) -> None:
    pages = {"README.md": 1, "docs/python.md": 1, "docs/tutorial.md": None}
    for name, count in pages.items():
        page = ROOT / name
        blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
        example = "\n".join(blocks[:count])
        require("kybos" in example, f"{page.name} has no example in Python")
        (folder / "example.py").write_text(example)
        print(f"{page.name}: {run('python', 'example.py', folder=folder)}", end="")

    require("native:cpu:0" in run("kybos", "devices", folder=folder), "no CPU listed")
    lowered = run("kybos-opt", ROOT / "examples/asian_option.mlir", folder=folder)
    require("kybos.kernel" in lowered, "kybos-opt printed no kernel")
    require("Kybos" in run("kybos-lsp-server", "--version", folder=folder), "no server")

    probe = "import kybos; print(open('/proc/self/maps').read())"
    for line in run("python", "-c", probe, folder=folder).splitlines():
        require("libLLVM" not in line and "libMLIR" not in line, f"it loads {line}")
        require("libKybos" not in line or str(folder) in line, f"it loads {line}")
    (package,) = folder.glob("venv/lib/python*/site-packages/kybos")
    for name in ("py.typed", "_native.pyi", "lib/libKybosGdb.so"):
        require((package / name).is_file(), f"{name} is missing")
    for name in ("include/kybos/Dialect", "lib/libKybosMLIR.so"):
        require(not (package / name).exists(), f"{name} is in the package")


def main(source: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        venv.create(folder / "venv", with_pip=True)
        pip: list[str | Path] = [
            folder / "venv/bin/pip",
            "--disable-pip-version-check",
            "--quiet",
        ]
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        subprocess.run([*pip, "install", source], env=environment, check=True)
        check(folder)
    print(f"{source} works")


if __name__ == "__main__":
    main(sys.argv[1])
