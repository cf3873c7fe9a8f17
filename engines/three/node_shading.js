// Baked light for WebGPURenderer, added to a material's lighting model. That renderer copies the members of a classic
// material onto a node material, so the same hooks serve both kinds.
import * as TSL from "three/tsl";
import { LightingNode, Matrix3 } from "three/webgpu";
import { featuresOf } from "../core/lighting.js";
import { following } from "./nodes/common.js";
import { readLightmap } from "./nodes/lightmap.js";
import { readProbes } from "./nodes/probes.js";
import { readReflections } from "./nodes/reflections.js";

/**
 * @typedef {import("./nodes/common.js").Node} Node
 * @typedef {import("./bake.js").LitMaterial} LitMaterial
 * @typedef {import("./bake.js").Shared} Shared
 */

/** @type {Record<string, Node>} */
const {
    cameraViewMatrix,
    getGeometryRoughness,
    materialEmissive,
    negateOnBackSide,
    normalView,
    normalViewGeometry,
    positionWorld,
    uniform,
    vec4,
} = TSL;

/** @type {WeakMap<object, number>} */
const ids = new WeakMap();
let nextId = 0;
/** @param {object} object */
const idOf = (object) => ids.get(object) ?? ids.set(object, nextId++).get(object);

/** @param {LitMaterial & {envNode?: Node, normalNode?: Node}} material */
const features = ({ luxel, normalMap, normalNode, envMap, envNode }) =>
    featuresOf(luxel.shared.lighting, luxel.surface, {
        bumps: !!(normalMap || normalNode),
        ownReflections: !!(envMap || envNode),
    });

/** An environment map, less its diffuse light, which the bake has. */
class ReflectionsOnly extends LightingNode {
    /** @param {Node} environment */
    constructor(environment) {
        super();
        this.environment = environment;
    }

    /** @param {Node} builder */
    setup(builder) {
        const before = builder.context.irradiance.toVar();
        this.environment.build(builder);
        builder.context.irradiance.assign(before);
        return undefined;
    }
}

/** The bake's light at the point that is being shaded. @param {LitMaterial} material @param {Node} builder */
function readBake(material, builder) {
    const { shared, surface } = material.luxel;
    const bakeFromWorld = uniform(shared.bakeFromWorld()).onRenderUpdate(shared.bakeFromWorld);
    const normalMatrix = new Matrix3();
    const normals = uniform(normalMatrix).onRenderUpdate(() => normalMatrix.getNormalMatrix(shared.bakeFromWorld()));
    const inWorld = (/** @type {Node} */ viewed) => viewed.transformNormalByInverseViewMatrix(cameraViewMatrix);
    const normalInBake = (/** @type {Node} */ viewed) => normals.mul(inWorld(viewed)).normalize().toVar();
    const point = { position: bakeFromWorld.mul(vec4(positionWorld, 1)).xyz.toVar(), normal: normalInBake(normalView) };
    const smoothNormal = normalInBake(
        builder.isFlatShading() ? normalViewGeometry : negateOnBackSide(normalViewGeometry),
    );
    const { light, masks } = surface.lightmap
        ? readLightmap(shared, surface.lightmap, features(material), smoothNormal, point.normal)
        : readProbes(shared, point, features(material).LUXEL_SHADOWMASKS);
    /** @type {(normal: Node, roughness: Node) => Node} The normal is in the camera's space. */
    const reflection = (normal, roughness) => {
        const toEye = bakeFromWorld
            .mul(vec4(inWorld(TSL.positionViewDirection), 0))
            .xyz.normalize()
            .toVar();
        return readReflections(shared, point, light, { toEye, normal: normalInBake(normal), roughness });
    };
    return { light, masks, reflection };
}

