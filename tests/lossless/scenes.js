// Files of our own, which have what the public samples lack.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { MeshoptEncoder } from "meshoptimizer";
import { COMPONENTS, WIDTHS } from "./gltf.js";

await MeshoptEncoder.ready;

const [BYTE, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, FLOAT] = [5120, 5121, 5122, 5123, 5126];
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP4z8DwHwAFAAH/VscvDQAAAABJRU5ErkJggg==";

export class Builder {
    /** @type {any[]} */
    accessors = [];
    /** @type {any[]} */
    bufferViews = [];
    data = Buffer.alloc(0);
    unpackedSize = 0;

    /** @param {boolean} compress With meshopt. */
    constructor(compress) {
        this.compress = compress;
    }

    /** @param {Uint8Array} bytes */
    #append(bytes) {
        const place = { buffer: 0, byteOffset: this.data.length, byteLength: bytes.length };
        this.data = Buffer.concat([this.data, bytes, Buffer.alloc(-bytes.length & 3)]);
        return place;
    }

    /** @param {Uint8Array} bytes */
    view(bytes, members = {}) {
        return this.bufferViews.push({ ...this.#append(bytes), ...members }) - 1;
    }

    /** @param {Uint8Array} bytes @param {number} byteStride */
    #vertexView(bytes, byteStride) {
        if (!this.compress) return this.view(bytes, { byteStride });
        const [count, mode] = [bytes.length / byteStride, "ATTRIBUTES"];
        const packed = this.#append(MeshoptEncoder.encodeGltfBuffer(bytes, count, byteStride, mode, 0));
        const extensions = { EXT_meshopt_compression: { ...packed, byteStride, count, mode } };
        const view = { buffer: 1, byteOffset: this.unpackedSize, byteLength: bytes.length, byteStride, extensions };
        this.unpackedSize += bytes.length;
        return this.bufferViews.push(view) - 1;
    }

    /** @param {number[][]} rows @param {any} options Members of the accessor; `vertices` pads it for a GPU. */
    accessor(rows, { vertices = false, componentType = FLOAT, ...members } = {}) {
        const { name, size, unit } = COMPONENTS[componentType];
        const width = rows[0].length;
        const stride = vertices ? (width * size + 3) & ~3 : width * size;
        const stored = rows.map((row) => row.map((x) => (members.normalized ? Math.round(x * unit) : Math.fround(x))));
        const bytes = new Uint8Array(rows.length * stride);
        const view = /** @type {any} */ (new DataView(bytes.buffer));
        stored.forEach((row, i) => row.forEach((x, k) => view[`set${name}`](i * stride + k * size, x, true)));
        const [min, max] = [Math.min, Math.max].map((pick) =>
            stored[0].map((_, k) => pick(...stored.map((row) => row[k]))),
        );
        const type = Object.keys(WIDTHS).find((key) => WIDTHS[key] === width);
        const bufferView = vertices ? this.#vertexView(bytes, stride) : this.view(bytes);
        return this.accessors.push({ bufferView, componentType, type, count: rows.length, min, max, ...members }) - 1;
    }

    /** A wavy square with every kind of attribute. @param {boolean} quantised */
    sheet(quantised) {
        const grid = Array.from({ length: 16 }, (_, i) => [(i % 4) / 3, Math.floor(i / 4) / 3]);
        /** @type {(at: (u: number, v: number) => number[], componentType?: number, members?: object) => number} */
        const attribute = (at, componentType = FLOAT, members = { normalized: componentType !== FLOAT }) =>
            this.accessor(
                grid.map(([u, v]) => at(u, v)),
                { vertices: true, componentType, ...members },
            );
        const small = (/** @type {number} */ type) => (quantised ? type : FLOAT);
        const cells = [0, 1, 2, 4, 5, 6, 8, 9, 10].flatMap((i) => [i, i + 1, i + 5, i, i + 5, i + 4]);
        const attributes = {
            POSITION: attribute((u, v) => [u, v, 0.1 * Math.sin(4 * u + v)], small(SHORT)),
            NORMAL: attribute((u) => [Math.sin(u - 0.5), 0, Math.cos(u - 0.5)], small(BYTE)),
            TANGENT: attribute((u) => [Math.cos(u - 0.5), 0, -Math.sin(u - 0.5), -1], small(BYTE)),
            TEXCOORD_0: attribute((u, v) => [u * u, v], small(UNSIGNED_SHORT)),
            TEXCOORD_1: attribute((u, v) => [v, 3 * u], FLOAT, { name: "detail", extras: { tiles: 3 } }),
            TEXCOORD_2: attribute((u, v) => [u * v, 1 - v], UNSIGNED_BYTE),
            COLOR_0: attribute((u, v) => [u, v, 0.5], UNSIGNED_BYTE),
            COLOR_1: attribute((u, v) => [v, u, 1, u * v]),
            _WEAR: attribute((u, v) => [100 * u - v]),
            _ID: attribute((u, v) => [Math.round(3 * u + 12 * v)], UNSIGNED_SHORT, {}),
        };
        const skinning = {
            JOINTS_0: attribute((u) => [0, Number(u > 0), 0, 0], UNSIGNED_BYTE, {}),
            WEIGHTS_0: attribute((u) => [1 - u, u, 0, 0], UNSIGNED_BYTE),
        };
        const targets = [{ POSITION: attribute((u, v) => [0, 0, u * v]), TEXCOORD_1: attribute((u) => [u, 0]) }];
        const indices = this.accessor(
            cells.map((i) => [i]),
            { componentType: UNSIGNED_BYTE },
        );
        return { plain: { attributes, indices }, skinning, targets };
    }

    /** @param {string} folder @param {string} name @param {any} members */
    write(folder, name, members) {
        const buffers = [{ uri: encodeURIComponent(`${name}.bin`), byteLength: this.data.length }];
        const fallback = { byteLength: this.unpackedSize, extensions: { EXT_meshopt_compression: { fallback: true } } };
        const { accessors, bufferViews } = this;
        const json = { ...members, accessors, bufferViews, buffers: this.compress ? [...buffers, fallback] : buffers };
        writeFileSync(join(folder, `${name}.bin`), this.data);
        writeFileSync(join(folder, `${name}.gltf`), JSON.stringify(json));
        return join(folder, `${name}.gltf`);
    }
}

