"""Pictures of linear radiance for accuracy.py, with only the standard library: reading, averaging and showing them."""

import math
import statistics
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Color = tuple[float, ...]

SHOWN_WIDTH = 480  # About how many pixels wide each panel of a PNG is.
SATURATED_RATIO = 1.1


def luminance(color: Color) -> float:
    return 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2]


def mean_color(colors: Sequence[Color]) -> Color:
    return tuple(map(statistics.fmean, zip(*colors, strict=True)))


@dataclass(frozen=True)
class Picture:
    width: int
    pixels: list[Color]  # The top row first.

    @property
    def height(self) -> int:
        return len(self.pixels) // self.width

    @property
    def values(self) -> list[float]:
        return [value for pixel in self.pixels for value in pixel]

    @property
    def mean_luminance(self) -> float:
        return luminance(mean_color(self.pixels))

    def blocks(self, side: int) -> "Picture":
        """The mean of each square of pixels. The side must divide the width and the height."""
        offsets = [y * self.width + x for y in range(side) for x in range(side)]
        corners = [y * self.width + x for y in range(0, self.height, side) for x in range(0, self.width, side)]
        return Picture(self.width // side, [mean_color([self.pixels[at + by] for by in offsets]) for at in corners])

    def row(self, y: int, width: int) -> list[Color]:
        """Of the picture enlarged to that width."""
        start = y * self.width // width * self.width
        return [self.pixels[start + x * self.width // width] for x in range(width)]


def mean_picture(*pictures: Picture) -> Picture:
    return Picture(pictures[0].width, [*map(mean_color, zip(*(picture.pixels for picture in pictures), strict=True))])


def read_pfm(path: Path) -> Picture:
    _, size, scale, data = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    pixels = list(struct.iter_unpack("<3f" if float(scale) < 0 else ">3f", data))
    return Picture(width, [pixel for y in reversed(range(height)) for pixel in pixels[y * width : (y + 1) * width]])


def tone_mapped(picture: Picture, grey: float) -> Picture:
    return Picture(picture.width, [tuple((v / (v + 4 * grey)) ** (1 / 2.2) for v in pixel) for pixel in picture.pixels])


def ratio_color(color: Color, truth: Color) -> Color:
    """White where they agree, red where the first is brighter, and blue where it is darker."""
    excess = math.log((luminance(color) + 1e-30) / (luminance(truth) + 1e-30), SATURATED_RATIO)
    pale = max(1 - abs(excess), 0)
    return (1, pale, pale) if excess > 0 else (pale, pale, 1)


def write_png(path: Path, width: int, rows: list[list[Color]]) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    data = b"".join(b"\0" + bytes(round(255 * value) for pixel in row for value in pixel) for row in rows)
    header = struct.pack(">2I5B", width, len(rows), 8, 2, 0, 0, 0)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (b"IHDR" + header, b"IDAT" + zlib.compress(data), b"IEND")))
    )


def write_comparison(path: Path, picture: Picture, truth: Picture, block: int) -> None:
    """Both pictures at one exposure, and then the ratio of their blocks."""
    grey = statistics.median([light for light in map(luminance, truth.pixels) if light > 0])
    ratios = Picture(
        truth.width // block, [*map(ratio_color, picture.blocks(block).pixels, truth.blocks(block).pixels)]
    )
    panels = tone_mapped(picture, grey), tone_mapped(truth, grey), ratios
    zoom = max(SHOWN_WIDTH // truth.width, 1)
    width = zoom * truth.width
    rows = [[pixel for panel in panels for pixel in panel.row(y, width)] for y in range(zoom * truth.height)]
    write_png(path, len(panels) * width, rows)
