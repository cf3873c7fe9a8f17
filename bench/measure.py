"""Runs Luxel and its benchmark programs, and times them, for the scripts beside this one."""

import json
import math
import os
import platform
import re
import resource
import subprocess
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

SKY, SUN = (0.6, 0.8, 1), (0.2, 1, 0.25, 10)  # As in app.h, for a scene with no light of its own.
NUMBER = r"([\d.]+)"


class Skipped(Exception):
    """The machine lacks what a row needs."""


class Failed(SystemExit):
    """A program has failed. Unless this is caught, it ends the script with that program's last words."""


@dataclass(frozen=True)
class Seconds:
    wall: float
    cpu: float

    def __add__(self, other: "Seconds") -> "Seconds":
        return Seconds(self.wall + other.wall, self.cpu + other.cpu)

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} CPU s)"


def run(*words: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> tuple[str, Seconds]:
    def cpu() -> float:
        use = resource.getrusage(resource.RUSAGE_CHILDREN)
        return use.ru_utime + use.ru_stime

    start, command = Seconds(time.monotonic(), cpu()), [str(word) for word in words]
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Failed(f"{words[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout, Seconds(time.monotonic() - start.wall, cpu() - start.cpu)


def figure(pattern: str, text: str) -> float:
    if found := re.search(pattern, text):
        return float(found[1])
    raise Failed(f"There is no `{pattern}` in:\n{text}")


def noise_for(goal: float, kind: str, table: str) -> float:
    """The `--noise` that reaches an error, between the two levels round it in a table, on logarithmic axes."""
    levels = [(float(a), float(b)) for a, b in re.findall(rf"noise +{NUMBER} %.* {kind} +{NUMBER}", table)]
    enough = max((level for level in levels if level[1] <= goal), default=None)
    if not enough:
        raise Failed(f"No noise level reaches a {kind} error of {goal} %:\n{table}")
    above = min((level for level in levels if level[0] > enough[0]), default=None)
    if not above or not enough[1]:
        return enough[0]
    share = math.log(goal / enough[1]) / math.log(above[1] / enough[1])
    return round(enough[0] * math.pow(above[0] / enough[0], share), 2)


def processor_name() -> str:
    about = Path("/proc/cpuinfo")
    found = about.exists() and re.search(r"model name\s*: (.*)", about.read_text())
    return found[1] if found else platform.machine()


@dataclass(frozen=True)
class Run:
    """Of the command."""

    seconds: Seconds
    report: dict[str, Any]

    def __str__(self) -> str:
        stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in self.report["seconds"].items())
        return f"{self.seconds}, {self.report['peak_memory_bytes'] >> 20} MiB resident; {stages}"

    def count(self, what: str) -> int:
        return int(self.report["bake"][what])

    def stage(self, name: str) -> float:
        return float(self.report["seconds"][name])


@dataclass(frozen=True)
class Luxel:
    """A build. Its benchmark programs are beside the command, or in `bench` there."""

    command: Path
    folder: Path  # For what it writes.
    has_programs: bool = True  # Or else those beside it are another build's.

    @property
    def baked(self) -> Path:
        return self.folder / "baked.glb"

    def run(self, *words: object, env: dict[str, str] | None = None) -> Run:
        report = self.folder / "report.json"
        _, seconds = run(self.command, *words, "--quiet", "--report", report, env=env)
        return Run(seconds, json.loads(report.read_text()))

    def bake(self, scene: "Scene", device: str, *flags: object, env: dict[str, str] | None = None) -> Run:
        return self.run("bake", scene.path, "-o", self.baked, "--device", device, *scene.light_flags, *flags, env=env)

    def program(self, name: str, *words: object) -> str:
        for folder in (self.command.parent / "bench", self.command.parent):
            if self.has_programs and (program := folder / f"bench_{name}").is_file():
                return run(program, *words)[0]
        raise Skipped(f"{self.command} has no bench_{name}")

    @cached_property
    def gpu(self) -> str | None:
        """The name of a hardware GPU."""
        found = re.search(r"(?m)^\d+ +(.*) \([^()]*\), the default$", run(self.command, "gpus")[0])
        return found[1] if found else None


@dataclass(frozen=True)
class Scene:
    path: Path
    shines: bool  # It has light of its own.

    @staticmethod
    def open(luxel: Luxel, path: Path) -> "Scene":
        notes = luxel.run("info", path).report["notes"]
        return Scene(path.resolve(), not any("Nothing in the scene shines" in note for note in notes))

    @property
    def light_flags(self) -> list[str]:
        return [] if self.shines else ["--sky", ",".join(map(str, SKY)), "--sun", ",".join(map(str, SUN))]
