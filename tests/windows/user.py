"""What a user does with the unpacked .zip, which is in the working folder. usage: user.py LINUX_LUXEL"""

import array
import re
import signal
import statistics
import struct
import subprocess
import sys
import time
from pathlib import Path

PREFIX = Path("luxel-windows-x64").resolve()
WINDOWS = ["wine", str(PREFIX / "bin/luxel.exe")]
LINUX = [sys.argv[1]]
PATIENCE = 600  # Seconds.


def run(program, *words):
    done = subprocess.run([*program, *words], capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert done.returncode == 0, f"{words} failed: {done.stdout}{done.stderr}"
    return done.stdout


def the_programs_need_only_windows():
    for file in (PREFIX / "bin").iterdir():
        needed = set(re.findall(r"dll name: (\S+)\.dll", run(["x86_64-w64-mingw32-objdump", "-p", file]).lower()))
        assert "kernel32" in needed
        assert needed <= {"kernel32", "msvcrt", "user32", "gdi32", "shell32", "advapi32", "luxel"}, (file, needed)


def the_first_program_links_the_dll():
    Path("first.c").write_text(
        re.search(r"```c\n(.*?)```", (PREFIX / "share/doc/luxel/docs/api.md").read_text(), re.S)[1]
    )
    flags = ["-Wall", "-Wextra", "-Werror", f"-I{PREFIX}/include", "first.c"]
    run(["x86_64-w64-mingw32-gcc-posix", *flags, PREFIX / "lib/luxel.lib", "-o", PREFIX / "bin/first.exe"])
    run(["wine", PREFIX / "bin/first.exe"])
    assert Path("box.png").stat().st_size > 1000
    # As MSVC reads the headers, so far as clang can tell.
    msvc = [
        "clang",
        "--target=x86_64-pc-windows-msvc",
        "-ffreestanding",
        "-fsyntax-only",
        "-Wall",
        "-Wextra",
        "-Werror",
    ]
    for language in (["-xc", "-std=c99"], ["-xc++", "-std=c++11"]):
        run(msvc, *language, f"-I{PREFIX}/include", PREFIX / "include/luxel/luxel.h")


def lightmap_of(baked):
    run(LINUX, "render", baked, "-o", "seen.pfm", "--show", "lightmap", "--size", "96x54", "--device", "cpu")
    return array.array("f", Path("seen.pfm").read_bytes()[-96 * 54 * 12 :])


def the_demo_is_baked_as_on_linux():
    run(WINDOWS, "demo", "-o", "комната 1", "--quality", "draft", "--size", "320x180", "--device", "cpu")
    assert Path("комната 1.png").stat().st_size > 10000
    words = ["bake", "комната 1.glb", "--texels-per-meter", "8", "--samples", "32", "--device", "cpu", "-o"]
    run(WINDOWS, *words, "windows.glb")
    run(LINUX, *words, "linux.glb")
    ours, theirs = lightmap_of("windows.glb"), lightmap_of("linux.glb")
    error = statistics.median(abs(a - b) / b for a, b in zip(ours, theirs, strict=True) if b > 0)
    print(f"  median difference {error:.2%}, mean light {sum(ours) / sum(theirs):.4f}")
    assert error < 0.02 and abs(sum(ours) / sum(theirs) - 1) < 0.005


def stop_bake(words, fraction, number):
    """Sends a signal to a bake once it has come so far."""
    with subprocess.Popen([*WINDOWS, *words, "--progress"], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as bake:
        for line in bake.stderr:
            if line.startswith(b"progress ") and float(line.split()[1]) >= fraction:
                bake.send_signal(number)
                break
        bake.stderr.read()
    assert bake.returncode != 0, "the bake ended first"


def a_stopped_bake_goes_on():
    words = ["bake", "box.glb", "--texels-per-meter", "128", "--samples", "64", "--device", "cpu", "-o"]
    run(WINDOWS, *words, "whole.glb")
    stop_bake([*words, "résumé.glb"], 0.3, signal.SIGINT)  # Wine makes it Ctrl-C.
    assert Path("résumé.glb.checkpoint").exists()
    stop_bake([*words, "résumé.glb"], 0.6, signal.SIGKILL)
    assert not Path("résumé.glb").exists()
    assert "Going on from résumé.glb.checkpoint" in run(WINDOWS, *words, "résumé.glb")
    assert Path("résumé.glb").read_bytes() == Path("whole.glb").read_bytes()
    assert not Path("résumé.glb.checkpoint").exists()


def red_share_of_screen():
    dump = subprocess.run(["xwd", "-root", "-silent"], stdout=subprocess.PIPE, check=True).stdout
    width, height = struct.unpack(">II", dump[16:24])
    pixels = dump[-4 * width * height :]
    return statistics.mean(pixels[at + 2] > max(80, 2 * pixels[at + 1]) for at in range(0, len(pixels), 64))


def the_viewer_shows_the_red_box():
    with subprocess.Popen([*WINDOWS, "view", "box.glb", "--size", "480x270", "--device", "cpu"]) as viewer:
        try:
            end = time.monotonic() + PATIENCE
            while red_share_of_screen() < 0.002:
                assert viewer.poll() is None and time.monotonic() < end, "no box was shown"
                time.sleep(0.5)
        finally:
            viewer.kill()


for case in (
    the_programs_need_only_windows,
    the_first_program_links_the_dll,
    the_demo_is_baked_as_on_linux,
    a_stopped_bake_goes_on,
    the_viewer_shows_the_red_box,
):
    print(case.__name__.replace("_", " ").capitalize(), flush=True)
    case()
