#!/usr/bin/env python3
"""Measures Luxel on a scene beside its peers, in one run, and prints the ratios.

Bakes have 3 bounces. A scene with no light of its own gets a sun and a sky. A row is left out, with the reason, where
the machine lacks what it needs: a GPU, `blender`, Open Image Denoise or the yardsticks.
"""

import argparse
import json
import math
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

SAMPLES = 256
DAYLIGHT = ["--sky", "0.6,0.8,1", "--sun", "0.2,1,0.25,10"]  # As in scene.h.
NUMBER = r"([\d.]+)"


class Skipped(Exception):
    """The machine lacks what a row needs."""


@dataclass(frozen=True)
class Seconds:
    wall: float
    cpu: float

    def __add__(self, other: "Seconds") -> "Seconds":
        return Seconds(self.wall + other.wall, self.cpu + other.cpu)

    def __str__(self) -> str:
        return f"{self.wall:.1f} s ({self.cpu:.1f} CPU s)"

    def times_faster_than(self, peer: "Seconds") -> str:
        return f"{peer.wall / self.wall:.1f} x faster ({peer.cpu / self.cpu:.1f} x by CPU time)"


@dataclass(frozen=True)
class Bake:
    seconds: Seconds
    report: dict[str, Any]

    def __str__(self) -> str:
        stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in self.report["seconds"].items())
        return f"{self.seconds}, {self.report['peak_memory_bytes'] >> 20} MiB resident; {stages}"

    @property
    def paths(self) -> int:
        return int(self.report["bake"]["paths"])

    @property
    def texels(self) -> int:
        return int(self.report["bake"]["texels"])

    @property
    def trace(self) -> float:
        return float(self.report["seconds"]["trace"])


