// The sky as it was baked, as an equirectangular image of half floats with its bottom row first.
import { HALF_ONE, toHalf } from "./half.js";
import { readImage } from "./images.js";

const FROM_SRGB = Float32Array.from({ length: 256 }, (_, byte) =>
    byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
);

/** @typedef {{width: number, height: number, texels: Uint16Array, blend: () => boolean}} Sky
 * `blend` applies its group's weight, and says whether the texels changed. */

/** @param {import("./format.js").Source} source @param {import("./format.js").Environment} environment
 * @param {Float32Array} weight @returns {Promise<Sky>} */
export async function readSky(
    source,
    { skyNits = [0, 0, 0], skyIntensity = 1, skyImage, skyRotationDegrees = 0 },
    weight,
) {
    const white = { width: 64, height: 32, texels: new Uint8Array(4 * 64 * 32).fill(255) };
    const { width, height, texels: stored } = skyImage ? await readImage(source, skyImage) : white;
    const linear = stored instanceof Uint8Array ? Float32Array.from(stored, (byte) => FROM_SRGB[byte]) : stored;
    const turn = (Math.round((width * skyRotationDegrees) / 360) % width) + width;
    const texels = new Uint16Array(stored.length).fill(HALF_ONE);
    let applied = "";

    function blend() {
        if (applied === weight.join()) return false;
        applied = weight.join();
        const tint = skyNits.map((nits, c) => nits * skyIntensity * weight[c]);
        for (let y = 0; y < height; y++)
            for (let x = 0; x < width; x++) {
                const from = 4 * (y * width + ((x + turn) % width));
                const to = 4 * ((height - 1 - y) * width + x);
                for (let c = 0; c < 3; c++) texels[to + c] = toHalf(Math.max(linear[from + c], 0) * tint[c]);
            }
        return true;
    }
    return { width, height, texels, blend };
}
