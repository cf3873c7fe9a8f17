// A lightmap page, or the image of the reflection probes, with a layer for each light group. Shaders sum the layers, so
// a change of weights uploads no texel.
import { MAX_GROUPS } from "./groups.js";
import { readLayers } from "./images.js";

/**
 * @typedef {import("./images.js").Layers} Layers
 *
 * @typedef {object} Page
 * @property {Layers} light Half floats.
 * @property {Layers} [directions] Bytes, with the same layers.
 * @property {Layers} [shadowmasks] Bytes, with four channels a layer.
 * @property {Float32Array} factors An RGB for each layer of light: its scale times its group's weight.
 * @property {() => void} blend Brings `factors` up to date.
 */

/** @param {import("./format.js").Source} source @param {import("./format.js").StoredPage} stored
 * @param {import("./groups.js").LightGroups} groups @returns {Promise<Page>} */
export async function readPage(source, stored, groups) {
    const terms = groups.termsOf(/** @type {import("./format.js").StoredLight} */ (stored));
    const parts = terms.map(({ part }) => part);
    const directions = parts.flatMap(({ direction }) => direction ?? []);
    const bumps = source.json.materials?.some((/** @type {object} */ material) => "normalTexture" in material);
    const factors = new Float32Array(3 * MAX_GROUPS);
    return {
        light: await readLayers(source, parts),
        directions: bumps && directions.length === parts.length ? await readLayers(source, directions) : undefined,
        shadowmasks: stored.shadowmasks?.length ? await readLayers(source, stored.shadowmasks) : undefined,
        factors,
        blend: () =>
            terms.forEach(({ scale, weight }, i) => weight.forEach((part, c) => (factors[3 * i + c] = scale * part))),
    };
}
