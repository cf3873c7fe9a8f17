// Holds a baked file against its input, by the promises of docs/file-format.md. A loss throws.
import assert from "node:assert/strict";
import { DRACO, MESHOPT } from "./gltf.js";
import { Surface } from "./surface.js";
import { findUsed } from "./used.js";

/** @typedef {import("./gltf.js").Gltf} Gltf */
/** @typedef {import("./gltf.js").Column} Column */

const LIGHTMAP = "LUXEL_lightmap";
const INSTANCING = "EXT_mesh_gpu_instancing";

/** A copy without these members or extensions, and with no sign on a zero. @param {any} object @param {string[]} keys */
function without(object, ...keys) {
    const copy = JSON.parse(JSON.stringify(object));
    for (const key of [LIGHTMAP, ...keys]) {
        delete copy[key];
        delete copy.extensions?.[key];
    }
    if (!Object.keys(copy.extensions ?? {}).length) delete copy.extensions;
    return copy;
}

/** @param {any} after @param {any} before @param {string[]} apart */
function sameMembers(after, before, ...apart) {
    assert.deepEqual(without(after, ...apart), without(before, ...apart));
}

/** @param {string} place @param {() => void} check */
function within(place, check) {
    try {
        check();
    } catch (error) {
        throw new Error(`${place}: ${/** @type {Error} */ (error).message}`, { cause: error });
    }
}

/** @param {Gltf} file @param {string} list @param {(item: any, index: number) => void} check */
function forEach(file, list, check) {
    file.list(list).forEach((item, i) => within(`${list}[${i}]`, () => check(item, i)));
}

/** @param {Column} after @param {Column} before */
function sameColumn(after, before) {
    sameMembers(after.accessor, before.accessor, "bufferView", "byteOffset", "sparse");
    assert(
        after.values.every((value, i) => Object.is(value, before.values[i])),
        "the values differ",
    );
}

/** A piece's vertices, with its UV sets under the numbers that the input gave them.
 * @param {Gltf} output @param {any} piece @param {any} entry @param {Map<string, Column>} original */
function verticesAsBefore(output, piece, entry, original) {
    const { columns, indices } = output.vertices(piece);
    const named = new Map(columns);
    if (entry) {
        const set = `TEXCOORD_${entry.texCoord}`;
        const last = `TEXCOORD_${Object.keys(piece.attributes).filter((name) => /^TEXCOORD_/.test(name)).length - 1}`;
        checkEntry(output, /** @type {Column} */ (columns.get(set)), entry);
        named.delete(set);
        for (const [name, column] of original.has(set) ? columns : []) {
            if (name.split("@")[0] !== last) continue;
            named.delete(name);
            named.set(name.replace(last, set), column);
        }
        for (let filler = 0; filler < entry.texCoord; filler++)
            if (!original.has(`TEXCOORD_${filler}`)) named.delete(`TEXCOORD_${filler}`);
    }
    assert.deepEqual([...named.keys()].sort(), [...original.keys()].sort());
    for (const [name, { accessor }] of named) {
        const storage = ["bufferView", "byteOffset", "sparse", "count", "min", "max", "componentType", "normalized"];
        sameMembers(accessor, original.get(name)?.accessor, ...storage);
    }
    return { columns: named, indices };
}

/** @param {Gltf} output @param {Column} uvs @param {any} entry */
function checkEntry(output, uvs, entry) {
    assert(uvs.values.every(Number.isFinite), "a lightmap UV is not finite");
    for (const { page } of [entry.front, entry.back].filter(Boolean)) {
        const image = output.views[output.json.extensions[LIGHTMAP].pages[page].bufferView];
        assert.equal(image.toString("latin1", 1, 7), "KTX 20");
        assert.deepEqual([image.readUInt32LE(12), image.readUInt32LE(44)], [97, 2], "not half floats in Zstandard");
    }
}

/** Takes the pieces of one primitive off the front of both lists.
 * @param {Gltf} input @param {any} primitive @param {Gltf} output @param {any[]} pieces @param {any[]} entries */
