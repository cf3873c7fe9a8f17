// Reads a baked file with Babylon.js's glTF loader.
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { registerBuiltInGLTFExtensions } from "@babylonjs/loaders/glTF/2.0/Extensions/dynamic.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";
import {
    registeredGLTFExtensions,
    registerGLTFExtension,
} from "@babylonjs/loaders/glTF/2.0/glTFLoaderExtensionRegistry.js";
import { decompress } from "fzstd";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { NAME } from "../core/format.js";
import { Lighting } from "../core/lighting.js";

/**
 * @typedef {import("@babylonjs/loaders/glTF/2.0/glTFLoader.js").GLTFLoader} GLTFLoader
 * @typedef {import("@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js").IBufferView} BufferView
 * @typedef {import("@babylonjs/loaders/glTF/2.0/glTFLoaderInterfaces.js").INode} GltfNode
 */

/** The loader's extension. It is idle unless readBake() has set its options. */
class Reader {
    name = NAME;
    order = 1; // Before Babylon.js's own meshopt extension, which fetches its decoder from another site.
    enabled = true;
    #loader;
    /** @type {{url: string, done: (lighting: Promise<Lighting>, nodes: GltfNode[]) => void} | undefined} */
    #job;
    /** @type {Map<BufferView, Promise<Uint8Array>>} */
    #decoded = new Map();

    /** @param {GLTFLoader} loader */
    constructor(loader) {
        this.#loader = loader;
        this.#job = /** @type {any} */ (loader.parent.extensionOptions[NAME]);
    }

    dispose() {}

    /** The loader's buffers last only until its scene is done, so that waits for the light.
     * @param {string} context @param {any} scene */
    loadSceneAsync(context, scene) {
        if (!this.#job) return null;
        const { gltf } = this.#loader;
        const lighting = Lighting.read({
            name: this.#job.url,
            json: gltf,
            view: async (index) => {
                const view = /** @type {BufferView[]} */ (gltf.bufferViews)[index];
                const { buffer, byteOffset, byteLength } = await this.#loader.loadBufferViewAsync(
                    `/bufferViews/${index}`,
                    view,
                );
                return new Uint8Array(buffer, byteOffset, byteLength);
            },
            inflate: (frame) => decompress(frame),
        });
        this.#job.done(lighting, gltf.nodes ?? []);
        return Promise.all([this.#loader.loadSceneAsync(context, scene), lighting]).then(() => {});
    }

    /** @param {string} context @param {BufferView} view */
    loadBufferViewAsync(context, view) {
        const packed = /** @type {any} */ (view.extensions?.EXT_meshopt_compression);
        if (!this.#job || !packed) return null;
        const { buffer, byteOffset = 0, byteLength, count, byteStride, mode, filter } = packed;
        const from = /** @type {any[]} */ (this.#loader.gltf.buffers)[buffer];
        const decoded =
            this.#decoded.get(view) ??
            this.#loader
                .loadBufferAsync(context, from, byteOffset, byteLength)
                .then((bytes) =>
                    MeshoptDecoder.decodeGltfBufferAsync(
                        count,
                        byteStride,
                        /** @type {Uint8Array} */ (bytes),
                        mode,
                        filter,
                    ),
                );
        this.#decoded.set(view, decoded);
        return decoded;
    }
}

/** @param {string} url @param {import("@babylonjs/core/scene.js").Scene} scene */
export async function readBake(url, scene) {
    if (!registeredGLTFExtensions.has("KHR_lights_punctual")) registerBuiltInGLTFExtensions();
    if (!registeredGLTFExtensions.has(NAME)) registerGLTFExtension(NAME, false, (loader) => new Reader(loader));
    /** @type {{lighting: Promise<Lighting>, nodes: GltfNode[]}[]} */
    const results = [];
    const done = (/** @type {Promise<Lighting>} */ lighting, /** @type {GltfNode[]} */ nodes) =>
        results.push({ lighting, nodes });
    const container = await LoadAssetContainerAsync(url, scene, {
        pluginExtension: ".glb",
        // Each node has a lightmap of its own, so none can be an instance.
        pluginOptions: {
            gltf: { createInstances: false, animationStartMode: 0, extensionOptions: { [NAME]: { url, done } } },
        },
    });
    if (!results.length) throw new Error(`${url}: has no scene`);
    return { container, lighting: await results[0].lighting, nodes: results[0].nodes };
}
