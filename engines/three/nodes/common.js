// What the files of this folder share. They are ../../core/glsl.js in three's shading language, which WebGPURenderer
// compiles for either back end. Each function adds statements to the shader that is being built.
import { ivec2, texture, textureLoad, uniform, vec3 } from "three/tsl";
import { Vector3 } from "three/webgpu";

/**
 * @typedef {any} Node TSL's types do not follow a value through its conversions.
 * @typedef {import("../bake.js").Shared} Shared
 * @typedef {{position: Node, normal: Node}} Point In the bake's space.
 * @typedef {{light: Node, masks: Node[]}} Baked Irradiance / pi, and four shadowmask channels a vector.
 */

/** @param {Node} light */
export const luminance = (light) => light.dot(vec3(0.2126, 0.7152, 0.0722));

/** Reads the probes' table. @param {Shared} shared @returns {(address: Node) => Node} */
export function tableReader({ lighting, textures }) {
    const table = textures.of(/** @type {import("../../core/probes.js").ProbeTable} */ (lighting.probes));
    return (address) => textureLoad(table, ivec2(address.bitAnd(1023), address.shiftRight(10)));
}

/** @param {Shared} shared @param {import("../../core/images.js").Layers} layers @param {Node} uv @returns {Node[]} */
export const sampleLayers = ({ textures }, layers, uv) =>
    Array.from({ length: layers.depth }, (_, i) => /** @type {Node} */ (texture(textures.of(layers), uv, 0)).depth(i));

/** A uniform that follows three floats of an array. @param {Float32Array} floats @returns {Node} */
export function following(floats, offset = 0) {
    const value = new Vector3();
    return uniform(value).onRenderUpdate(() => value.fromArray(floats, offset));
}

/** Makes a sampler of each group's light, times its weight.
 * @param {Shared} shared @param {import("../../core/pages.js").Page} page @returns {(uv: Node) => Node[]} */
export function termsReader(shared, { light, factors }) {
    const uniforms = Array.from({ length: light.depth }, (_, i) => following(factors, 3 * i));
    return (uv) => sampleLayers(shared, light, uv).map((texel, i) => texel.rgb.mul(uniforms[i]).toVar());
}

/** @param {Node[]} terms */
export const sumOf = (terms) => terms.reduce((sum, term) => sum.add(term));
