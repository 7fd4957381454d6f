"""No layer uses a higher one, as docs/rationale.md says.

The includes show what a file may see, and the objects' symbols what it calls.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Lowest first. Each has its folder under lib/, and these public headers.
LAYERS = {
    "Runtime/Support": "Exceptions Sha256",
    "Runtime/System": "Files",
    "Process": "",
    "Runtime/Threads": "",
    "Runtime/Contract": """Artifact Backend Cache DeviceAbi Distribution
        DistributionRules Error Feistel Formatting JournalAbi
        HostAbi KernelAbi MatmulKernels Philox Probe Replicates Scalar Selector
        NativeWidths Sfc64 Signature Source""",
    "Runtime/Reductions": "ExactSum",
    "Runtime/Generators": "DistributedSampler Generator Permutation",
    "Runtime/Devices": "Device Driver",
    "Runtime/Queues": "Interruptible Queue Scope",
    "Runtime/Arrays": "Array Loan",
    "Runtime/Collectors": "Bank Tally",
    "Runtime/Launches": "Engines Kernel Narrowing Offloader",
    "Runtime/Products": "Cholesky Matmul",
    "Runtime/Drivers": "CudaArrays Native",
    "Runtime/Random": "Fill SmallFills Weights",
    "Runtime/Ranks": "Executor World",
    "Runtime/Samples": "Chunk Gradient Sample",
    "Runtime/Host": "HostProgram",
}
RANK = {layer: rank for rank, layer in enumerate(LAYERS)}
HEADERS = {name: layer for layer, names in LAYERS.items() for name in names.split()}
COMPILER = ("Dialect", "Library", "Transforms", "Import", "Target", "Compiler")
# Released programs may count on these includes. No symbol is used through them.
KEPT_INCLUDES = {
    ("include/kybos/Compiler/Compiler.h", "kybos/Runtime/Kernel.h"),
    ("include/kybos/Runtime/DeviceAbi.h", "kybos/Runtime/ExactSum.h"),
    ("include/kybos/Runtime/Probe.h", "kybos/Runtime/Kernel.h"),
}
# What belongs in one place only, and that place.
CONFINED = {
    r"\b(sched_getaffinity|prctl|dladdr|dl_iterate_phdr|on_exit|memfd_create|eventfd"
    r"|epoll_\w+|pidfd_\w+|getrandom|syscall|gettid)\(|_SC_(PHYS|LEVEL)"
    r'|"/(proc|sys)/|<(linux/\w+|link|sched)\.h>': (
        "lib/Runtime/System/Linux.cpp",
        "python/kybos/_workers/linux.py",
    ),
    r"\b(pthread_atfork|atexit|fesetenv|install_bad_alloc_error_handler"
    r"|set_new_handler)\(": ("lib/Process/", "include/kybos/Process/"),
}


def layer_of(path):
    """None for a file outside the runtime, which may use all of it."""
    parts = Path(path).parts
    if parts[:3] == ("include", "kybos", "Runtime"):
        return HEADERS[Path(path).stem]
    if parts[:3] == ("include", "kybos", "System"):
        return "Runtime/System"
    if parts[:2] == ("lib", "Runtime"):
        return "/".join(parts[1:3])
    # The JIT's part of that folder goes into the JIT's library.
    if "Process" in parts[1:3] and Path(path).stem != "InstallJit":
        return "Process"
    return None


def highest_allowed(path):
    if set(Path(path).parts[1:3]) & set(COMPILER) and not layer_of(path):
        return RANK["Runtime/Contract"]
    return RANK[layer_of(path)] if layer_of(path) else len(RANK)


def reaches_up(user, used):
    return layer_of(used) is not None and RANK[layer_of(used)] > highest_allowed(user)


@pytest.fixture(scope="module")
def sources():
    return {
        str(path.relative_to(ROOT)): path.read_text()
        for folder in ("include", "lib", "python", "tools")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".h", ".cpp", ".py")
    }


@pytest.fixture(scope="module")
def commands():
    listed = json.loads((ROOT / "build/compile_commands.json").read_text())
    return {
        str(Path(entry["file"]).relative_to(ROOT)): entry["command"]
        for entry in listed
        if Path(entry["file"]).is_relative_to(ROOT)
    }


def find_bad_includes(sources):
    for path, text in sources.items():
        for name in re.findall(r'#include ["<](.+)[">]', text):
            if name == "kybos/Runtime.h":
                is_bad = highest_allowed(path) < len(RANK)
            else:
                used = [f"include/{name}", f"lib/Runtime/{name}"]
                is_bad = any(reaches_up(path, u) for u in used if u in sources)
            if is_bad and (path, name) not in KEPT_INCLUDES:
                yield path, name


def test_no_file_includes_a_higher_layer(sources):
    assert list(find_bad_includes(sources)) == []


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("lib/Runtime/Queues/Queue.cpp", "Arrays/Buffer.h"),
        ("lib/Runtime/Devices/Device.cpp", "kybos/Runtime/Queue.h"),
        ("include/kybos/Runtime/Artifact.h", "kybos/Runtime/Array.h"),
        ("lib/Dialect/Dialect.cpp", "kybos/Runtime/Device.h"),
        ("lib/Target/Host/LowerHost.cpp", "kybos/Runtime.h"),
    ],
)
def test_such_an_include_is_found(sources, path, name):
    spoiled = sources | {path: f'#include "{name}"'}
    assert (path, name) in find_bad_includes(spoiled)


def test_no_object_calls_a_higher_layer(commands):
    objects = {
        re.search(r" -o (\S+)", command)[1]: path
        for path, command in commands.items()
        if path.startswith("lib/")
    }
    listing = subprocess.check_output(
        ["nm", "--portability", "--print-file-name", "--extern-only", *objects],
        cwd=ROOT / "build",
        text=True,
    )
    symbols = re.findall(r"^(\S+): (\S+) (\w)", listing, re.M)
    homes = {name: objects[file] for file, name, kind in symbols if kind in "TDBR"}
    uses = {
        (objects[file], homes[name])
        for file, name, kind in symbols
        if kind == "U" and name in homes
    }
    assert ("lib/Runtime/Queues/Queue.cpp", "lib/Runtime/Devices/Device.cpp") in uses
    assert [use for use in sorted(uses) if reaches_up(*use)] == []


def test_only_the_runtime_sees_its_private_headers(commands):
    assert [
        path
        for path, command in commands.items()
        if str(ROOT / "lib/Runtime") in command
        and not path.startswith(("lib/Runtime/", "lib/Process/", "test/", "build/"))
    ] == []


@pytest.mark.parametrize(
    ("pattern", "places"), CONFINED.items(), ids=["linux", "process"]
)
def test_calls_of_one_kind_stay_in_one_place(sources, pattern, places):
    users = [path for path, text in sources.items() if re.search(pattern, text)]
    assert users
    assert [path for path in users if not path.startswith(places)] == []


def test_the_manual_lists_the_layers_in_order():
    page = (ROOT / "docs/rationale.md").read_text()
    section = page.split("## The runtime's layers")[1].split("\n## ")[0]
    assert re.findall(r"^\| `([\w/]+)`", section, re.M) == list(LAYERS)
