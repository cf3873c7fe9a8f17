"""Running programs one after another, without making Blender wait."""

import re
import subprocess
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path

PROGRESS = re.compile(r"progress ([\d.]+) (.*)")
WARNING = "luxel: warning: "
PATIENCE_SECONDS = 10  # For a cancelled program to save its checkpoint.


class Failure(Exception):
    """Its text is for the user."""


@dataclass
class Step:
    label: str
    command: list[str | Path]
    until: float  # The share of the job that is done after it.


@dataclass
class Status:
    label: str = ""
    fraction: float = 0
    warnings: list[str] = field(default_factory=list)


Steps = Generator[Step, None, None]


class Job:
    """The programs' output goes to a log, from which it reads their progress and warnings."""

    def __init__(self, steps: Steps, status: Status, log: Path) -> None:
        self.steps, self.status, self.log = steps, status, log
        self.process: subprocess.Popen[bytes] | None = None
        self.span = (0.0, 0.0)
        self.read_bytes = 0
        self.last_error = ""
        self.cancelled_at: float | None = None
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_bytes(b"")

    def read_log(self) -> None:
        with self.log.open("rb") as file:
            file.seek(self.read_bytes)
            text = file.read()
        text = text[: text.rfind(b"\n") + 1]
        self.read_bytes += len(text)
        for line in text.decode(errors="replace").splitlines():
            if progress := PROGRESS.fullmatch(line):
                start, end = self.span
                self.status.fraction = max(self.status.fraction, start + (end - start) * float(progress[1]))
                self.status.label = progress[2].capitalize()
            elif line.startswith(WARNING):
                self.status.warnings.append(line.removeprefix(WARNING))
            elif line.startswith("luxel: "):
                self.last_error = line.removeprefix("luxel: ")

    def start(self, step: Step) -> None:
        self.span = (self.span[1], step.until)
        self.status.label, self.status.fraction = step.label, self.span[0]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                step.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def advance(self) -> bool:
        """Returns whether it is still running. It raises Failure or OSError if it has failed."""
        if self.process:
            code = self.process.poll()
            self.read_log()
            if code is None:
                if self.cancelled_at and time.monotonic() > self.cancelled_at + PATIENCE_SECONDS:
                    self.process.kill()
                return True
            if code and not self.cancelled_at:
                raise Failure(self.last_error or f"{self.status.label} failed; see {self.log}")
        step = None if self.cancelled_at else next(self.steps, None)
        if step:
            self.start(step)
        return step is not None

    def cancel(self) -> None:
        self.cancelled_at = self.cancelled_at or time.monotonic()
        if self.process:
            self.process.terminate()

    def close(self) -> None:
        if self.process and self.process.poll() is None:
            self.process.kill()
            self.process.wait()
        self.steps.close()
