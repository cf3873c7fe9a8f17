#!/usr/bin/env python3
"""Compares a view of `luxel render --reference` with Cycles, or with --bake, a bake's frame with that reference.

Cycles' pictures are kept in --cache, and Blender is needed only to make one that is not there.
"""

import argparse
import hashlib
import json
import shlex
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import run
from meshopt import decompressed
from pictures import Picture, mean_picture, read_pfm, write_comparison

VIEW_FLAGS = "eye", "target", "sky", "sun"


@dataclass(frozen=True)
class Estimate:
    """A picture as two independent halves, whose difference shows its noise."""

    name: str
    first: Picture
    second: Picture

    @property
    def picture(self) -> Picture:
        return mean_picture(self.first, self.second)

    def noise(self, block: int) -> list[float]:
        """For each block and channel, a value that is distributed as the error of the halves' mean is."""
        return [
            (a - b) / 2 for a, b in zip(self.first.blocks(block).values, self.second.blocks(block).values, strict=True)
        ]


def cycles(args: argparse.Namespace, folder: Path) -> Estimate:
    glb = args.scene.read_bytes()
    view = json.dumps({name: getattr(args, name) for name in (*VIEW_FLAGS, "fov", "size")})
    stem = f"{args.scene.stem}-{hashlib.sha256(glb + view.encode()).hexdigest()[:12]}-{args.cycles_samples}"
    halves = [args.cache / f"{stem}-{half}.pfm" for half in (0, 1)]
    version = args.cache / f"{stem}.txt"  # Written last, so it also tells that the halves are whole.
    if not version.is_file():
        blender = shutil.which(args.blender) or sys.exit(f"There is no {halves[0]}, and no {args.blender} to make it")
        scene = folder / "scene.glb"
        scene.write_bytes(decompressed(glb))
        script = "--python-exit-code", 1, "--python", Path(__file__).with_name("cycles_frame.py")
        _, seconds = run(blender, "--background", *script, "--", scene, view, args.cycles_samples // 2, *halves)
        print(f"Cycles took {seconds}")
        version.write_text(run(blender, "--version")[0].splitlines()[0])
    return Estimate(f"Cycles ({version.read_text()})", *map(read_pfm, halves))


def luxel(args: argparse.Namespace, *words: object) -> None:
    run(args.luxel, *words, "--device", args.device, "--quiet")


def vector_flags(args: argparse.Namespace, *names: str) -> list[str]:
    given = {name: getattr(args, name) for name in names if getattr(args, name)}
    return [word for name, vector in given.items() for word in (f"--{name}", ",".join(map(str, vector)))]


def render(args: argparse.Namespace, folder: Path, name: str, scene: Path, samples_flag: str, *flags: str) -> Estimate:
    """A frame has no seed, but each pixel has its own. So the second half is drawn twice as large, and reduced."""
    view = [*vector_flags(args, *VIEW_FLAGS), *(["--fov", args.fov] if args.eye else [])]
    frame, halves = folder / "frame.pfm", []
    for zoom in (1, 2):
        size, samples = "x".join(str(zoom * side) for side in args.size), args.samples // (2 * zoom * zoom)
        luxel(args, "render", scene, "-o", frame, "--size", size, *view, samples_flag, samples, *flags)
        halves.append(read_pfm(frame).blocks(zoom))
    return Estimate(name, *halves)


def reference(args: argparse.Namespace, folder: Path) -> Estimate:
    bounces = ["--bounces", args.bounces] if args.bounces else []
    return render(args, folder, "--reference", args.scene, "--reference", *bounces)


def baked(args: argparse.Namespace, folder: Path) -> Estimate:
    scene = folder / "baked.glb"
    luxel(args, "bake", args.scene, "-o", scene, *vector_flags(args, "sky", "sun"), *shlex.split(args.bake))
    return render(args, folder, "the bake", scene, "--samples")


def report(tested: Estimate, truth: Estimate, block: int) -> None:
    values, true_values = tested.picture.blocks(block).values, truth.picture.blocks(block).values

    def relative(differences: list[float]) -> list[float]:
        return [100 * difference / true for difference, true in zip(differences, true_values, strict=True) if true > 0]

    def spread(differences: list[float]) -> str:
        deciles = statistics.quantiles([abs(percent) for percent in relative(differences)], n=10)
        return f"median {deciles[4]:.2f} %, 90th percentile {deciles[8]:.2f} %"

    differences = [value - true for value, true in zip(values, true_values, strict=True)]
    noises = tested.noise(block), truth.noise(block)
    print(f"{tested.name} against {truth.name}, in {len(values) // 3} blocks of {block} x {block} pixels:")
    print(f"  difference: {spread(differences)}; signed median {statistics.median(relative(differences)):+.2f} %")
    print(f"  noise floor: {spread([a - b for a, b in zip(*noises, strict=True)])}")
    for estimate, noise in zip((tested, truth), noises, strict=True):
        print(f"    {estimate.name} alone: {spread(noise)}")
    first, second = (
        a.mean_luminance / b.mean_luminance for a, b in ((tested.first, truth.first), (tested.second, truth.second))
    )
    ratio = tested.picture.mean_luminance / truth.picture.mean_luminance
    print(f"  ratio of mean luminance: {ratio:.4f} (halves {first:.4f} and {second:.4f})")


def numbers(count: int) -> Callable[[str], list[float]]:
    def vector(text: str) -> list[float]:
        if text.count(",") != count - 1:
            raise ValueError
        return [*map(float, text.split(","))]

    return vector


def size(text: str) -> tuple[int, int]:
    width, height = map(int, text.split("x"))
    return width, height


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="a .glb file")
    parser.add_argument("--eye", type=numbers(3), help="as --eye=X,Y,Z (the scene's camera)")
    parser.add_argument("--target", type=numbers(3), help="what --eye looks at")
    parser.add_argument("--fov", type=float, default=60.0, help="the vertical angle from --eye, in degrees (60)")
    parser.add_argument("--sky", type=numbers(3), help="R,G,B in nits")
    parser.add_argument("--sun", type=numbers(4), help="X,Y,Z,LUX")
    parser.add_argument("--size", type=size, default="96x64", help="in pixels (96x64)")
    parser.add_argument("--block", type=int, default=8, help="the side of the squares that are compared (8)")
    parser.add_argument("--samples", type=int, default=1024, help="a pixel, for Luxel (1024)")
    parser.add_argument("--cycles-samples", type=int, default=1536, help="and for Cycles (1536)")
    parser.add_argument("--bounces", help="of the reference (the command's default)")
    parser.add_argument("--bake", nargs="?", const="", metavar="FLAGS", help='judge a bake, as --bake="--samples 16"')
    parser.add_argument("--device", default="auto", help="Luxel's (auto)")
    parser.add_argument("--luxel", default="build/luxel", help="the command (build/luxel)")
    parser.add_argument("--blender", default="blender", help="4.2 or later (blender)")
    parser.add_argument("--cache", type=Path, default=Path("build/accuracy"), help="Cycles' pictures (build/accuracy)")
    parser.add_argument("--picture", type=Path, help="a PNG of both pictures and their ratio (in --cache)")
    args = parser.parse_args()
    if args.scene.suffix != ".glb" or not args.scene.is_file():
        parser.error(f"{args.scene} is not a .glb file")
    if not shutil.which(args.luxel):
        parser.error(f"there is no {args.luxel}: give --luxel")
    if bool(args.eye) != bool(args.target):
        parser.error("--eye and --target go together")
    if args.block < 1 or any(side < 1 or side % args.block for side in args.size):
        parser.error("--block must divide both sides of --size")
    if min(args.samples, args.cycles_samples) < 16:
        parser.error("two halves need at least 16 samples")
    return args


def main() -> None:
    args = parse_arguments()
    args.cache.mkdir(parents=True, exist_ok=True)
    makers, judged = ((reference, cycles), "reference") if args.bake is None else ((baked, reference), "bake")
    with tempfile.TemporaryDirectory() as folder:
        tested, truth = (make(args, Path(folder)) for make in makers)
    if not truth.picture.mean_luminance > 0:
        sys.exit(f"{truth.name} is black: give --sky or --sun, or another view")
    report(tested, truth, args.block)
    picture = args.picture or args.cache / f"{args.scene.stem}-{judged}.png"
    write_comparison(picture, tested.picture, truth.picture, args.block)
    print(f"  {picture} shows both, and their ratio")


if __name__ == "__main__":
    main()