function samePrimitive(input, primitive, output, pieces, entries) {
    const original = input.vertices(primitive);
    const mode = primitive.mode ?? 4;
    const surface = mode >= 4 && original.columns.has("POSITION") ? new Surface(original, mode) : null;
    do {
        const [piece, entry] = [pieces.shift(), entries.shift()];
        assert(piece, `${surface?.missing.size ?? "its"} triangles are lost`);
        if (!entry && JSON.stringify(piece) === JSON.stringify(primitive)) {
            const kept = output.vertices(piece);
            for (const [name, column] of kept.columns)
                within(name, () => sameColumn(column, /** @type {Column} */ (original.columns.get(name))));
            assert.deepEqual(kept.indices, original.indices);
            return;
        }
        assert(surface, "points and lines must stay as they are");
        assert((piece.mode ?? 4) === 4 && !piece.extensions?.[DRACO], "it must be a plain list of triangles");
        sameMembers(piece, primitive, "attributes", "targets", "indices", "mode", DRACO);
        surface.find(verticesAsBefore(output, piece, entry, original.columns));
    } while (surface.missing.size);
}

class Comparison {
    /** @param {Gltf} input @param {Gltf} output */
    constructor(input, output) {
        this.input = input;
        this.output = output;
        this.used = findUsed(input);
        /** @type {Set<string>} */
        this.meshesSeen = new Set();
    }

    /** @param {number} before @param {number} after @param {any[] | undefined} entries */
    mesh(before, after, entries) {
        const key = [before, after, entries?.map((entry) => entry?.texCoord)].join();
        if (this.meshesSeen.has(key)) return;
        this.meshesSeen.add(key);
        const [mesh, baked] = [this.input.json.meshes[before], this.output.json.meshes[after]];
        const [pieces, left] = [[...baked.primitives], [...(entries ?? [])]];
        if (entries) assert.equal(entries.length, pieces.length);
        sameMembers(baked, mesh, "primitives");
        /** @type {any[]} */ (mesh.primitives).forEach((primitive, i) =>
            within(`primitives[${i}]`, () => samePrimitive(this.input, primitive, this.output, pieces, left)),
        );
        assert.equal(pieces.length, 0, "there are primitives left over");
    }

