"""The report, in Markdown that fits into one issue of a bug tracker."""

import dataclasses
import os
import re
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

from gpu_kit.steps import Step

CHARACTERS = 60_000
FINE = "passed", "skipped"
UNJUDGED = "not run", "out of time", "interrupted"


def clipped(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return f"{text[: length // 3]}\n[...]\n{text[len(text) - 2 * length // 3 :]}"


def quoted(step: Step, length: int) -> str:
    text = clipped(step.output.strip(), length)
    fence = "```" + max(re.findall("`*", text), key=len)
    title = f"{step.section}, {step.name}: {step.outcome} in {step.seconds:.0f} s"
    return f"### {title}\n" + (f"\n{fence}\n{text}\n{fence}\n" if text else "")


@dataclasses.dataclass
class Report:
    path: Path
    private: dict[str, str]
    """Paths that would name the user, and what stands for each."""
    steps: list[Step] = dataclasses.field(default_factory=list)

    @property
    def faults(self) -> list[Step]:
        return [x for x in self.steps if x.outcome not in FINE + UNJUDGED]

    @property
    def unfinished(self) -> list[Step]:
        return [x for x in self.steps if x.outcome in UNJUDGED]

    def summary(self) -> str:
        sections: dict[str, Counter[str]] = defaultdict(Counter)
        for step in self.steps:
            sections[step.section][step.outcome] += 1
        lines = ["| Part | Steps |", "|---|---|"]
        for section, counts in sections.items():
            outcomes = ", ".join(f"{n} {outcome}" for outcome, n in counts.items())
            lines.append(f"| {section} | {outcomes} |")
        return "\n".join(lines)

    def text(self) -> str:
        parts = [f"# Kybos's GPU kit\n\n{self.summary()}\n"]
        faults = self.faults
        for step in self.steps:
            if step.is_shown and step.outcome != "not run" and step not in faults:
                parts.append(quoted(step, 3000))
        if self.unfinished:
            parts.append("## Not finished\n")
        for section, steps in groupby(self.unfinished, lambda x: x.section):
            parts.append(f"{section}: {', '.join(x.name for x in steps)}\n")
        if faults:
            room = (CHARACTERS - sum(map(len, parts))) // len(faults)
            parts.append("## Faults\n")
            parts += [quoted(x, min(max(room - 120, 0), 8000)) for x in faults]
        text = "\n".join(parts)
        for path, stand_in in self.private.items():
            text = text.replace(path, stand_in)
        return text

    def save(self) -> None:
        """A crash of the whole machine leaves the last report whole."""
        draft = self.path.with_name(self.path.name + ".tmp")
        with draft.open("w", encoding="utf-8") as file:
            file.write(self.text())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)