/** @param {Builder} builder @param {boolean} quantised */
function meshes(builder, quantised) {
    const { plain, skinning, targets } = builder.sheet(quantised);
    const { POSITION } = plain.attributes;
    const run = builder.accessor([[0], [1], [4], [5], [5], [9], [8]], { componentType: UNSIGNED_SHORT });
    const variants = { KHR_materials_variants: { mappings: [{ material: 2, variants: [0] }] } };
    const modes = [0, 1, 2, 3, 5, 6].map((mode) => ({
        attributes: { POSITION },
        mode,
        ...(mode > 1 && { indices: run }),
    }));
    return [
        { name: "sheet", primitives: [{ ...plain, material: 0, extras: [1, null] }], extras: { lod: 0 } },
        { name: "modes", primitives: [...modes, { ...plain, material: 1 }, { ...plain, extensions: variants }] },
        { name: "morphs", primitives: [{ ...plain, targets }], weights: [0.25], extras: { targetNames: ["bulge"] } },
        { name: "skinned", primitives: [{ ...plain, attributes: { ...plain.attributes, ...skinning } }] },
        { name: "unused", primitives: [{ ...plain, material: 3 }] },
        { name: "points", primitives: [{ attributes: { POSITION }, mode: 0, material: 4 }] },
    ];
}

/** @param {Builder} builder */
function nodes(builder) {
    const attributes = {
        TRANSLATION: builder.accessor([
            [0, 0, 2],
            [2, 0, 2.1],
        ]),
        ROTATION: builder.accessor(
            [
                [0, 0, 0, 1],
                [0, 0.6, 0, 0.8],
            ],
            { componentType: SHORT, normalized: true },
        ),
        _SEAT: builder.accessor([[7], [8]], { componentType: UNSIGNED_BYTE }),
    };
    const instanced = { EXT_mesh_gpu_instancing: { attributes } };
    const [still, moving] = ["static", "movable"].map((luxel_mobility) => ({ luxel_mobility }));
    return [
        { name: "Zimmer \u2603 \u{1F4A1}", children: [2, 1, 3], extras: { big: 2 ** 53 - 1, tiny: 1e-300, none: {} } },
        { name: "cut into pieces", mesh: 0, scale: [30, 20, 10], extensions: { ACME_physics: { mass: 0.1 } } },
        { name: "mirrored", mesh: 0, matrix: [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -3, 1] },
        { mesh: 1, translation: [0.1, 0.2, 5], camera: 0, extensions: { KHR_lights_punctual: { light: 0 } } },
        {
            name: "morphed and baked",
            mesh: 2,
            weights: [0.5],
            scale: [20, 20, 1],
            translation: [0, 0, -9],
            extras: still,
        },
        { name: "skinned and baked", mesh: 3, skin: 0, extras: still },
        { name: "hip", children: [7] },
        { name: "knee", mesh: 0, translation: [0, 1, 0] },
        { name: "seats", mesh: 0, children: [9], translation: [0, 0, 9], extensions: instanced },
        { name: "birds", mesh: 0, extensions: instanced, extras: moving },
        { name: "only in the second scene", mesh: 2 },
        { name: "in no scene", mesh: 4 },
        { name: "after what is unused", mesh: 5 },
    ];
}

