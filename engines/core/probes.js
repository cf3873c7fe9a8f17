// A baked file's probes, as a table of floats for a texture. It begins as ../luxel_probes.h describes, and adds:
//
//     Shadowmasks   A texel for each four channels. The alpha of a probe's first texel is their address.
//     Boxes         Five texels for each reflection probe: its position with its normal bias; its rotation; its min
//                   with fadeMax.x; its max with fadeMax.y; and its fadeMin with fadeMax.z.
import { bufferOf } from "./format.js";
import { fromHalf } from "./half.js";

export const TABLE_WIDTH = 1024;
const [HEAD_TEXELS, CELL_TEXELS, PROBE_TEXELS, LOBES_TEXELS, BOX_TEXELS] = [6, 3, 16, 9, 5];
const [HARMONICS, WALLS, LOBES, WALL_SHARPNESS] = [9, 6, 4, 10];
const [POINT_HALVES, LOBE_HALVES, CELL_WORDS, NO_PROBE] = [36, 8, 9, 0xffffffff];

/**
 * @typedef {{points: Uint16Array, lobes: Uint16Array, scale: number, weight: Float32Array}} Term One group's light.
 *
 * @typedef {object} Volume
 * @property {number[]} origin
 * @property {number} size
 * @property {Uint32Array} cells
 * @property {Term[]} terms
 * @property {Uint16Array} walls Only the web form has any.
 * @property {Uint8Array[]} shadowmasks
 * @property {import("./format.js").ReflectionProbe[]} boxes
 */

/** @param {Uint16Array} lobes @param {number} at */
const isLobe = (lobes, at) => Boolean(lobes[at] | lobes[at + 1] | lobes[at + 2]);

export class ProbeTable {
    #volume;
    #firstProbe;
    #probeCount;

