// The images of a baked file: KTX2, and the web form's packed ones. Luxel's docs/file-format.md describes both.

/**
 * @typedef {import("./format.js").Source} Source
 * @typedef {import("./format.js").Stored} Stored
 * @typedef {{width: number, height: number, texels: Uint8Array | Uint16Array | Float32Array}} Image RGBA.
 * @typedef {Image & {depth: number}} Layers Images of one size and format, for an array texture.
 */

// By vkFormat: the array that holds a channel's bits, how many of them packing drops, and the bits of 1.
const BYTES = { Bits: Uint8Array, shift: 0, one: 0xff };
const FORMATS = new Map(
    /** @type {[number, {Bits: typeof Uint8Array, shift: number, one: number}][]} */ ([
        [37, BYTES],
        [43, BYTES],
        [97, { Bits: Uint16Array, shift: 3, one: 0x3c00 }],
        [109, { Bits: Uint32Array, shift: 16, one: 0x3f800000 }],
    ]),
);

/** Undoes the prediction of one channel.
 * @param {Uint8Array} planes @param {number} width @param {Uint8Array} bits @param {number} channel
 * @param {number} shift */
function unpackChannel(planes, width, bits, channel, shift) {
    const count = planes.length / 2;
    const row = new Int16Array(width + 1);
    for (let texel = 0; texel < count;) {
        for (let x = 0, corner = 0; x < width; x++, texel++) {
            const left = row[x];
            const above = row[x + 1];
            const guess = Math.min(Math.max(left + above - corner, Math.min(left, above)), Math.max(left, above));
            const folded = planes[texel] | (planes[count + texel] << 8);
            row[x + 1] = guess + ((folded >> 1) ^ -(folded & 1));
            bits[4 * texel + channel] = (row[x + 1] << shift) + (channel === 1 ? 0 : bits[4 * texel + 1]);
            corner = above;
        }
    }
}

/** @param {Source} source @param {Stored} stored @returns {Promise<Image>} */
export async function readImage(source, { bufferView }) {
    const file = await source.view(bufferView);
    const word = (/** @type {number} */ at) => new DataView(file.buffer, file.byteOffset).getUint32(at, true);
    const packed = word(0) === 0x4b50584c; // LXPK
    const [vkFormat, width, height] = packed ? [4, 8, 12].map(word) : [12, 20, 24].map(word);
    const format = FORMATS.get(vkFormat);
    if (!format) throw new Error(`${source.name}: bufferViews[${bufferView}] is no image that this loader reads`);

    const count = width * height;
    let bits;
    if (packed) {
        const planes = source.inflate(file.subarray(16), 6 * count);
        bits = new format.Bits(4 * count).fill(format.one);
        for (const [i, channel] of [1, 0, 2].entries())
            unpackChannel(planes.subarray(2 * i * count, 2 * (i + 1) * count), width, bits, channel, format.shift);
    } else {
        const level = file.subarray(word(80), word(80) + word(88));
        bits = new format.Bits((word(44) ? source.inflate(level, word(96)) : level).slice().buffer);
    }
    if (bits.length !== 4 * count)
        throw new Error(`${source.name}: the image in bufferViews[${bufferView}] is damaged`);
    return { width, height, texels: vkFormat === 109 ? new Float32Array(bits.buffer) : bits };
}

/** @param {Source} source @param {Stored[]} list At least one. @returns {Promise<Layers>} */
export async function readLayers(source, list) {
    const first = await readImage(source, list[0]);
    if (list.length === 1) return { ...first, depth: 1 };
    const { length } = first.texels;
    const texels = new (first.texels instanceof Uint8Array ? Uint8Array : Uint16Array)(length * list.length);
    for (const [i, stored] of list.entries())
        texels.set((i ? await readImage(source, stored) : first).texels, i * length);
    return { ...first, texels, depth: list.length };
}