/** @param {string} folder @param {string} name @param {boolean} packed Quantised, and compressed with meshopt. */
function writeScene(folder, name, packed) {
    const builder = new Builder(packed);
    const required = packed ? ["KHR_mesh_quantization", "EXT_meshopt_compression"] : [];
    const identity = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    const sampler = {
        input: builder.accessor([[0], [1.5]]),
        output: builder.accessor([
            [0, 1, 0],
            [0, 2, 0],
        ]),
    };
    const lists = { nodes: nodes(builder), meshes: meshes(builder, packed) };
    const detail = { index: 0, texCoord: 1 };
    return builder.write(folder, name, {
        asset: { version: "2.0", copyright: "\u00a9 Luxel", generator: "tests/lossless" },
        extensionsUsed: [
            ...required,
            "ACME_physics",
            "EXT_mesh_gpu_instancing",
            "KHR_lights_punctual",
            "KHR_materials_variants",
        ],
        ...(packed && { extensionsRequired: required }),
        extensions: {
            ACME_physics: { hull: builder.accessor([[1, 2, 3]]), blob: builder.view(Buffer.from("odd bytes")) },
            KHR_lights_punctual: { lights: [{ type: "spot", spot: {}, intensity: 40, extras: { fuse: 3 } }] },
            KHR_materials_variants: { variants: [{ name: "worn" }] },
        },
        extras: "a string",
        scene: 1,
        scenes: [
            { name: "second", nodes: [10, 0, 12] },
            { nodes: [0, 8, 4, 5, 6], extras: { fog: true } },
        ],
        ...lists,
        skins: [{ joints: [6, 7], inverseBindMatrices: builder.accessor([identity, identity]) }],
        animations: [
            { name: "kick", samplers: [sampler], channels: [{ sampler: 0, target: { node: 7, path: "translation" } }] },
        ],
        cameras: [{ type: "perspective", perspective: { yfov: 0.7, znear: 0.01, aspectRatio: 1.5 } }],
        materials: [
            { name: "plain", doubleSided: true, pbrMetallicRoughness: { baseColorTexture: { index: 0 } } },
            { occlusionTexture: detail, extensions: { ACME_physics: { friction: 1 } } },
            { occlusionTexture: detail, emissiveTexture: { index: 1, texCoord: 2 } },
            { name: "unused", emissiveTexture: { index: 2 } },
            { extensions: { ACME_physics: { wearTexture: { index: 3 } } } },
        ],
        textures: [{ source: 0, sampler: 0 }, { source: 1 }, { source: 2 }, { source: 3 }],
        samplers: [{ wrapS: 33648, magFilter: 9728 }],
        images: [
            { name: "inline", uri: `data:image/png;base64,${PIXEL}` },
            { mimeType: "image/png", bufferView: builder.view(Buffer.from(PIXEL, "base64")) },
            { name: "unused", uri: `data:image/png;base64,${PIXEL}` },
            { name: "after what is unused", uri: `data:image/png;base64,${PIXEL}` },
        ],
    });
}

/** Returns the paths. @param {string} folder */
export function writeScenes(folder) {
    return [writeScene(folder, "all of it", false), writeScene(folder, "packed", true)];
}

/** Two squares that cut each other. @param {string} folder */
export function writeCrossing(folder) {
    const builder = new Builder(false);
    const { POSITION, NORMAL, _WEAR } = builder.sheet(false).plain.attributes;
    const indices = builder.accessor(
        [0, 3, 15, 0, 15, 12].map((i) => [i]),
        { componentType: UNSIGNED_BYTE },
    );
    return builder.write(folder, "crossing", {
        asset: { version: "2.0" },
        scene: 0,
        scenes: [{ nodes: [0, 1] }],
        nodes: [{ mesh: 0 }, { mesh: 0, translation: [0.13, -0.5, 1], rotation: [0, 0.6, 0, 0.8], scale: [2, 2, 2] }],
        meshes: [{ primitives: [{ attributes: { POSITION, NORMAL, _WEAR }, indices }] }],
    });
}