    /** @param {Volume} volume */
    constructor(volume) {
        const { cells, terms, shadowmasks, boxes } = (this.#volume = volume);
        this.#probeCount = terms[0].points.length / POINT_HALVES;
        this.#firstProbe = HEAD_TEXELS + (CELL_TEXELS * cells.length) / CELL_WORDS;
        const probes = [...Array(this.#probeCount).keys()];
        const lobed = probes.filter((probe) => terms.some(({ lobes }) => isLobe(lobes, LOBES * LOBE_HALVES * probe)));
        const firstLobes = this.#addressOf(this.#probeCount);
        const firstMask = firstLobes + LOBES_TEXELS * lobed.length;

        this.shadowmasks = shadowmasks.length;
        this.firstBox = firstMask + shadowmasks.length * this.#probeCount;
        this.boxCount = boxes.length;
        this.width = TABLE_WIDTH;
        this.height = Math.ceil((this.firstBox + BOX_TEXELS * boxes.length) / TABLE_WIDTH);
        this.texels = new Float32Array(4 * this.width * this.height);
        this.#writeOctree();
        for (const probe of probes) this.#writePlace(probe);
        for (const [i, probe] of lobed.entries()) this.#reserveLobes(probe, firstLobes + LOBES_TEXELS * i);
        if (shadowmasks.length)
            for (const probe of probes) this.#writeMasks(probe, firstMask + shadowmasks.length * probe);
        for (const [i, { position, normalBias, rotation, min, max, fadeMin, fadeMax }] of boxes.entries()) {
            const floats = [position, normalBias, rotation, min, fadeMax[0], max, fadeMax[1], fadeMin, fadeMax[2]];
            this.texels.set(floats.flat(), 4 * (this.firstBox + BOX_TEXELS * i));
        }
    }

    /** Writes the probes' light, by the groups' weights. */
    blend() {
        const { texels } = this;
        for (let probe = 0; probe < this.#probeCount; probe++) {
            const first = 4 * this.#addressOf(probe);
            for (let k = 0; k < HARMONICS; k++)
                for (let c = 0; c < 3; c++) {
                    let sum = 0;
                    for (const { points, scale, weight } of this.#volume.terms)
                        sum += fromHalf(points[POINT_HALVES * probe + 8 + 3 * k + c]) * scale * weight[c];
                    texels[first + 4 * k + c] = sum;
                }
            const lobes = texels[first + 4 * PROBE_TEXELS - 1];
            if (lobes) this.#blendLobes(probe, 4 * (lobes + 1));
        }
    }

    /** @param {number} probe */
    #addressOf(probe) {
        return this.#firstProbe + PROBE_TEXELS * probe;
    }

    /** @param {number} probe */
    #positionOf(probe) {
        return new Float32Array(this.#volume.terms[0].points.buffer, 2 * POINT_HALVES * probe, 3);
    }

    #writeOctree() {
        const { origin, size, cells } = this.#volume;
        for (let row = 0; row < 3; row++) {
            this.texels[5 * row] = 1 / size;
            this.texels[4 * row + 3] = -origin[row] / size;
            this.texels[12 + 5 * row] = 1;
        }
        for (let from = 0, to = 4 * HEAD_TEXELS; from < cells.length; from += CELL_WORDS, to += 4 * CELL_TEXELS) {
            for (let i = 0; i < 8; i++)
                if (cells[from + i] !== NO_PROBE) this.texels[to + i] = this.#addressOf(cells[from + i]);
            if (cells[from + 8]) this.texels[to + 8] = HEAD_TEXELS + CELL_TEXELS * cells[from + 8];
        }
    }

    /** Its walls and its position. @param {number} probe */
    #writePlace(probe) {
        const { origin, size, walls } = this.#volume;
        const position = this.#positionOf(probe);
        let to = 4 * (this.#addressOf(probe) + HARMONICS);
        for (let k = 0; k < WALLS; k++, to += 4) {
            this.texels[to + 3] = WALL_SHARPNESS;
            for (let c = 0; c < 3; c++) {
                const slope = WALL_SHARPNESS * fromHalf(walls[3 * (WALLS * probe + k) + c] ?? 0);
                this.texels[to + c] = -slope * size;
                this.texels[to + 3] += slope * (position[c] - origin[c]);
            }
        }
        this.texels.set(position, to);
    }

    /** @param {number} probe @param {number} address */
    #reserveLobes(probe, address) {
        const { origin, size } = this.#volume;
        this.texels[4 * this.#addressOf(probe + 1) - 1] = address;
        this.#positionOf(probe).forEach((part, c) => (this.texels[4 * address + c] = (part - origin[c]) / size));
    }

    /** @param {number} probe @param {number} address */
    #writeMasks(probe, address) {
        this.texels[4 * this.#addressOf(probe) + 3] = address;
        for (const [i, bytes] of this.#volume.shadowmasks.entries())
            for (let c = 0; c < 4; c++) this.texels[4 * (address + i) + c] = bytes[4 * probe + c] / 255;
    }

    /** Keeps the brightest lobes of all groups. The light of the rest is still in the harmonics.
     * @param {number} probe @param {number} to */
    #blendLobes(probe, to) {
        const found = [];
        for (const { lobes, scale, weight } of this.#volume.terms)
            for (let k = 0, at = LOBES * LOBE_HALVES * probe; k < LOBES && isLobe(lobes, at); k++, at += LOBE_HALVES) {
                const [x, y, z, nearness, r, g, b] = Array.from(lobes.subarray(at, at + 7), fromHalf);
                const rgb = [r * scale * weight[0], g * scale * weight[1], b * scale * weight[2]];
                found.push({ floats: [x, y, z, nearness * this.#volume.size, ...rgb], sum: rgb[0] + rgb[1] + rgb[2] });
            }
        if (found.length > LOBES) found.sort((a, b) => b.sum - a.sum).length = LOBES;
        found.forEach(({ floats }, k) => this.texels.set(floats, to + 8 * k));
    }
}

/** @param {import("./format.js").Source} source @param {import("./groups.js").LightGroups} groups
 * @param {NonNullable<import("./format.js").RootExtension["probes"]>} stored */
export async function readProbes(source, stored, groups) {
    const halves = async (/** @type {import("./format.js").Stored | undefined} */ view) =>
        new Uint16Array(view ? await bufferOf(source, view) : new ArrayBuffer(0));
    const terms = groups
        .termsOf(/** @type {import("./format.js").StoredProbeLight} */ (stored))
        .map(async ({ part, scale, weight }) => ({
            points: await halves(part.points),
            lobes: await halves(part.lobes),
            scale,
            weight,
        }));
    return new ProbeTable({
        origin: stored.origin,
        size: stored.size,
        cells: new Uint32Array(await bufferOf(source, stored.cells)),
        terms: await Promise.all(terms),
        walls: await halves(stored.walls),
        shadowmasks: await Promise.all((stored.shadowmasks ?? []).map(({ bufferView }) => source.view(bufferView))),
        boxes: stored.reflections?.probes ?? [],
    });
}
