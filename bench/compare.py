#!/usr/bin/env python3
"""Measures Luxel on one scene beside its peers, in one run, and prints the details that speed.py leaves out.

Bakes have 3 bounces. A scene with no light of its own gets a sun and a sky. A row is left out, with the reason, where
the machine lacks what it needs: a GPU, Blender, Open Image Denoise or the yardsticks.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import peers
from measure import NUMBER, Luxel, Run, Scene, Skipped, figure
from peers import BOUNCES, SAMPLES, Cycles


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.luxel = args, Luxel(args.build / "luxel", folder)
        self.scene = Scene.open(self.luxel, args.scene)

    def bake(self, device: str, *flags: object, samples: int = SAMPLES, density: float | None = None) -> Run:
        density = density or (self.args.gpu_density if device == "gpu" else self.args.density)
        size = ["--texels-per-meter", density, "--samples", samples, "--bounces", BOUNCES]
        return self.luxel.bake(self.scene, device, *size, *flags)

    @cached_property
    def devices(self) -> list[str]:
        """Its bake also warms a GPU driver's cache of kernels."""
        return ["gpu", "cpu"] if self.bake("auto", samples=1, density=1).report["device"]["kind"] == "gpu" else ["cpu"]

    @cached_property
    def cycles(self) -> Cycles:
        return Cycles(self.args, self.luxel, self.scene, self.args.density)

    def eye(self) -> list[str]:
        if not self.args.eye:
            raise Skipped("it needs --eye")
        return list(self.args.eye.split(","))

    def yardstick(self, pattern: str, device: str, threads: int = 0) -> float:
        tools, folder = self.args.yardsticks, self.luxel.folder
        return figure(pattern, peers.yardstick(tools, folder, self.scene, self.eye(), device, threads))

    def rays(self) -> None:
        for device in self.devices:
            if device == "gpu":
                unit, pattern = "second", rf"nearest hit +{NUMBER}"
                peer, peer_pattern = "the driver", rf"driver +diffuse.* {NUMBER} Mrays/s"
            else:
                unit, pattern = "CPU second", rf"nearest hit.* {NUMBER} M a CPU second"
                peer, peer_pattern = "Embree alone", rf"{NUMBER} Mrays per cpu-second"
            rate = figure(pattern, self.luxel.program("rays", self.scene.path, device, *self.eye()))
            print(f"Bare rays, {device}: {rate} M a {unit}")
            if self.args.yardsticks:
                peer_rate = self.yardstick(peer_pattern, device)
                print(f"  {peer}: {peer_rate} M, so {rate / peer_rate:.2f} x")

    def paths(self) -> None:
        for device in self.devices:
            bake = self.bake(device)
            print(f"{bake.report['device']['name']}: {bake.count('texels')} texels, {SAMPLES} samples")
            paths, rays = (bake.count(what) / bake.stage("trace") / 1e6 for what in ("paths", "rays"))
            print(f"  Trace: {paths:.2f} M paths/s, {rays:.1f} M rays/s")
            print(f"  Whole command: {bake}")
        cycles = self.cycles
        print(f"Cycles {cycles.version}: {cycles.paths // SAMPLES} texels in {cycles.seconds}")
        rate, peer_rate = bake.count("paths") / bake.seconds.cpu / 1e6, cycles.paths / cycles.seconds.cpu / 1e6
        print(f"  M paths a CPU second: Luxel {rate:.2f}, Cycles {peer_rate:.2f}: {rate / peer_rate:.1f} x")

    def error(self) -> None:
        errors = self.cycles.errors()
        print(errors, end="")
        for denoised in (False, True):
            match = self.cycles.match(errors, denoised)
            print(f"Time to Cycles' {'denoised' if denoised else 'raw'} error, at --noise {match.noise}:")
            print(f"  {match.ours} against {match.theirs}, so {match.ratio:.1f} x as fast by CPU time")

    def cores(self) -> None:
        samples = self.args.cores_samples
        every = self.bake("cpu", samples=samples)
        one = self.bake("cpu", "--threads", 1, samples=samples)
        trace, whole = one.stage("trace") / every.stage("trace"), one.seconds.wall / every.seconds.wall
        threads = every.report["device"]["threads"]
        print(f"{threads} threads against 1, {samples} samples: trace {trace:.1f} x, in all {whole:.1f} x")
        print(f"  {threads}: {every}\n  1: {one}")
        if self.args.yardsticks and self.args.eye:
            many, single = (self.yardstick(rf"{NUMBER} Mrays/s wall", "cpu", count) for count in (threads, 1))
            print(f"  Embree alone: {many / single:.1f} x")

    def frame(self) -> None:
        view = [*self.eye(), *self.args.target.split(",")]
        self.bake(self.devices[0], samples=8)
        for device in self.devices:
            times = self.luxel.program("frames", self.luxel.baked, device, *view)
            median = figure(rf"coverage 1: median {NUMBER}", times)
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
            print(f"  {bake.count('texels')} texels, {bake.count('peak_held_bytes') >> 20} MiB working: {bake}")
        more, longer = large.count("texels") / small.count("texels"), large.seconds.wall / small.seconds.wall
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
    peers.add_arguments(parser)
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
