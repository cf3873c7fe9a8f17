// Pictures as linear RGB, with the top row first, to and from files.
import { readFileSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";

/** @typedef {{width: number, height: number, rgb: Float32Array, white: number}} Picture Values clip at `white`. */

const fromSrgb = (/** @type {number} */ x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
const toSrgb = (/** @type {number} */ x) => (x <= 0.0031308 ? 12.92 * x : 1.055 * Math.min(x, 1) ** (1 / 2.4) - 0.055);

/** An sRGB .png, or a little-endian .pfm. @param {string} path @returns {Picture} */
export function readPicture(path) {
    const file = readFileSync(path);
    if (path.endsWith(".png")) {
        const { width, height, data } = PNG.sync.read(file);
        const rgb = Float32Array.from(
            data.filter((_, i) => i % 4 < 3),
            (byte) => fromSrgb(byte / 255),
        );
        return { width, height, rgb, white: 1 };
    }
    const [width, height] = file.toString("latin1", 2, 32).trim().split(/\s+/).map(Number);
    const rows = new Float32Array(Uint8Array.from(file.subarray(-12 * width * height)).buffer);
    const rgb = new Float32Array(rows.length);
    for (let y = 0; y < height; y++)
        rgb.set(rows.subarray(3 * width * y, 3 * width * (y + 1)), 3 * width * (height - 1 - y));
    return { width, height, rgb, white: Infinity };
}

/** @param {string} path @param {Picture} picture */
export function writePng(path, { width, height, rgb }) {
    const image = new PNG({ width, height });
    image.data.fill(255);
    rgb.forEach((value, i) => (image.data[i + Math.floor(i / 3)] = Math.round(255 * toSrgb(Math.max(value, 0)))));
    writeFileSync(path, PNG.sync.write(image, { colorType: 2 }));
}
