// usage: node tests/engines/compare.js FOLDER SECONDS PICTURE.png|.pfm
// Holds an engine's picture of the room in FOLDER, which room.js made, to `luxel render`. It prints each region's
// figures, fails if one is over its limit, and writes PICTURE_error.png: red is too bright and blue too dark, fully so
// at twice the limit, and edges are grey. A PNG is plain sRGB, with an exposure of 1 and no tone map.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readPicture, writePng } from "./pictures.js";
import { REGIONS } from "./room_scene.js";

/** @typedef {import("./pictures.js").Picture} Picture */

const SHARE = 0.95; // Of a region's pixels, away from edges, must be within its limit in each channel.
const limitOf = (/** @type {string} */ region) => (region === "metal" ? 0.15 : 0.05);

/** Whether the picture steps or bends sharply at a pixel. Engines place and smooth edges, of shadows too, each in
 * their own way. @param {Picture} picture @param {number} pixel */
export function isOnEdge({ width, rgb }, pixel) {
    const bends = (/** @type {number} */ at, /** @type {number} */ step) =>
        !(Math.abs((rgb[at - step] + rgb[at + step]) / 2 - rgb[at]) < 0.1 * rgb[at]) ||
        Math.abs(rgb[at - step] - rgb[at + step]) > 0.25 * rgb[at];
    return [0, 1, 2].some((c) => bends(3 * pixel + c, 3) || bends(3 * pixel + c, 3 * width));
}

/** @param {Picture} picture @param {number} pixel @param {number} margin */
function isNearEdge(picture, pixel, margin) {
    for (let step = -margin; step <= margin; step++)
        if (isOnEdge(picture, pixel + step) || isOnEdge(picture, pixel + step * picture.width)) return true;
    return false;
}

/** The relative error of a pixel's worst channel, with its sign.
 * @param {Picture} drawn @param {Picture} expected @param {number} pixel */
const errorAt = (drawn, expected, pixel) =>
    [3 * pixel, 3 * pixel + 1, 3 * pixel + 2]
        .map((at) => drawn.rgb[at] / Math.min(expected.rgb[at], drawn.white) - 1)
        .reduce((worst, error) => (Math.abs(error) > Math.abs(worst) ? error : worst));

/** A line for each region, and whether all are within their limits.
 * @param {string} folder @param {number} seconds @param {Picture} drawn @param {string} errorPath
 * @param {string} reference The picture to hold it to, if not that of the plain room.
 * @param {{judged?: string[], margin?: number}} options The regions that count, and how many pixels an edge spreads. */
export function compareRoom(
    folder,
    seconds,
    drawn,
    errorPath,
    reference = `luxel_${seconds}.pfm`,
    { judged = REGIONS, margin = 0 } = {},
) {
    const [expected, regions] = [reference, `regions_${seconds}.pfm`].map((name) => readPicture(join(folder, name)));
    const { width, height } = expected;
    assert.deepEqual([drawn.width, drawn.height], [width, height], "the picture's size");
    assert(drawn.rgb.every(Number.isFinite), "a pixel is not a number");

    const found = new Map(REGIONS.map((name) => [name, { seen: 0, errors: /** @type {number[]} */ ([]) }]));
    const map = new Float32Array(3 * width * height).fill(0.05);
    for (let pixel = 0; pixel < width * height; pixel++) {
        const indexAt = (/** @type {number} */ step) => Math.round(8 * regions.rgb[3 * (pixel + step)]);
        const name = REGIONS[indexAt(0)];
        const region = found.get(name) ?? assert.fail("a pixel is of no region");
        region.seen++;
        if ([1, -1, width, -width].some((step) => indexAt(step) !== indexAt(0)) || isNearEdge(expected, pixel, margin))
            continue;
        const error = errorAt(drawn, expected, pixel);
        region.errors.push(Math.abs(error));
        const level = (error / (2 * limitOf(name))) ** 2;
        map.set(error > 0 ? [level, 0, 0] : [0, level / 4, level], 3 * pixel);
    }
    writePng(errorPath, { ...expected, rgb: map });

    found.delete("sky"); // It is seen only through glass.
    const lines = [...found]
        .filter(([name]) => judged.includes(name))
        .map(([name, { seen, errors }]) => {
            errors.sort((a, b) => a - b);
            const percent = (/** @type {number} */ rank) => (100 * errors[Math.floor(rank * errors.length)]).toFixed(1);
            const within = errors.filter((error) => error <= limitOf(name)).length / errors.length;
            const passes = within >= SHARE && errors.length > Math.max(100, seen / 2);
            const text =
                `${name.padEnd(7)} ${(100 * within).toFixed(1).padStart(5)} % of ${errors.length} pixels (of ${seen}) within ` +
                `${100 * limitOf(name)} %; median error ${percent(0.5)} %, 95th percentile ${percent(SHARE)} %`;
            return { passes, text: `      ${text}${passes ? "" : "  <- fails"}` };
        });
    return { passes: lines.every(({ passes }) => passes), text: lines.map(({ text }) => text).join("\n") };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
    const [folder, seconds, path] = process.argv.slice(2);
    const { passes, text } = compareRoom(
        folder,
        Number(seconds),
        readPicture(path),
        path.replace(/\.\w+$/, "_error.png"),
    );
    console.log(text);
    process.exitCode = Number(!passes);
}
