// Reads glTF files, sharing no code with Luxel: compressed data goes through its makers' own decoders.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { MeshoptDecoder } from "meshoptimizer";

const draco = await createRequire(import.meta.url)("draco3d").createDecoderModule();
await MeshoptDecoder.ready;

export const DRACO = "KHR_draco_mesh_compression";
export const MESHOPT = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/** @type {Record<string, number>} */
export const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

/** @type {Record<number, {name: string, size: number, unit: number}>} `unit` stands for 1, where normalised. */
export const COMPONENTS = {
    5120: { name: "Int8", size: 1, unit: 127 },
    5121: { name: "Uint8", size: 1, unit: 255 },
    5122: { name: "Int16", size: 2, unit: 32767 },
    5123: { name: "Uint16", size: 2, unit: 65535 },
    5125: { name: "Uint32", size: 4, unit: 1 },
    5126: { name: "Float32", size: 4, unit: 1 },
};

/**
 * @typedef {object} Column An accessor's numbers, as what they stand for.
 * @property {Float64Array} values
 * @property {number} width
 * @property {number} step Between neighbouring values: 0 for floats, and 1 for whole numbers.
 * @property {any} accessor
 */

/** @param {any} accessor @param {Float64Array} stored @returns {Column} */
function column(accessor, stored) {
    const { unit } = COMPONENTS[accessor.componentType];
    const values = accessor.normalized ? stored.map((value) => Math.fround(Math.max(value / unit, -1))) : stored;
    const step = accessor.normalized ? 1 / unit : Number(accessor.componentType !== 5126);
    return { values, width: WIDTHS[accessor.type], step, accessor };
}

/** @param {Buffer} bytes @param {number} componentType @param {number} count @param {number} width */
function unpack(bytes, componentType, count, width, stride = width * COMPONENTS[componentType].size, rows = width) {
    const { name, size } = COMPONENTS[componentType];
    const columnSize = rows < width ? (rows * size + 3) & ~3 : 0;
    const view = /** @type {any} */ (new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
    const get = view[`get${name}`].bind(view);
    const values = new Float64Array(count * width);
    for (let i = 0; i < count; i++)
        for (let k = 0; k < width; k++)
            values[i * width + k] = get(i * stride + Math.floor(k / rows) * columnSize + (k % rows) * size, true);
    return values;
}

export class Gltf {
    /** @param {string} path */
    constructor(path) {
        this.path = path;
        this.file = readFileSync(path);
        const binary = this.file.toString("latin1", 0, 4) === "glTF";
        const end = binary ? 20 + this.file.readUInt32LE(12) : this.file.length;
        /** @type {any} */
        this.json = JSON.parse(new TextDecoder().decode(this.file.subarray(binary ? 20 : 0, end)));
        /** @type {Buffer[]} */
        this.buffers = this.list("buffers").map(({ uri }) => (uri ? this.resource(uri) : this.file.subarray(end + 8)));
        this.views = this.list("bufferViews").map((view) => this.#decodeView(view));
    }

    /** @param {string} name @returns {any[]} */
    list(name) {
        return this.json[name] ?? [];
    }

    /** @param {string} uri */
    resource(uri) {
        if (uri.startsWith("data:")) return Buffer.from(uri.slice(uri.indexOf(",") + 1), "base64");
        return readFileSync(join(dirname(this.path), decodeURIComponent(uri)));
    }

    /** @param {any} view */
    #decodeView(view) {
        const packed = MESHOPT.map((name) => view.extensions?.[name]).find(Boolean);
        const { buffer, byteOffset = 0, byteLength } = packed ?? view;
        const bytes = this.buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
        if (!packed) return bytes;
        const plain = Buffer.alloc(packed.count * packed.byteStride);
        MeshoptDecoder.decodeGltfBuffer(plain, packed.count, packed.byteStride, bytes, packed.mode, packed.filter);
        return plain;
    }

    /** @param {{bufferView: number, byteOffset?: number}} place */
    #bytesAt(place) {
        return this.views[place.bufferView].subarray(place.byteOffset ?? 0);
    }

    /** @param {number} index */
    accessor(index) {
        const accessor = this.json.accessors[index];
        const { componentType, count, sparse, type } = accessor;
        const width = WIDTHS[type];
        const rows = type.startsWith("MAT") ? Math.sqrt(width) : width;
        const size = rows * COMPONENTS[componentType].size;
        const packed = rows < width ? rows * ((size + 3) & ~3) : size;
        const stride = this.json.bufferViews?.[accessor.bufferView]?.byteStride ?? packed;
        const values =
            accessor.bufferView === undefined
                ? new Float64Array(count * width)
                : unpack(this.#bytesAt(accessor), componentType, count, width, stride, rows);
        if (sparse) {
            const changed = unpack(this.#bytesAt(sparse.values), componentType, sparse.count, width, packed, rows);
            unpack(this.#bytesAt(sparse.indices), sparse.indices.componentType, sparse.count, 1).forEach((at, i) =>
                values.set(changed.subarray(i * width, (i + 1) * width), at * width),
            );
        }
        return column(accessor, values);
    }

    /** Replaces what Draco holds of the columns, and returns its indices.
     * @param {any} extension @param {Map<string, Column>} columns */
    #decodeDraco(extension, columns) {
        const [decoder, mesh, face] = [new draco.Decoder(), new draco.Mesh(), new draco.DracoInt32Array()];
        const bytes = this.views[extension.bufferView];
        if (!decoder.DecodeArrayToMesh(bytes, bytes.length, mesh).ok()) throw new Error("the Draco data is broken");
        for (const [name, { accessor }] of columns) {
            if (!(name in extension.attributes)) continue;
            const attribute = decoder.GetAttributeByUniqueId(mesh, extension.attributes[name]);
            const real = accessor.componentType === 5126;
            const array = real ? new draco.DracoFloat32Array() : new draco.DracoInt32Array();
            decoder[real ? "GetAttributeFloatForAllPoints" : "GetAttributeInt32ForAllPoints"](mesh, attribute, array);
            const stored = new Float64Array(array.size()).map((_, i) => array.GetValue(i));
            columns.set(name, column(accessor, stored));
            draco.destroy(array);
        }
        const indices = new Float64Array(3 * mesh.num_faces()).map((_, i) => {
            if (i % 3 === 0) decoder.GetFaceFromMesh(mesh, i / 3, face);
            return face.GetValue(i % 3);
        });
        [decoder, mesh, face].forEach((object) => draco.destroy(object));
        return indices;
    }

    /** A primitive's indices, and a column for each attribute. Those of morph targets are named as "POSITION@0".
     * @param {any} primitive */
    vertices(primitive) {
        /** @type {Map<string, Column>} */
        const columns = new Map();
        [primitive.attributes, ...(primitive.targets ?? [])].forEach((attributes, i) => {
            for (const name in attributes) columns.set(i ? `${name}@${i - 1}` : name, this.accessor(attributes[name]));
        });
        const packed = primitive.extensions?.[DRACO];
        if (packed) return { columns, indices: this.#decodeDraco(packed, columns) };
        if (primitive.indices !== undefined) return { columns, indices: this.accessor(primitive.indices).values };
        return { columns, indices: new Float64Array(columns.get("POSITION")?.accessor.count ?? 0).map((_, i) => i) };
    }
}
