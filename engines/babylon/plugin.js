// Baked light in Babylon.js's PBR material, as a material plugin. One material serves many lightmaps, since a mesh's
// place in the pages goes with its geometry.
import { MaterialPluginBase } from "@babylonjs/core/Materials/materialPluginBase.js";
import { RegisterClass } from "@babylonjs/core/Misc/typeStore.js";
import { bindingsOf, FRAGMENT, VERTEX, VERTEX_MAIN } from "../core/glsl.js";
import { featuresOf } from "../core/lighting.js";

/**
 * @typedef {import("@babylonjs/core/Materials/PBR/pbrMaterial.js").PBRMaterial} PBRMaterial
 * @typedef {import("@babylonjs/core/Meshes/abstractMesh.js").AbstractMesh} AbstractMesh
 * @typedef {import("../core/lighting.js").Surface} Surface
 *
 * @typedef {object} Shared What all materials of one bake read.
 * @property {import("../core/lighting.js").Lighting} lighting
 * @property {import("./textures.js").Textures} textures
 * @property {(light: import("@babylonjs/core/Lights/light.js").Light) => {baked: boolean, channel: number}} roleOf
 * @property {() => import("@babylonjs/core/Maths/math.vector.js").Matrix} bakeFromWorld
 */

/** By geometry, which a mesh's clones and instances share. @type {WeakMap<object, Surface>} */
export const surfaces = new WeakMap();

const DEFINITIONS = /* glsl */ `
    ${FRAGMENT}
    uniform vec2 luxelLights[LUXEL_LIGHTS];
`;

const BEGIN = /* glsl */ `
    luxel_begin(vPositionW, geometricNormalW, normalW, !gl_FrontFacing);
`;

// After each light. luxelLights has its shadowmask's channel, and whether the lightmap has its light. Such a light
// gives only its highlight, and no more of that than the lightmap shows to have arrived.
const DIRECT = /* glsl */ `
    #ifdef LUXEL
    shadow *= luxel_visibility(int(luxelLights[int(numLights)].x));
    if (luxelLights[int(numLights)].y > 0.0) {
        shadow = min(shadow, luxel_luminance(luxelLight) / max(luxel_luminance(info.diffuse), 1e-20));
        info.diffuse = vec3(0.0);
        #ifdef SS_TRANSLUCENCY
        info.diffuseTransmission = vec3(0.0);
        #endif
    }
    #endif
`;