def run(*words: object, cwd: Path | None = None) -> tuple[str, Seconds]:
    def cpu() -> float:
        use = resource.getrusage(resource.RUSAGE_CHILDREN)
        return use.ru_utime + use.ru_stime

    start = Seconds(time.monotonic(), cpu())
    done = subprocess.run([str(word) for word in words], cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{words[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout, Seconds(time.monotonic() - start.wall, cpu() - start.cpu)


def figure(pattern: str, text: str) -> float | None:
    found = re.search(pattern, text)
    return float(found[1]) if found else None


def samples_for(goal: float, errors: dict[int, float]) -> int:
    """The samples that reach an error, between the two measured counts round it, on logarithmic axes."""
    enough = min((samples for samples, error in errors.items() if error <= goal), default=None)
    if enough is None:
        raise Skipped(f"{max(errors)} samples do not reach {goal} %")
    if enough // 2 not in errors or not errors[enough]:
        return enough
    before = errors[enough // 2]
    return math.ceil(enough / 2 * 2 ** (math.log(before / goal) / math.log(before / errors[enough])))


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.folder = args, folder
        self.scene: Path = args.scene.resolve()
        self.baked, self.report = folder / "baked.glb", folder / "report.json"
        info = self.luxel("info", self.scene).report
        self.light = DAYLIGHT if any("Nothing in the scene shines" in note for note in info["notes"]) else []

    def luxel(self, *words: object) -> Bake:
        _, seconds = run(self.args.build / "luxel", *words, "--quiet", "--report", self.report)
        return Bake(seconds, json.loads(self.report.read_text()))

    def bake(self, device: str, *flags: object, samples: int = SAMPLES, density: float | None = None) -> Bake:
        density = density or (self.args.gpu_density if device == "gpu" else self.args.density)
        size = ["--texels-per-meter", density, "--samples", samples, "--bounces", 3]
        return self.luxel("bake", self.scene, "-o", self.baked, "--device", device, *self.light, *size, *flags)

    def program(self, name: str, *words: object) -> str:
        return run(self.args.build / "bench" / f"bench_{name}", *words)[0]

    @cached_property
    def devices(self) -> list[str]:
        """Its bake also warms a GPU driver's cache of kernels."""
        return ["gpu", "cpu"] if self.bake("auto", samples=1, density=1).report["device"]["kind"] == "gpu" else ["cpu"]

    @cached_property
    def cpu_bake(self) -> Bake:
        return self.bake("cpu")

    @cached_property
    def cycles(self) -> dict[str, Any]:
        blender = shutil.which("blender")
        if not blender:
            raise Skipped("there is no blender")
        self.bake("cpu", samples=1)
        # Blender takes its Python library from the first python3 on the PATH.
        path = f"PATH={Path(blender).parent}:{os.environ['PATH']}"
        script = ["--python-exit-code", 1, "--python", Path(__file__).with_name("cycles.py")]
        run("env", path, blender, "--background", "--factory-startup", *script, "--", self.baked, self.folder)
        return dict(json.loads((self.folder / "cycles.json").read_text()))

    def eye(self) -> list[str]:
        if not self.args.eye:
            raise Skipped("it needs --eye")
        return list(self.args.eye.split(","))

    def yardstick(self, device: str, threads: int = 0) -> str:
        tools: Path | None = self.args.yardsticks and self.args.yardsticks.resolve()
        if not tools:
            return ""
        soup = tools / self.scene.with_suffix(".soup").name
        if (tools / "rays/build").exists():
            soup = self.folder / soup.name
            run(tools / "rays/build", self.folder)
            run(tools / "rays/soup", self.scene, soup)
            tools = self.folder
        words = ["./vulkan", soup, *self.eye(), 20] if device == "gpu" else ["./embree", soup, *self.eye()]
        return run("env", *([f"OMP_NUM_THREADS={threads}"] if threads else []), *words, cwd=tools)[0]

    def rays(self) -> None:
        for device in self.devices:
            ours, theirs = self.program("rays", self.scene, device, *self.eye()), self.yardstick(device)
            if device == "gpu":
                unit, rate = "second", figure(rf"nearest hit +{NUMBER}", ours)
                peer, peer_rate = "the driver", figure(rf"driver +diffuse.* {NUMBER} Mrays/s", theirs)
            else:
                unit, rate = "CPU second", figure(rf"nearest hit.* {NUMBER} M a CPU second", ours)
                peer, peer_rate = "Embree alone", figure(rf"{NUMBER} Mrays per cpu-second", theirs)
            beside = f"; {peer} {peer_rate} M: {rate / peer_rate:.2f} x" if rate and peer_rate else ""
            print(f"Bare rays, {device}: {rate} M a {unit}{beside}")

    def paths(self) -> None:
        for device in self.devices:
            bake = self.bake(device) if device == "gpu" else self.cpu_bake
            counts = bake.report["bake"]
            print(f"{bake.report['device']['name']}: {bake.texels} texels, {SAMPLES} samples")
            paths, rays = (counts[what] / bake.trace / 1e6 for what in ("paths", "rays"))
            print(f"  Trace: {paths:.2f} M paths/s, {rays:.1f} M rays/s")
            print(f"  Whole command: {bake}")
        ours, peer, peer_paths = self.cpu_bake, Seconds(*self.cycles["seconds"]), self.cycles["paths"]
        print(f"Cycles {self.cycles['version']}: {peer_paths // SAMPLES} texels in {peer}")
        for clock in ("wall", "cpu"):
            rate, peer_rate = ours.paths / getattr(ours.seconds, clock) / 1e6, peer_paths / getattr(peer, clock) / 1e6
            print(f"  M paths a {clock} second: Luxel {rate:.2f}, Cycles {peer_rate:.2f}: {rate / peer_rate:.1f} x")

    def error(self) -> None:
        peer = Seconds(*self.cycles["seconds"])
        table = self.program("error", self.scene, "cpu", self.args.density, 4 * SAMPLES, self.folder)
        print(table, end="")
        for kind, denoiser in (("raw", "off"), ("denoised", "builtin")):
            goal = figure(rf"peer.* {kind} +{NUMBER}", table)
            if goal is None:
                raise Skipped("there is no Open Image Denoise, to denoise Cycles' bake")
            if kind == "denoised":
                peer += Seconds(*map(float, re.findall(rf"took {NUMBER} s, {NUMBER} CPU s", table)[0]))
            rungs = re.findall(rf"(\d+) samples.* {kind} +{NUMBER}", table)
            samples = samples_for(goal, {int(count): float(error) for count, error in rungs})
            ours = self.bake("cpu", "--denoise", denoiser, samples=samples).seconds
            print(f"Time to Cycles' {kind} error: {samples} samples in {ours} against {peer}")
            print(f"  {ours.times_faster_than(peer)}")

    def cores(self) -> None:
        samples = self.args.cores_samples
        every = self.bake("cpu", samples=samples)
        one = self.bake("cpu", "--threads", 1, samples=samples)
        trace, whole = one.trace / every.trace, one.seconds.wall / every.seconds.wall
        threads = every.report["device"]["threads"]
        print(f"{threads} threads against 1, {samples} samples: trace {trace:.1f} x, in all {whole:.1f} x")
        print(f"  {threads}: {every}\n  1: {one}")
        if self.args.yardsticks and self.args.eye:
            many, single = (figure(rf"{NUMBER} Mrays/s wall", self.yardstick("cpu", count)) for count in (threads, 1))
            if many and single:
                print(f"  Embree alone: {many / single:.1f} x")

    def frame(self) -> None:
        view = [*self.eye(), *self.args.target.split(",")]
        self.bake(self.devices[0], samples=8)
        for device in self.devices:
            median = figure(rf"coverage 1: median {NUMBER}", self.program("frames", self.baked, device, *view))
            print(f"A frame of the bake, {device}, {'1920 x 1080' if device == 'gpu' else '1280 x 720'}: {median} ms")

    def growth(self) -> None:
        device = self.devices[0]
        samples, density = (32, self.args.gpu_density) if device == "gpu" else (2, self.args.density)
        small, large = (
            self.bake(device, "--memory-budget", "128M", samples=samples, density=density * factor)
            for factor in (1, 3.27)
        )
        print(f"Within 128 MiB, {device}, {samples} samples:")
        for bake in (small, large):
            print(f"  {bake.texels} texels, {bake.report['bake']['peak_held_bytes'] >> 20} MiB working: {bake}")
        more, longer = large.texels / small.texels, large.seconds.wall / small.seconds.wall
        print(f"  {more:.1f} x the texels, {longer:.1f} x the time")


ROWS: dict[str, Callable[[Bench], None]] = {
    row.__name__: row for row in (Bench.rays, Bench.paths, Bench.error, Bench.cores, Bench.frame, Bench.growth)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--build", type=Path, default=Path("build"), help="has luxel and bench/ (build)")
    parser.add_argument("--density", type=float, default=4, help="texels a metre on the CPU (4)")
    parser.add_argument("--gpu-density", type=float, default=16, help="and on a GPU (16)")
    parser.add_argument("--cores-samples", type=int, default=SAMPLES, help="for all cores against one (256)")
    parser.add_argument("--eye", help="where rays and the frame start, as --eye=X,Y,Z")
    parser.add_argument("--target", default="0,0,0", help="what the frame looks at (0,0,0)")
    parser.add_argument(
        "--yardsticks", type=Path, help="has rays/build and rays/soup; or what they make: embree, vulkan and SCENE.soup"
    )
    args = parser.parse_args()
    if not (args.build / "luxel").is_file():
        parser.error(f"{args.build} has no luxel: give --build")
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as folder:
        bench = Bench(args, Path(folder))
        for row in args.rows:
            try:
                ROWS[row](bench)
            except Skipped as reason:
                print(f"Left out of `{row}`: {reason}")
            sys.stdout.flush()


if __name__ == "__main__":
    main()
