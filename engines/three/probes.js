// A baked file's probes, as the table that ../luxel_probes.glsl reads. ../luxel_probes.h gives its layout.
import { DataUtils, Matrix4, Vector3 } from "three";

export const TABLE_WIDTH = 1024;
const [HEAD_TEXELS, CELL_TEXELS, PROBE_TEXELS, WALLS, WALL_SHARPNESS] = [6, 3, 16, 6, 10];
const [POINT_BYTES, CELL_WORDS, NO_PROBE] = [72, 9, 0xffffffff];
const [LOBES_TEXELS, LOBES_HALVES] = [9, 32];

/**
 * @typedef {object} Field
 * @property {number[]} origin
 * @property {number} size
 * @property {number} scale
 * @property {ArrayBuffer} points
 * @property {ArrayBuffer} cells
 * @property {ArrayBuffer} [lobes]
 * @property {ArrayBuffer} [walls] Only the web form has them.
 */

/** The table, for positions and normals in the space of the bake. @param {Field} field */
export function probeTable({ origin, size, scale, points, cells, lobes, walls }) {
    const words = new Uint32Array(cells);
    const [cellCount, probeCount] = [words.length / CELL_WORDS, points.byteLength / POINT_BYTES];
    const firstProbe = HEAD_TEXELS + CELL_TEXELS * cellCount;
    const firstLobes = firstProbe + PROBE_TEXELS * probeCount;
    const lobeHalves = new Uint16Array(lobes ?? new ArrayBuffer(0));
    const lobesOf = (/** @type {number} */ probe) =>
        lobeHalves.subarray(LOBES_HALVES * probe, LOBES_HALVES * (probe + 1));
    const hasLobes = (/** @type {number} */ probe) => lobesOf(probe).subarray(0, 3).some(Boolean);
    let [texelCount, nextLobes] = [firstLobes, firstLobes];
    for (let probe = 0; probe < probeCount; probe++) if (hasLobes(probe)) texelCount += LOBES_TEXELS;
    const table = new Float32Array(4 * TABLE_WIDTH * Math.ceil(texelCount / TABLE_WIDTH));

    const corner = new Vector3().fromArray(origin);
    const cubeFromBake = new Matrix4().makeScale(size, size, size).setPosition(corner).invert();
    table.set(cubeFromBake.transpose().elements.slice(0, 12));
    table.set(new Matrix4().elements.slice(0, 12), 12);

    for (let cell = 0; cell < cellCount; cell++) {
        const [from, to] = [CELL_WORDS * cell, 4 * (HEAD_TEXELS + CELL_TEXELS * cell)];
        for (let i = 0; i < 8; i++)
            if (words[from + i] !== NO_PROBE) table[to + i] = firstProbe + PROBE_TEXELS * words[from + i];
        if (words[from + 8]) table[to + 8] = HEAD_TEXELS + CELL_TEXELS * words[from + 8];
    }

    const [floats, halves] = [new Float32Array(points), new Uint16Array(points)];
    const wallHalves = new Uint16Array(walls ?? new ArrayBuffer(2 * 3 * WALLS * probeCount));
    const [position, vector] = [new Vector3(), new Vector3()];
    const vectorAt = (/** @type {Uint16Array} */ array, /** @type {number} */ at) =>
        vector.set(
            DataUtils.fromHalfFloat(array[at]),
            DataUtils.fromHalfFloat(array[at + 1]),
            DataUtils.fromHalfFloat(array[at + 2]),
        );
    for (let probe = 0; probe < probeCount; probe++) {
        let to = 4 * (firstProbe + PROBE_TEXELS * probe);
        position.fromArray(floats, (POINT_BYTES / 4) * probe).toArray(table, to + 4 * (PROBE_TEXELS - 1));
        position.sub(corner);
        for (let k = 0; k < 9; k++, to += 4)
            vectorAt(halves, (POINT_BYTES / 2) * probe + 8 + 3 * k)
                .multiplyScalar(scale)
                .toArray(table, to);
        for (let k = 0; k < WALLS; k++, to += 4) {
            const wall = vectorAt(wallHalves, 3 * (WALLS * probe + k));
            table[to + 3] = WALL_SHARPNESS * (1 + wall.dot(position));
            wall.multiplyScalar(-WALL_SHARPNESS * size).toArray(table, to);
        }
        if (!hasLobes(probe)) continue;
        const [own, address] = [lobesOf(probe), nextLobes];
        table[to + 3] = address;
        nextLobes += LOBES_TEXELS;
        position.divideScalar(size).toArray(table, 4 * address);
        const factors = [1, 1, 1, size, scale, scale, scale, 0];
        own.forEach((half, k) => (table[4 * (address + 1) + k] = DataUtils.fromHalfFloat(half) * factors[k % 8]));
    }
    return table;
}