// Baked light has the sky's, so an environment map gives only reflections, and only where no reflection probe does.
// Each layer gets what those above it have not reflected.
const INDIRECT = /* glsl */ `
    finalEmissive *= luxelEmission;
    #ifndef UNLIT
    vec3 luxelSpecular = colorSpecularEnvironmentReflectance;
    vec3 luxelDiffuse = surfaceAlbedo * luxelLight, luxelLayers = vec3(0.0);
    #if defined(ENVIRONMENTBRDF) && defined(MS_BRDF_ENERGY_CONSERVATION)
    luxelSpecular *= coloredEnergyConservationFactor;
    #endif
    #if defined(ENVIRONMENTBRDF) && defined(METALLICWORKFLOW)
    vec3 luxelF0 = vec3(vReflectivityColor.a * metallicReflectanceFactors.a);
    luxelDiffuse *= 1.0 - getReflectanceFromBRDFLookup(luxelF0, vec3(metallicReflectanceFactors.a), environmentBrdf);
    #ifdef LEGACY_SPECULAR_ENERGY_CONSERVATION
    // This mode has already dimmed the albedo, by the reflectance head on.
    luxelDiffuse /= 1.0 - luxelF0 * metallicReflectanceFactors.rgb;
    #if defined(SS_REFRACTION) && defined(SS_ALBEDOFORREFRACTIONTINT)
    subSurfaceOut.finalRefraction /= 1.0 - luxelF0 * metallicReflectanceFactors.rgb;
    #endif
    #endif
    #endif
    #if defined(SS_REFRACTION) && !defined(LEGACY_SPECULAR_ENERGY_CONSERVATION)
    luxelDiffuse *= subSurfaceOut.refractionOpacity;
    #endif
    #ifdef SS_TRANSLUCENCY
    luxelDiffuse *= 1.0 - subSurfaceOut.translucencyIntensity;
    #endif
    #if defined(SHEEN) && defined(ENVIRONMENTBRDF)
    vec3 luxelSheen = getBRDFLookup(NdotV, sheenOut.sheenRoughness);
    luxelLayers += luxelLight * getSheenReflectanceFromBRDFLookup(sheenOut.sheenColor, luxelSheen);
    #endif
    #ifdef CLEARCOAT
    luxelDiffuse *= clearcoatOut.conservationFactor;
    #ifdef ENVIRONMENTBRDF
    vec3 luxelCoatNormal = clearcoatOut.clearCoatNormalW;
    vec3 luxelCoat = getBRDFLookup(absEps(dot(luxelCoatNormal, viewDirectionW)), clearcoatOut.clearCoatRoughness);
    luxelCoat = getReflectanceFromBRDFLookup(vec3(vClearCoatRefractionParams.x), luxelCoat);
    luxelCoat *= luxel_reflection(viewDirectionW, luxelCoatNormal, clearcoatOut.clearCoatRoughness);
    luxelLayers += clearcoatOut.clearCoatIntensity * luxelCoat;
    #endif
    #endif
    finalAmbient += luxelDiffuse * aoOut.ambientOcclusionColor;

    #ifdef REFLECTION
    finalIrradiance = vec3(0.0);
    #endif
    #if !defined(REFLECTION) || LUXEL_REFLECTIONS > 0
    #ifdef ANISOTROPIC
    luxelSpecular *= luxel_reflection(viewDirectionW, anisotropicOut.anisotropicNormal, roughness);
    #else
    luxelSpecular *= luxel_reflection(viewDirectionW, normalW, roughness);
    #endif
    finalAmbient += luxelSpecular + luxelLayers;
    #ifdef REFLECTION
    finalRadianceScaled = vec3(0.0);
    #if defined(SHEEN) && defined(ENVIRONMENTBRDF)
    sheenOut.finalSheenRadianceScaled = vec3(0.0);
    #endif
    #ifdef CLEARCOAT
    clearcoatOut.finalClearCoatRadianceScaled = vec3(0.0);
    #endif
    #endif
    #endif
    #endif
`;

/** @param {string} code */
const ifLit = (code) => `\n#ifdef LUXEL\n${code}\n#endif\n`;
const CODE = {
    vertex: { CUSTOM_VERTEX_DEFINITIONS: ifLit(VERTEX), CUSTOM_VERTEX_MAIN_END: ifLit(VERTEX_MAIN) },
    fragment: {
        CUSTOM_FRAGMENT_DEFINITIONS: ifLit(DEFINITIONS),
        CUSTOM_FRAGMENT_BEFORE_LIGHTS: ifLit(BEGIN),
        "!aggShadow\\+=shadow;": `${DIRECT}\naggShadow+=shadow;`,
        CUSTOM_FRAGMENT_BEFORE_FINALCOLORCOMPOSITION: ifLit(INDIRECT),
    },
};

/** @type {any} */
const NO_LIGHTING = {};
const NAMES = bindingsOf(NO_LIGHTING, {});
const DEFINES = {
    LUXEL: false,
    LUXEL_LIGHTS: 1,
    ...featuresOf(NO_LIGHTING, {}, { bumps: false, ownReflections: false }),
};

export class LuxelPlugin extends MaterialPluginBase {
    /** @type {Shared | undefined} */
    shared;

    /** @param {PBRMaterial} material */
    constructor(material) {
        super(material, "Luxel", 200, DEFINES);
        this.registerForExtraEvents = true;
        this._enable(true);
    }

    /** @param {PBRMaterial} material @param {Shared} shared */
    static light(material, shared) {
        const plugin = /** @type {LuxelPlugin} */ (
            material.pluginManager?.getPlugin("Luxel") ?? new LuxelPlugin(material)
        );
        plugin.shared = shared;
        plugin.markAllDefinesAsDirty();
    }

