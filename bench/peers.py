"""Measures Luxel's peers: Cycles' bake, and the bare ray query of Embree and of a GPU's driver."""

import argparse
import hashlib
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from baked_file import BakedFile
from measure import NUMBER, SKY, SUN, Luxel, Scene, Seconds, Skipped, figure, noise_for, processor_name, run

SAMPLES, BOUNCES = 256, 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--blender", default="blender", help="4.2 or later, such as tests/blender/blender (blender)")
    parser.add_argument("--cache", type=Path, default=Path("build/peers"), help="converged bakes (build/peers)")
    parser.add_argument("--threads", type=int, default=0, help="for Luxel and Cycles side by side (one a core)")
    parser.add_argument(
        "--yardsticks", type=Path, help="has rays/build and rays/soup; or what they make: embree, vulkan and SCENE.soup"
    )


@dataclass(frozen=True)
class Match:
    """Both bakers, at one error."""

    error: float
    noise: float  # Luxel's `--noise`.
    ours: Seconds
    theirs: Seconds

    @property
    def ratio(self) -> float:
        return self.theirs.cpu / self.ours.cpu


class Cycles:
    """Its bake of Luxel's layout. That and both bakers' converged bakes are kept, in a folder named by all that they
    depend on. Luxel's code is not among that, so delete `luxel_*` there after a change to what it converges to."""

    def __init__(self, args: argparse.Namespace, luxel: Luxel, scene: Scene, density: float) -> None:
        blender = shutil.which(args.blender)
        if not blender:
            raise Skipped(f"there is no {args.blender}")
        found = re.search(r"Blender ((\d+)\.(\d+)\S*)", run(blender, "--version")[0])
        if not found or (int(found[2]), int(found[3])) < (4, 2):
            raise Skipped(f"{blender} is not Blender 4.2 or later")
        self.version, self.luxel, self.scene, self.density = found[1], luxel, scene, density
        self.flags = ["--texels-per-meter", density, "--bounces", BOUNCES, "--probes", "off", "--directional", "off"]
        self.flags += ["--threads", args.threads] if args.threads else []

        luxel.bake(scene, "cpu", *self.flags, "--samples", 1, "--denoise", "off")
        light = {"sky": None if scene.shines else SKY, "sun": None if scene.shines else SUN}
        settings = json.dumps({"samples": SAMPLES, "half_samples": 1024, "bounces": BOUNCES, "subset": 6000, **light})
        layout = BakedFile(luxel.baked).layout_digest()
        key = repr((layout, settings, self.version, processor_name(), args.threads)).encode() + scene.path.read_bytes()
        self.folder: Path = args.cache / f"{scene.path.stem}-{hashlib.sha256(key).hexdigest()[:12]}"
        if not (self.folder / "cycles.json").is_file():
            self.folder.mkdir(parents=True, exist_ok=True)
            options = "--background", "--factory-startup", "--threads", args.threads, "--python-exit-code", 1
            script = "--python", Path(__file__).with_name("cycles.py"), "--", luxel.baked, settings, self.folder
            run(blender, *options, *script, env={"PYTHONDONTWRITEBYTECODE": "1"})
        result = json.loads((self.folder / "cycles.json").read_text())
        self.paths, self.seconds = int(result["paths"]), Seconds(*result["seconds"])

    def errors(self) -> str:
        return self.luxel.program("error", self.scene.path, "cpu", self.density, 4 * SAMPLES, self.folder)

    def match(self, errors: str, denoised: bool) -> Match:
        """Times the whole command at the noise level that has Cycles' error."""
        kind, theirs = "denoised" if denoised else "raw", self.seconds
        if denoised:
            took = re.search(rf"Denoise took {NUMBER} s, {NUMBER} CPU s", errors)
            if not took:
                raise Skipped("there is no Open Image Denoise on LD_LIBRARY_PATH, to denoise Cycles' bake")
            theirs += Seconds(float(took[1]), float(took[2]))
        goal = figure(rf"peer.*? {kind} +{NUMBER}", errors)
        noise = noise_for(goal, kind, errors)
        flags = "--noise", noise, "--denoise", "builtin" if denoised else "off"
        return Match(goal, noise, self.luxel.bake(self.scene, "cpu", *self.flags, *flags).seconds, theirs)


def yardstick(tools: Path | None, folder: Path, scene: Scene, eye: list[str], device: str, threads: int = 0) -> str:
    """What the driver's ray tracer or Embree prints, for the paths of bench_rays."""
    if not tools:
        raise Skipped("it needs --yardsticks")
    tools = tools.resolve()
    soup = tools / scene.path.with_suffix(".soup").name
    if (tools / "rays/build").exists():
        soup = folder / soup.name
        if not soup.exists():
            run(tools / "rays/build", folder)
            run(tools / "rays/soup", scene.path, soup)
        tools = folder
    words = ["./vulkan", soup, *eye, 20] if device == "gpu" else ["./embree", soup, *eye]
    return run(*words, cwd=tools, env={"OMP_NUM_THREADS": str(threads)} if threads else {})[0]