/** @param {Node} model A LightingModel. @param {LitMaterial} material @param {boolean} reflects */
function addToModel(model, material, reflects) {
    const { shared, surface } = material.luxel;
    const { start, direct, indirect } = model;
    /** @type {ReturnType<typeof readBake>} */
    let bake;
    model.isRequired = () => true;
    model.start = (/** @type {Node} */ builder) => {
        bake = readBake(material, builder);
        start.call(model, builder);
    };
    model.direct = (/** @type {Node} */ input, /** @type {Node} */ builder) => {
        const { light } = input.lightNode;
        const { baked, channel } = shared.roleOf(light);
        let { lightColor, reflectedLight } = input;
        // The probes' shadowmasks are coarse, so a shadow map takes their place.
        const mapped = light?.castShadow && builder.renderer.shadowMap.enabled && builder.object.receiveShadow;
        const mask = bake.masks[channel >> 2];
        if (mask && (surface.lightmap || !mapped)) lightColor = lightColor.mul(mask["xyzw"[channel & 3]]);
        // A baked light gives only its highlight, and no more of that than the lightmap shows to have arrived.
        if (baked && surface.lightmap) {
            lightColor = lightColor.min(bake.light.mul(Math.PI).div(normalView.dot(input.lightDirection).max(1e-3)));
            reflectedLight = { ...reflectedLight, directDiffuse: TSL.vec3(0).toVar() };
        }
        direct.call(model, { ...input, lightColor, reflectedLight }, builder);
    };
    model.indirect = (/** @type {Node} */ builder) => {
        builder.context.irradiance.addAssign(bake.light.mul(Math.PI));
        if (reflects && "clearcoatRadiance" in model) {
            const roughness = TSL.max(builder.material.roughnessNode ?? TSL.materialRoughness, getGeometryRoughness());
            builder.context.radiance.addAssign(
                bake.reflection(model.anisotropy ? TSL.bentNormalView : normalView, roughness),
            );
            model.clearcoatRadiance?.addAssign(bake.reflection(TSL.clearcoatNormalView, TSL.clearcoatRoughness));
        }
        indirect.call(model, builder);
    };
    return model;
}

/** @type {import("./bake.js").Shading} */
export function nodeShading(material) {
    /** The material's own method, or else that of the node material that it has become.
     * @param {string} name @returns {(self: Node, builder?: Node) => Node} */
    function former(name) {
        const own = Object.hasOwn(material, name) ? Reflect.get(material, name) : undefined;
        return (self, builder) => (own ?? Object.getPrototypeOf(self)[name]).call(self, builder);
    }
    const [cacheKey, environment, lighting, lightingModel] = [
        "customProgramCacheKey",
        "setupEnvironment",
        "setupLighting",
        "setupLightingModel",
    ].map(former);
    /** Reflection probes outrank the scene's environment map. @type {(self: Node, builder: Node) => Node} */
    const environmentOf = (self, builder) => (features(material).LUXEL_REFLECTIONS ? null : environment(self, builder));

    Object.assign(material, {
        luxelNode: TSL.float(0), // The renderer updates the uniforms only of a material that has a node.
        customProgramCacheKey() {
            const { shared, surface } = material.luxel;
            const read = [shared, surface.emission ?? [], surface.lightmap?.pages ?? []].flat().map(idOf);
            return `${cacheKey(this)} luxel ${read} ${surface.lightmap?.litSides} ${Object.values(features(material))}`;
        },
        setupEnvironment(/** @type {Node} */ builder) {
            const node = environmentOf(this, builder);
            return node && new ReflectionsOnly(node);
        },
        setupLightingModel(/** @type {Node} */ builder) {
            return addToModel(lightingModel(this, builder), material, !environmentOf(this, builder));
        },
        /** @this {Node} */
        setupLighting(/** @type {Node} */ builder) {
            const [{ emissiveNode }, { emission }] = [this, material.luxel.surface];
            if (emission) this.emissiveNode = (emissiveNode ?? materialEmissive).mul(following(emission));
            const outgoing = lighting(this, builder);
            this.emissiveNode = emissiveNode;
            return outgoing;
        },
    });
}
