// A baked file's light as plain arrays, and what it says of each mesh and light. It knows no engine.
import { NAME, rootExtension } from "./format.js";
import { LightGroups } from "./groups.js";
import { meterPages } from "./meter.js";
import { readPage } from "./pages.js";
import { readProbes } from "./probes.js";
import { readSky } from "./sky.js";

/**
 * @typedef {import("./format.js").NodeExtension} NodeExtension
 * @typedef {import("./pages.js").Page} Page
 *
 * @typedef {object} Lightmap
 * @property {number} texCoord
 * @property {Page[]} pages That of both sides, or the front's and then the back's. None if no light reaches either.
 * @property {number[]} places For the front and then the back, a scale and an offset from the UVs to the page.
 * @property {number[]} litSides For each, 1, or 0 if it is black.
 *
 * @typedef {object} Surface How a primitive is lit.
 * @property {Lightmap} [lightmap] Without one, it is lit by the probes.
 * @property {Float32Array} [emission] The weight of the group that its emission is in.
 *
 * @typedef {Surface & {ignored: boolean, plain: boolean, castsShadows: boolean, receivesShadows: boolean}} Primitive
 * A plain one has no material, and was baked as matt grey, where glTF's default is white metal.
 *
 * @typedef {object} LightRole What a bake holds of a light.
 * @property {boolean} baked Its direct light is in the lightmaps.
 * @property {number} channel Its shadowmask's, or -1.
 * @property {boolean} castsShadows
 * @property {Float32Array} [weight] That of its group.
 */

export const PLAIN_ALBEDO = 0.8;

export class Lighting {
    /** @type {Page[]} */
    pages = [];
    /** @type {import("./probes.js").ProbeTable | undefined} */
    probes;
    /** The image of the reflection probes, and the side of their sharpest level.
     * @type {(Page & {size: number}) | undefined} */
    reflections;
    /** @type {import("./sky.js").Sky} */
    sky = { width: 0, height: 0, texels: new Uint16Array(), blend: () => false };
    exposure = 1;
    #json;
    #root;

    /** @param {import("./format.js").Source} source */
    constructor(source) {
        this.#json = source.json;
        this.#root = rootExtension(source);
        const { lightGroups = [], matrix, lightScale = 1 } = this.#root;
        this.groups = new LightGroups(lightGroups.map(({ name }) => name));
        /** From the bake's space to the scene's, column-major. */
        this.matrix = matrix ?? [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
        this.lightScale = lightScale;
    }

    /** @param {import("./format.js").Source} source */
    static async read(source) {
        const lighting = new Lighting(source);
        const { groups } = lighting;
        const { pages = [], probes, environment = {} } = lighting.#root;
        for (const page of pages) lighting.pages.push(await readPage(source, page, groups));
        if (probes) lighting.probes = await readProbes(source, probes, groups);
        if (probes?.reflections?.probes.length)
            lighting.reflections = {
                ...(await readPage(source, probes.reflections, groups)),
                size: probes.reflections.size,
            };
        lighting.sky = await readSky(source, environment, groups.weightOf("sky"));
        lighting.blend();
        lighting.exposure = meterPages(lighting.pages);
        return lighting;
    }

    /** Applies the groups' weights. The probes' texels change, and it says whether the sky's did. */
    blend() {
        for (const part of [...this.pages, this.reflections, this.probes]) part?.blend();
        return this.sky.blend();
    }

    /** The environment's sun, if there is one. */
    get sun() {
        const { towardSun = [0, 1, 0], sunColor = [1, 1, 1], sunLux, sunMode = "baked" } = this.#root.environment ?? {};
        /** @type {LightRole} */
        const role = {
            baked: sunMode === "baked",
            channel: this.#root.sunShadowmaskChannel ?? -1,
            castsShadows: true,
            weight: this.groups.names.includes("sun") ? this.groups.weightOf("sun") : undefined,
        };
        return sunLux ? { toward: towardSun, color: sunColor, lux: sunLux, role } : undefined;
    }

    /** @param {number} node One that has a light. @returns {LightRole} */
    roleOf(node) {
        const { shadowmaskChannel = -1, lightShadows = true, lightGroup } = this.#extensionOf(node);
        return {
            baked: this.#root.bakedLights?.includes(node) ?? false,
            channel: shadowmaskChannel,
            castsShadows: lightShadows,
            weight: lightGroup === undefined ? undefined : this.groups.weightOf(lightGroup),
        };
    }

    /** @param {number} node @param {number} index In the node's mesh. @returns {Primitive} */
    primitiveOf(node, index) {
        const { primitives, castShadows = true, receiveShadows = true, emissionGroup } = this.#extensionOf(node);
        const { mesh, extras } = this.#json.nodes[node];
        const material = this.#json.materials?.[this.#json.meshes[mesh].primitives[index].material];
        const entry = primitives?.[index];
        const group = material?.extensions?.[NAME]?.emissionGroup ?? emissionGroup;
        const passesLight =
            material?.alphaMode === "BLEND" || material?.extensions?.KHR_materials_transmission?.transmissionFactor;
        return {
            lightmap: entry ? this.#lightmapOf(entry) : undefined,
            emission: group === undefined ? undefined : this.groups.weightOf(group),
            ignored: !entry && [extras, material?.extras].some((own) => /^ignore$/i.test(own?.luxel_role)),
            plain: !material,
            castsShadows: castShadows && !passesLight,
            receivesShadows: receiveShadows,
        };
    }

    /** @param {number} node @returns {NodeExtension} */
    #extensionOf(node) {
        return this.#json.nodes[node].extensions?.[NAME] ?? {};
    }

    /** @param {{texCoord?: number, front?: import("./format.js").Side, back?: import("./format.js").Side}} entry
     * @returns {Lightmap} */
    #lightmapOf({ texCoord = 1, front, back }) {
        const sides = [front, back];
        return {
            texCoord,
            pages: [...new Set(sides.flatMap((side) => (side ? this.pages[side.page] : [])))],
            places: sides.flatMap((side) => [...(side?.scale ?? [1, 1]), ...(side?.offset ?? [0, 0])]),
            litSides: sides.map((side) => Number(Boolean(side))),
        };
    }
}

/** What a shader for a surface must do. GLSL has these as macros.
 * @param {Lighting} lighting @param {Surface} surface
 * @param {{bumps: boolean, ownReflections: boolean}} material Whether it has a normal map, and an environment map. */
export function featuresOf({ probes, reflections }, { lightmap }, { bumps, ownReflections }) {
    const pages = lightmap?.pages ?? [];
    const masks = pages.length ? Math.min(...pages.map((page) => page.shadowmasks?.depth ?? 0)) : 0;
    return {
        LUXEL_LIGHTMAP: Number(Boolean(lightmap)),
        LUXEL_PAGES: pages.length,
        LUXEL_DIRECTIONS: Number(bumps && pages.length > 0 && pages.every((page) => page.directions)),
        LUXEL_SHADOWMASKS: lightmap ? masks : (probes?.shadowmasks ?? 0),
        LUXEL_REFLECTIONS: Number(Boolean(reflections) && !ownReflections),
    };
}
