// Exposure, metered as Luxel meters it.
import { fromHalf } from "./half.js";

/** The side of the frames that meterFrames() is given. */
export const METERED_SIDE = 64;

/** As the unlit export meters: middle tones go to middle grey, unless that takes a tenth of the scene past white.
 * @param {import("./pages.js").Page[]} pages */
export function meterPages(pages) {
    const [USUAL_ALBEDO, MIDDLE_GREY, STRIDE] = [0.5, 0.18, 4 * 101];
    const lights = [];
    for (const { light, factors } of pages) {
        const length = light.texels.length / light.depth;
        for (let at = 0; at < length; at += STRIDE) {
            const rgb = [0, 0, 0];
            for (let i = 0; i < light.depth; i++)
                for (let c = 0; c < 3; c++) rgb[c] += factors[3 * i + c] * fromHalf(light.texels[i * length + at + c]);
            if (Math.max(...rgb) > 0) lights.push(Math.max(...rgb));
        }
    }
    const sorted = Float32Array.from(lights).sort();
    const [middle, high] = [0.5, 0.9].map((rank) => sorted[Math.floor(rank * sorted.length)]);
    return sorted.length ? 1 / (USUAL_ALBEDO * Math.max(middle / MIDDLE_GREY, high)) : 1;
}

/** The mean of those that rank between two fractions. @param {number[]} sorted @param {number} from
 * @param {number} to */
function meanBetween(sorted, from, to) {
    const some = sorted.slice(Math.floor(from * sorted.length), Math.ceil(to * sorted.length));
    return some.reduce((sum, value) => sum + value, 0) / some.length;
}

/** The logarithms of the pixels' luminance, without the black ones, in rising order. @param {Float32Array} rgba */
function stopsOf(rgba) {
    const stops = [];
    for (let at = 0; at < rgba.length; at += 4)
        stops.push(Math.log2(0.2126 * rgba[at] + 0.7152 * rgba[at + 1] + 0.0722 * rgba[at + 2]));
    return stops.filter(Number.isFinite).sort((a, b) => a - b);
}

/** As a frame's automatic exposure: middle tones go to middle grey, and a thing against the sky is lifted.
 * @param {Float32Array} withSky A view's radiance. @param {Float32Array} withoutSky The same against black. */
export function meterFrames(withSky, withoutSky) {
    const [whole, surfaces] = [withSky, withoutSky].map(stopsOf);
    if (!whole.length) return 1;
    let middle = meanBetween(whole, 0.25, 0.9);
    if (surfaces.length) {
        const subject = meanBetween(surfaces, 0.25, 0.9) - 0.7 * (1 - surfaces.length / whole.length);
        middle = Math.min(Math.max(subject, middle - 2), middle);
    }
    return Math.min(0.2 / 2 ** middle, 4.8 / 2 ** meanBetween(whole, 0.85, 0.95));
}