    getClassName() {
        return "LuxelPlugin";
    }

    /** For material.clone(). @param {LuxelPlugin} plugin */
    copyTo(plugin) {
        plugin.shared = this.shared;
    }

    /** @param {string} stage */
    getCustomCode(stage) {
        return stage === "vertex" ? CODE.vertex : CODE.fragment;
    }

    /** @param {Record<string, any>} defines @param {unknown} _scene @param {AbstractMesh} mesh */
    prepareDefines(defines, _scene, mesh) {
        const { bumpTexture, reflectionTexture, maxSimultaneousLights } = /** @type {PBRMaterial} */ (this._material);
        const surface = this.#surfaceOf(mesh);
        const material = { bumps: !!bumpTexture, ownReflections: !!reflectionTexture };
        const wanted =
            this.shared && surface
                ? {
                      LUXEL: true,
                      LUXEL_LIGHTS: maxSimultaneousLights + 1,
                      ...featuresOf(this.shared.lighting, surface, material),
                  }
                : DEFINES;
        if (Object.entries(wanted).some(([name, value]) => defines[name] !== value))
            Object.assign(defines, wanted).markAsUnprocessed();
    }

    /** @param {string[]} attributes @param {unknown} _scene @param {AbstractMesh} mesh */
    getAttributes(attributes, _scene, mesh) {
        if (this.#surfaceOf(mesh)?.lightmap) attributes.push("luxelUv");
    }

    /** @param {string[]} samplers */
    getSamplers(samplers) {
        samplers.push(...Object.keys(NAMES.textures));
    }

    getUniforms() {
        const { vec2, vec3, vec4 } = NAMES;
        return {
            externalUniforms: ["luxelBakeFromWorld", "luxelLights", ...Object.keys({ ...vec2, ...vec3, ...vec4 })],
        };
    }

    /** Babylon.js calls this for every mesh, even where it has no need to bind the material again.
     * @param {unknown} _buffer @param {import("@babylonjs/core/scene.js").Scene} scene @param {unknown} _engine
     * @param {import("@babylonjs/core/Meshes/subMesh.js").SubMesh} subMesh */
    hardBindForSubMesh(_buffer, scene, _engine, subMesh) {
        const [{ shared }, { effect }, mesh] = [this, subMesh, subMesh.getRenderingMesh()];
        const surface = this.#surfaceOf(mesh);
        if (!shared || !effect || !surface) return;
        const { textures, vec2, vec3, vec4 } = bindingsOf(shared.lighting, surface);
        for (const [name, image] of Object.entries(textures))
            if (image) effect.setTexture(name, shared.textures.of(image));
        for (const [name, floats] of Object.entries(vec2)) if (floats) effect.setFloatArray2(name, floats);
        for (const [name, floats] of Object.entries(vec3)) if (floats) effect.setFloatArray3(name, floats);
        for (const [name, floats] of Object.entries(vec4)) if (floats) effect.setFloatArray4(name, floats);
        effect.setMatrix("luxelBakeFromWorld", shared.bakeFromWorld());

        const roles = mesh.lightSources.flatMap((light) => {
            const { channel, baked } = shared.roleOf(light);
            if (surface.lightmap) return [channel, Number(baked)];
            // The probes' shadowmasks are coarse, so a shadow map takes their place.
            const mapped =
                mesh.receiveShadows && scene.shadowsEnabled && light.shadowEnabled && light.getShadowGenerators()?.size;
            return [mapped ? -1 : channel, 0];
        });
        effect.setFloatArray2("luxelLights", [...roles, -1, 0]);
    }

    /** None if nothing lights it. @param {AbstractMesh} mesh @returns {Surface | undefined} */
    #surfaceOf({ geometry }) {
        const surface = (geometry && surfaces.get(geometry)) ?? {};
        return surface.lightmap || this.shared?.lighting.probes ? surface : undefined;
    }
}
RegisterClass("BABYLON.LuxelPlugin", LuxelPlugin);
