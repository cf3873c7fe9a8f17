// Loads a Luxel bake into three.js, for WebGLRenderer: a baked .glb, or its web form. MIT licence.
//
//     const bake = await loadBake("house.glb");
//     scene.add(bake.scene);
//     scene.background = bake.sky;
//     bake.lightWithProbes(player);
import { Bake } from "./bake.js";
import { webglShading } from "./webgl_shading.js";

export { Bake };

/** @param {string} url
 * @param {import("three/addons/loaders/GLTFLoader.js").GLTFLoader} [loader] One of your own, say with a Draco
 * decoder. */
export const loadBake = (url, loader) => Bake.load(url, webglShading, loader);