    /** @param {any} node @param {any[]} instances */
    instances(node, instances) {
        for (const [name, index] of Object.entries(node.extensions[INSTANCING].attributes)) {
            const { values, width } = this.input.accessor(index);
            assert.equal(instances.length * width, values.length, "instances are lost");
            instances.forEach((instance, i) => {
                const pose = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1], ...instance };
                const found = name.startsWith("_") ? instance.extras[name] : pose[name.toLowerCase()];
                const slack = name === "ROTATION" ? 1e-4 : 0; // It is made a unit quaternion.
                for (let k = 0; k < width; k++)
                    assert(Math.abs(found[k] - values[i * width + k]) <= slack, `instance ${i} has another ${name}`);
            });
        }
        for (const instance of instances) {
            assert.deepEqual(instance.weights, node.weights);
            this.mesh(node.mesh, instance.mesh, instance.extensions?.[LIGHTMAP]?.primitives);
        }
    }

    /** @param {any} node @param {any} baked */
    node(node, baked) {
        const instanced = node.extensions?.[INSTANCING];
        if (instanced && !baked.extensions?.[INSTANCING]) {
            /** @type {number[]} */
            const children = baked.children;
            const count = this.input.list("nodes").length;
            sameMembers(baked, node, "mesh", "weights", "children", INSTANCING);
            assert.deepEqual(
                children.filter((i) => i < count),
                node.children ?? [],
            );
            this.instances(
                node,
                children.filter((i) => i >= count).map((i) => this.output.json.nodes[i]),
            );
            return;
        }
        sameMembers(baked, node, "mesh");
        assert.equal("mesh" in baked, "mesh" in node);
        for (const index of Object.values(instanced?.attributes ?? {})) this.accessor(index);
        if ("mesh" in node) this.mesh(node.mesh, baked.mesh, baked.extensions?.[LIGHTMAP]?.primitives);
    }

    /** @param {number} index */
    accessor(index) {
        within(`accessors[${index}]`, () => sameColumn(this.output.accessor(index), this.input.accessor(index)));
    }

    /** What skins, animations and unknown extensions refer to keeps its index and its data. */
    otherData() {
        const { input, output, used } = this;
        const primitives = input.list("meshes").flatMap((mesh) => mesh.primitives);
        const outlines = primitives.map((p) => p.extensions?.CESIUM_primitive_outline?.indices);
        for (const index of input.list("accessors").keys())
            if (used.accessors.has(index) || (used.numbers.has(index) && !outlines.includes(index)))
                this.accessor(index);

        const places = input.list("accessors").flatMap((at) => [at, at.sparse?.indices, at.sparse?.values]);
        const read = new Set(
            [...places, ...input.list("images"), ...primitives.map((p) => p.extensions?.[DRACO])].map(
                (at) => at?.bufferView,
            ),
        );
        forEach(input, "bufferViews", (view, i) => {
            if (read.has(i) || !used.numbers.has(i)) return;
            sameMembers(output.json.bufferViews[i], view, "buffer", "byteOffset", ...MESHOPT);
            assert(output.views[i].equals(input.views[i]), "the bytes differ");
        });
    }

    extensionLists() {
        const text = JSON.stringify(without(this.output.json, "extensionsUsed", "extensionsRequired"));
        const before = JSON.stringify(without(this.input.json, "extensionsUsed", "extensionsRequired"));
        const spent = this.input
            .list("extensionsUsed")
            .filter((name) => before.includes(`"${name}"`) && !text.includes(`"${name}"`));
        for (const list of ["extensionsUsed", "extensionsRequired"]) {
            const names = this.input.list(list).filter((name) => !spent.includes(name));
            assert.deepEqual(this.output.list(list), list === "extensionsUsed" ? [...names, LIGHTMAP] : names);
        }
    }
}

/** @param {Gltf} input It must not be baked itself. @param {Gltf} output */
export function compare(input, output) {
    const comparison = new Comparison(input, output);
    const { used } = comparison;
    const plain = /** @type {const} */ (["skins", "materials", "textures"]);
    const lists = ["nodes", "meshes", "accessors", "bufferViews", "buffers", "images", ...plain];
    if (!input.list("scenes").length) lists.push("scenes", "scene"); // It gets one.
    sameMembers(output.json, input.json, ...lists, "asset", "extensionsUsed", "extensionsRequired");
    const { asset } = input.json;
    const hasRoom = asset.extras === undefined || asset.extras.constructor === Object;
    const root = output.json.extensions[LIGHTMAP];
    const isMarked = hasRoom && (root.pages.length > 0 || root.probes);
    sameMembers(output.json.asset, isMarked ? { ...asset, extras: { ...asset.extras, luxel_light: LIGHTMAP } } : asset);
    comparison.extensionLists();
    forEach(input, "nodes", (node, i) => {
        if (used.nodes.has(i)) comparison.node(node, output.json.nodes[i]);
        else sameMembers(output.json.nodes[i], node, "mesh", "skin", "weights", INSTANCING);
    });
    for (const list of plain)
        forEach(input, list, (item, i) => {
            if (used[list].has(i)) sameMembers(output.json[list][i], item);
            else if (list !== "textures") assert.equal(output.json[list][i].name, item.name);
        });
    forEach(input, "images", (image, i) => {
        if (!used.images.has(i)) return;
        const embedded = output.json.images[i];
        sameMembers(embedded, image, ...(image.uri ? ["uri", "bufferView", "mimeType"] : []));
        const bytes = image.uri ? input.resource(image.uri) : input.views[image.bufferView];
        assert(output.views[embedded.bufferView].equals(bytes), "the bytes differ");
    });
    comparison.otherData();
}
