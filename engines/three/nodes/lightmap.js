// A lightmap's light and shadowmasks.
import { attribute, frontFacing, If, mix, uniform, varying, vec3, vec4 } from "three/tsl";
import { Vector4 } from "three/webgpu";
import { luminance, sampleLayers, sumOf, termsReader } from "./common.js";

/** @typedef {import("./common.js").Node} Node */

// Multisampling would otherwise extrapolate it into another chart.
/** @type {Node} */
const lightmapUv = varying(attribute("luxelUv", "vec2")).setInterpolation("perspective", "centroid");

/** The front's and the back's. Materials that differ only in these share a shader. @type {Node[]} */
const places = [0, 4].map((offset) => {
    const value = new Vector4();
    return uniform(value).onObjectUpdate(({ material }) =>
        value.fromArray(/** @type {any} */ (material).luxel.surface.lightmap.places, offset),
    );
});

/** How light from a mean direction shades a normal. @param {Node} mean @param {Node} normal @returns {Node} */
function response(mean, normal) {
    const cosine = mean.dot(normal).div(mean.length().max(1e-6));
    return mix(cosine.mul(0.5).add(0.5), cosine.max(0), mean.length().mul(3).sub(2).saturate()).add(0.02);
}

/** @param {import("./common.js").Shared} shared @param {import("../../core/lighting.js").Lightmap} lightmap
 * @param {{LUXEL_DIRECTIONS: number, LUXEL_SHADOWMASKS: number}} features @param {Node} smoothNormal
 * @param {Node} normal
 * @returns {import("./common.js").Baked} */
export function readLightmap(shared, { pages, litSides }, features, smoothNormal, normal) {
    const light = vec3(0).toVar();
    const masks = Array.from({ length: pages.length ? features.LUXEL_SHADOWMASKS : 4 }, () => vec4(0).toVar());
    const uvs = lightmapUv.toVar();

    /** @param {number} side */
    function read(side) {
        const page = pages[side] ?? pages[0];
        const uv = uvs.mul(places[side].xy).add(places[side].zw).toVar();
        const terms = termsReader(shared, page)(uv);
        light.assign(sumOf(terms));
        if (page.shadowmasks) sampleLayers(shared, page.shadowmasks, uv).forEach((texel, i) => masks[i]?.assign(texel));
        if (!features.LUXEL_DIRECTIONS || !page.directions) return;
        const means = sampleLayers(shared, page.directions, uv).map(({ rgb }, i) =>
            rgb.mul(2).sub(1).mul(luminance(terms[i])),
        );
        const mean = sumOf(means).div(luminance(light).max(1e-20)).toVar();
        light.mulAssign(response(mean, normal).div(response(mean, smoothNormal)).min(4));
    }
    if (litSides[0]) If(frontFacing, () => void read(0));
    if (litSides[1]) If(frontFacing.not(), () => void read(1));
    return { light, masks };
}
