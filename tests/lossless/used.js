// What a file's scenes, animations and extensions use. A bake may drop the data of anything else.

/** @typedef {import("./gltf.js").Gltf} Gltf */

/** Extensions whose numbers are no indices, or only under the names that core glTF gives them. */
const PLAIN =
    /^(LUXEL_|KHR_(materials_|texture_|lights_|draco_|meshopt_|node_|xmp|animation_)|EXT_(mesh_gpu_|meshopt_|texture_))/;

/** Each member and item at any depth, but for extras. @param {any} at @returns {[string, any][]} */
function membersOf(at) {
    if (typeof at !== "object" || !at) return [];
    return Object.entries(at).flatMap(([key, value]) => (key === "extras" ? [] : [[key, value], ...membersOf(value)]));
}

/** @param {any} at @param {string} name */
const valuesNamed = (at, name) => membersOf(at).flatMap(([key, value]) => (key === name ? [value] : []));

/** @param {Gltf} file */
export function findUsed(file) {
    /** @type {(list: string, indices: Set<number>) => any[]} */
    const items = (list, indices) => file.list(list).filter((_, i) => indices.has(i));
    /** Any number in another extension may be an index. */
    const numbers = valuesNamed(file.json, "extensions")
        .flatMap(Object.entries)
        .flatMap(([name, extension]) => (PLAIN.test(name) ? [] : membersOf(extension).map(([, value]) => value)))
        .filter(Number.isInteger);

    const scenes = file.list("scenes");
    /** @type {Set<number>} */
    const nodes = new Set(scenes.length ? scenes.flatMap((scene) => scene.nodes ?? []) : file.list("nodes").keys());
    for (const index of nodes) {
        const { children = [], skin } = file.json.nodes[index];
        for (const next of [...children, ...(file.list("skins")[skin]?.joints ?? [])]) nodes.add(next);
    }
    const skins = new Set(items("nodes", nodes).map((node) => node.skin));
    const meshes = new Set(items("nodes", nodes).map((node) => node.mesh));
    const materials = new Set(valuesNamed(items("meshes", meshes), "material"));
    const textures = new Set(valuesNamed([items("materials", materials), items("meshes", meshes)], "index"));
    const images = new Set(valuesNamed(items("textures", textures), "source"));
    /** Those that are not of meshes or instances. */
    const accessors = new Set([
        ...items("skins", skins).map((skin) => skin.inverseBindMatrices),
        ...["input", "output"].flatMap((key) => valuesNamed(file.list("animations"), key)),
    ]);
    return { nodes, skins, meshes, materials, textures, images, accessors, numbers: new Set(numbers) };
}
