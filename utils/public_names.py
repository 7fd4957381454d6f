"""Prints the names that users' programs can depend on, one a line."""

import ast
import inspect
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import kybos

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "include"


def parameters(function: Any) -> Iterator[str]:
    """As `place:name`, with a star for whichever a caller cannot use."""
    for text, *_ in getattr(function, "__nb_signature__", ()):
        (definition,) = ast.parse(re.sub(r"\\=?\d+", "0", text) + ": ...").body
        if not isinstance(definition, ast.FunctionDef):
            return
        arguments = definition.args
        places = [
            *("*" for _ in arguments.posonlyargs),
            *(a.arg for a in arguments.args),
        ]
        yield from (f"{place}:{name}" for place, name in enumerate(places))
        yield from (f"*:{argument.arg}" for argument in arguments.kwonlyargs)
    if inspect.isfunction(function):
        for place, one in enumerate(inspect.signature(function).parameters.values()):
            is_named = one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)
            where = "*" if one.kind == one.KEYWORD_ONLY else place
            yield f"{where}:{one.name if is_named else '*'}"
            if one.kind == one.POSITIONAL_OR_KEYWORD:
                yield f"*:{one.name}"


def python_names() -> Iterator[str]:
    for name in kybos.__all__:
        members = {name: getattr(kybos, name)}
        if inspect.isclass(members[name]):
            for base in members[name].__mro__:
                for member, value in vars(base).items():
                    is_public = member == "__init__" or not member.startswith("_")
                    if is_public and base.__module__.startswith("kybos"):
                        # A descriptor may stand for the method that it gives.
                        given = getattr(base, member, value)
                        found = given if callable(given) else value
                        members.setdefault(f"{name}.{member}", found)
        for path, value in members.items():
            yield path
            yield from (f"{path}({p})" for p in parameters(value) if p[-5:] != ":self")


def declared(node: dict[str, Any], scope: str) -> Iterator[str]:
    is_public = node.get("tagUsed") != "class"
    for child in node.get("inner", []):
        kind, name = child.get("kind"), child.get("name", "")
        if kind == "AccessSpecDecl":
            is_public = child["access"] == "public"
        elif is_public and name and kind != "NamespaceDecl":
            if not child.get("isImplicit") and not name.startswith("~"):
                yield f"{scope}::{name}"
            if kind in ("CXXRecordDecl", "EnumDecl"):
                yield from declared(child, f"{scope}::{name}")


def installed_headers() -> list[Path]:
    patterns = "Runtime.h", "Runtime/**/*.h", "Compiler/**/*.h", "Jit/**/*.h"
    found = (path for one in patterns for path in INCLUDE.glob(f"kybos/{one}"))
    return sorted(path.relative_to(INCLUDE) for path in found)


def cpp_names() -> Iterator[str]:
    dump = subprocess.check_output(
        [
            *(
                "clang++-22",
                "-std=c++20",
                "-fsyntax-only",
                f"-I{INCLUDE}",
                "-xc++",
                "-",
            ),
            *("-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=kybos"),
        ],
        input="".join(f'#include "{header}"\n' for header in installed_headers()),
        text=True,
    )
    for node in json.loads("[" + dump.replace("}\n{", "},{") + "]"):
        if node.get("name") == "kybos":
            yield from declared(node, "kybos")


def command_names() -> Iterator[str]:
    def help_of(tool: str, *words: str) -> str:
        command = [str(ROOT / "build/bin" / tool), *words, "--help"]
        return subprocess.check_output(command, text=True)

    for command in re.findall(r"^kybos (\w+)", help_of("kybos"), re.M):
        yield f"kybos {command}"
        for flag in re.findall(r"^  (-[\w-]+)", help_of("kybos", command), re.M):
            yield f"kybos {command} {flag}"
    for flag in re.findall(r"^ +(--kybos-[\w-]+)", help_of("kybos-opt"), re.M):
        yield f"kybos-opt {flag}"


def main() -> None:
    reference = (ROOT / "docs/reference.md").read_text()
    groups = {
        "python": python_names(),
        "header": installed_headers(),
        "c++": cpp_names(),
        "command": command_names(),
        "mlir": re.findall(r"^(?:###|\|) `(!?kybos\.[\w.]+)`", reference, re.M),
    }
    for group, names in groups.items():
        print(*sorted({f"{group} {name}" for name in names}), sep="\n")


if __name__ == "__main__":
    main()
