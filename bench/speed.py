#!/usr/bin/env python3
"""Measures Luxel's headline figures over a folder of scenes, and prints them as a table, with the hardware.

A row is left out, with the reason, where the machine lacks what it needs: a GPU, Blender, Open Image Denoise or the
yardsticks. Progress goes to standard error.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import peers
from measure import NUMBER, Failed, Luxel, Run, Scene, Skipped, figure, noise_for, processor_name

# The manual's scenes: texels a metre beside Cycles, and a view. Another gets about as many texels, and needs --view.
DENSITIES = {"sponza": 4, "modern-hall": 8, "zdm2": 2}
SMALL_TEXELS = 200_000
SPONZA_VIEW = "-14,2,0.3,0,3,0"
FORMER_SAMPLES = 128  # A default bake must have no more error than so many paths for every texel give.
SHARDS = 8
SMALL_CARD_GIB = 8  # A frame takes more memory on a larger one.


@dataclass(frozen=True)
class Line:
    """Of the table."""

    name: str
    measure: Callable[[Luxel], str]
    has_baseline: bool = True


class Bench:
    def __init__(self, args: argparse.Namespace, luxel: Luxel) -> None:
        self.args, self.luxel = args, luxel
        self.view: list[str] = args.view.split(",")
        self.open = cache(lambda name: Scene.open(luxel, args.folder / f"{name}.glb"))
        self.names: list[str] = args.scenes or sorted(path.stem for path in args.folder.glob("*.glb"))

    def first_scene(self) -> Scene:
        return self.open("sponza" if "sponza" in self.names else self.names[0])

    def need_gpu(self) -> None:
        if not self.luxel.gpu:
            raise Skipped("there is no GPU")

    def warm_bake(self, luxel: Luxel, scene: Scene, *flags: object) -> Run:
        """After a small one, for which the driver compiles its kernels."""
        luxel.bake(scene, "gpu", "--max-texels", SMALL_TEXELS)
        return luxel.bake(scene, "gpu", *flags)

    # ---- Rows ----

    def cycles(self) -> Iterator[Line]:
        for name in self.args.scenes or [name for name in self.names if name in DENSITIES] or self.names:
            scene, density = self.open(name), DENSITIES.get(name, 0.0)
            if not density:
                fitted = self.luxel.bake(scene, "cpu", "--max-texels", SMALL_TEXELS, "--samples", 0, "--probes", "off")
                density = float(f"{fitted.report['bake']['texels_per_meter']:.2g}")
            cycles = peers.Cycles(self.args, self.luxel, scene, density)
            errors = cycles.errors()
            print(errors, end="", file=sys.stderr)
            for denoised in (False, True):
                match = cycles.match(errors, denoised)
                what = f"Time to Cycles {cycles.version}'s error, {'both' if denoised else 'neither'} denoised: {name}"
                times = f"{match.error} % in {match.ours.cpu:.1f} CPU s against {match.theirs.cpu:.1f}"
                yield measured(what, f"{match.ratio:.1f} times as fast: {times}, at `--noise {match.noise}`")

    def error(self) -> Iterator[Line]:
        device = "gpu" if self.luxel.gpu else "cpu"
        for name in self.names:
            settings = "default", f"samples={FORMER_SAMPLES}"
            table = self.luxel.program("quality", self.open(name).path, device, 0, "all", *settings)
            now, former = (figure(rf"{kind}.* denoised +{NUMBER}", table) for kind in ("noise", "samples"))
            yield measured(
                f"A default bake's error: {name}", f"{now} %, against {former} % at {FORMER_SAMPLES} samples"
            )

    def cpu_bake(self) -> Iterator[Line]:
        def measure(scene: Scene, luxel: Luxel) -> str:
            seconds = luxel.bake(scene, "cpu").seconds
            return f"{seconds.cpu / 60:.1f} CPU-minutes, in {seconds.wall:.0f} s"

        for name in self.names:
            yield Line(f"A default bake on the CPU: {name}", partial(measure, self.open(name)))

    def gpu_bake(self) -> Iterator[Line]:
        def measure(scene: Scene, luxel: Luxel) -> str:
            return with_stages(self.warm_bake(luxel, scene))

        self.need_gpu()
        for name in self.names:
            yield Line(f"A default bake on the GPU, warm: {name}", partial(measure, self.open(name)))

    def gpu_256(self) -> Iterator[Line]:
        def measure(luxel: Luxel) -> str:
            flags = "--texels-per-meter", 16, "--bounces", peers.BOUNCES
            if luxel is not self.luxel:
                return with_stages(self.warm_bake(luxel, scene, *flags, "--samples", peers.SAMPLES))
            settings = f"samples={peers.SAMPLES}", *(f"noise={noise}" for noise in (0.9, 0.7, 0.5))
            table = luxel.program("quality", scene.path, "gpu", 16, peers.BOUNCES, *settings)
            noise = noise_for(figure(rf"samples.* denoised +{NUMBER}", table), "denoised", table)
            return f"{with_stages(self.warm_bake(luxel, scene, *flags, '--noise', noise))}, at `--noise {noise}`"

        self.need_gpu()
        scene = self.first_scene()
        yield Line(f"GPU, 16 texels a metre, the error of {peers.SAMPLES} samples: {scene.path.stem}", measure)

    def compile(self) -> Iterator[Line]:
        def measure(words: list[object], luxel: Luxel) -> str:
            """A run with an empty driver cache, less the next."""
            with tempfile.TemporaryDirectory(dir=luxel.folder) as empty:
                env = dict.fromkeys(("__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR"), empty)
                cold, warm = (luxel.run(*words, "--device", "gpu", env=env).seconds.wall for _ in range(2))
            return f"{cold - warm:.1f} s"

        self.need_gpu()
        scene, folder = self.first_scene(), self.luxel.folder
        bake = ["bake", scene.path, "-o", self.luxel.baked, *scene.light_flags, "--max-texels", SMALL_TEXELS]
        view = ["--eye", ",".join(self.view[:3]), "--target", ",".join(self.view[3:])]
        frame = ["render", scene.path, "-o", folder / "frame.png", *scene.light_flags, *view]
        yield Line(f"Compiling kernels at a first bake: {scene.path.stem}", partial(measure, bake))
        yield Line(f"Compiling kernels at a first `luxel render`: {scene.path.stem}", partial(measure, frame))

    def rays(self) -> Iterator[Line]:
        def measure(luxel: Luxel) -> str:
            ours = luxel.program("rays", scene.path, "cpu", *self.view[:3])
            rate = figure(rf"nearest hit.* {NUMBER} M a CPU second", ours)
            return f"{rate / embree:.2f}: {rate} M rays a CPU second against {embree}"

        scene = self.first_scene()
        theirs = peers.yardstick(self.args.yardsticks, self.luxel.folder, scene, self.view[:3], "cpu")
        embree = figure(rf"{NUMBER} Mrays per cpu-second", theirs)
        yield Line(f"The CPU's ray query beside Embree alone: {scene.path.stem}", measure)

    def shards(self) -> Iterator[Line]:
        def measure(luxel: Luxel) -> str:
            """They run one after another, and their merge counts too."""
            whole, shards = luxel.bake(scene, device), [luxel.folder / f"{i + 1}.shard" for i in range(SHARDS)]
            words = "bake", scene.path, "--device", device, *scene.light_flags
            parts = [luxel.run(*words, "--shard", f"{shard.stem}/{SHARDS}", "-o", shard) for shard in shards]
            merge = luxel.run("merge", *shards, "-o", luxel.baked, "--device", device)
            for shard in shards:
                shard.unlink()
            rays = f"{sum(part.count('rays') for part in parts) / whole.count('rays'):.2f} times the rays"
            cpu = sum(part.seconds.cpu for part in [*parts, merge]) / whole.seconds.cpu
            return rays if device == "gpu" else f"{cpu:.2f} times the CPU time, and {rays}"

        scene, device = self.first_scene(), "gpu" if self.luxel.gpu and not self.args.cpu_shards else "cpu"
        yield Line(f"Work of {SHARDS} shards together, beside one bake: {scene.path.stem}", measure)

    def rebake(self) -> Iterator[Line]:
        def measure(luxel: Luxel) -> str:
            times = luxel.program("relight", scene.path, "gpu", *self.view)
            return f"{figure(rf'clean after {NUMBER}', times)} s"

        self.need_gpu()
        scene = self.first_scene()
        yield Line(f"A change of one lamp, rebaked on the GPU, to a first clean picture: {scene.path.stem}", measure)

    def lamps(self) -> Iterator[Line]:
        def measure(luxel: Luxel) -> str:
            times = luxel.program("lamps", "gpu")
            one, four = (figure(rf"coverage {samples}: median {NUMBER}", times) for samples in (1, 4))
            return f"{one} ms, or {four} ms with four coverage samples"

        self.need_gpu()
        yield Line("10,000 shadowed lamps, 1080p, default quality", measure)

    def memory(self) -> Iterator[Line]:
        def walk(path: Path, *card: int) -> str:
            told = self.luxel.program("motion", path, "gpu", *self.view, 1, *card)
            mebibytes, milliseconds = figure(rf"device memory: {NUMBER}", told), figure(rf"median {NUMBER} ms", told)
            return f"{mebibytes:.0f} MiB, in {milliseconds:.1f} ms"

        self.need_gpu()
        scene = self.first_scene()
        for state, path in (("with no bake", scene.path), ("baked", self.luxel.baked)):
            if path == self.luxel.baked:
                self.luxel.bake(scene, "gpu")
            result = f"{walk(path, SMALL_CARD_GIB)} as on a card of {SMALL_CARD_GIB} GiB; {walk(path)} on this one"
            yield measured(f"A 1080p frame's own device memory: {scene.path.stem}, {state}", result)


ROWS = ["cycles", "error", "cpu-bake", "gpu-bake", "gpu-256", "compile", "rays", "shards", "rebake", "lamps", "memory"]


def measured(name: str, result: str) -> Line:
    return Line(name, lambda _: result, has_baseline=False)


def with_stages(bake: Run) -> str:
    layout, trace, finish = map(bake.stage, ("layout", "trace", "finish"))
    return f"{bake.seconds.wall:.2f} s: layout {layout:.2f}, trace {trace:.2f}, filter {finish:.2f}"


def baseline_cell(line: Line, baseline: Luxel) -> str:
    try:
        return line.measure(baseline) if line.has_baseline else ""
    except Skipped:
        return ""
    except Failed as failure:
        print(failure, file=sys.stderr)
        return "It fails."


def print_table(bench: Bench, baseline: Luxel | None) -> bool:
    """Returns whether every program that it ran succeeded."""

    def print_cells(name: str, before: str, now: str) -> None:
        print("|", " | ".join([name, *([before] if baseline else []), now]), "|", flush=True)

    gpu = f"{bench.luxel.gpu}, and " if bench.luxel.gpu else ""
    print(f"{gpu}{len(os.sched_getaffinity(0))} cores of {processor_name()}\n")
    print_cells("Measure", "Baseline", "This build")
    print_cells("---", "---", "---")
    notes, succeeded = [], True
    for row in bench.args.rows:
        try:
            for line in getattr(bench, row.replace("-", "_"))():
                now = line.measure(bench.luxel)
                print_cells(line.name, baseline_cell(line, baseline) if baseline else "", now)
        except Skipped as reason:
            notes.append(f"Left out of `{row}`: {reason}")
        except Failed as failure:
            notes.append(f"In `{row}`, {failure}")
            succeeded = False
    print(*(f"\n{note}" for note in notes), sep="", end="\n" if notes else "")
    return succeeded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .glb scenes")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--scenes", nargs="+", metavar="NAME", help="rows of one scene take sponza, or else the first")
    parser.add_argument("--view", default=SPONZA_VIEW, help="the eye and the target in that one, as --view=X,Y,Z,X,Y,Z")
    parser.add_argument("--luxel", default="build/luxel", help="with its benchmarks beside it (build/luxel)")
    parser.add_argument("--baseline", metavar="LUXEL", help="an older command, to run on the same hardware")
    parser.add_argument("--cpu-shards", action="store_true", help="shard on the CPU, even beside a GPU")
    peers.add_arguments(parser)
    args = parser.parse_args()
    for name in args.scenes or ["*"]:
        if not any(args.folder.glob(f"{name}.glb")):
            parser.error(f"{args.folder} has no {name}.glb")
    if args.view.count(",") != 5:
        parser.error("--view takes six numbers")
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPDIR", "/var/tmp")) as folder:

        def build(command: str) -> Luxel:
            return Luxel(Path(shutil.which(command) or parser.error(f"there is no {command}")).resolve(), Path(folder))

        luxel, baseline = build(args.luxel), build(args.baseline) if args.baseline else None
        if baseline and baseline.command.parent == luxel.command.parent:
            baseline = replace(baseline, has_programs=False)
        sys.exit(not print_table(Bench(args, luxel), baseline))


if __name__ == "__main__":
    main()
