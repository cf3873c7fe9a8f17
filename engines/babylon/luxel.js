// Loads a Luxel bake into Babylon.js, for its WebGL 2 engine: a baked .glb, or its web form. MIT licence.
//
//     const bake = await loadBake("house.glb", scene);
//     bake.lightWithProbes(player);
import { VertexBuffer } from "@babylonjs/core/Buffers/buffer.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import "@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { Color3 } from "@babylonjs/core/Maths/math.color.js";
import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { PLAIN_ALBEDO } from "../core/lighting.js";
import { LuxelPlugin, surfaces } from "./plugin.js";
import { readBake } from "./reading.js";
import { createSky } from "./sky.js";
import { Textures } from "./textures.js";

/**
 * @typedef {import("@babylonjs/core/scene.js").Scene} Scene
 * @typedef {import("@babylonjs/core/Lights/light.js").Light} Light
 * @typedef {import("@babylonjs/core/Meshes/mesh.js").Mesh} Mesh
 * @typedef {import("../core/lighting.js").LightRole} LightRole
 */

// Each light takes a uniform buffer. WebGL 2 promises twelve, and a material needs up to four for itself.
const MOST_LIGHTS = 8;

/** Makes a light the last that any mesh takes. @param {Light} light */
function putLast(light) {
    light.renderPriority = -1; // For meshes to come. Those that exist keep their lights in the order of enabling.
    if (light.isEnabled(false)) for (const enabled of [false, true]) light.setEnabled(enabled);
}

/** A shadow map that follows its casters. @param {DirectionalLight} light @param {AbstractMesh[]} casters */
function createShadowMap(light, casters) {
    const [generator, own] = [new ShadowGenerator(2048, light), new Set(casters)];
    for (const mesh of casters) generator.addShadowCaster(mesh, false);
    const { min, max } = light.getScene().getWorldExtends((mesh) => own.has(mesh));
    Object.assign(generator, {
        usePercentageCloserFiltering: true,
        filteringQuality: ShadowGenerator.QUALITY_LOW,
        bias: 1e-3,
    });
    generator.normalBias = Vector3.Distance(min, max) / 1000;
    light.autoCalcShadowZBounds = true;
    // Both sides of a triangle block light.
    generator.onBeforeShadowMapRenderMeshObservable.add(() => (light.getEngine().depthCullingState.cull = false));
    return generator;
}

export class Bake {
    /** The sun of the bake's environment. @type {DirectionalLight | null} */
    sun = null;
    /** Those whose light is in the lightmaps. They still shine on all else. @type {Set<Light>} */
    bakedLights = new Set();
    /** Those of the directional lights. @type {ShadowGenerator[]} */
    shadowGenerators = [];

    /** @type {Map<Light, LightRole & {color: Color3}>} */
    #lights = new Map();
    /** @type {AbstractMesh[]} */
    #casters = [];
    /** @type {import("./plugin.js").Shared} */
    #shared;

    /** For loadBake(). @param {Awaited<ReturnType<typeof readBake>>} file */
    constructor({ container, lighting, nodes }) {
        const { scene } = container;
        const [sceneFromBake, matrix] = [Matrix.FromArray(lighting.matrix), new Matrix()];
        this.#shared = {
            lighting,
            textures: new Textures(scene),
            roleOf: (light) => ({
                baked: this.bakedLights.has(light),
                channel: this.#lights.get(light)?.channel ?? -1,
            }),
            bakeFromWorld: () => sceneFromBake.multiplyToRef(this.root.getWorldMatrix(), matrix).invert(),
        };
        /** All that the file holds, with its cameras and animation groups. */
        this.container = container;
        /** The parent of it all. Its light follows it wherever it is moved. */
        this.root = container.meshes[0];
        /** A sphere that shows the sky. */
        this.sky = createSky(this.#shared.textures.of(lighting.sky), scene);
        this.sky.parent = this.root;
        /** A first guess at the image processing's `exposure`, from the lightmaps. */
        this.exposure = lighting.exposure;
        /** The names of the light groups. @type {readonly string[]} */
        this.groups = lighting.groups.names;

        container.addAllToScene();
        scene.imageProcessingConfiguration.skipFinalColorClamp = true; // Or what is seen through glass stops at 30 nits.
        for (const { index, _primitiveBabylonMeshes: meshes = [] } of nodes)
            meshes.forEach((mesh, i) => this.#lightMesh(/** @type {Mesh} */ (mesh), lighting.primitiveOf(index, i)));
        for (const light of container.lights) {
            light.intensity *= lighting.lightScale;
            this.#addLight(
                light,
                lighting.roleOf(nodes.findIndex((node) => node._babylonTransformNode === light.parent)),
            );
        }
        if (lighting.sun) {
            const { toward, color, lux, role } = lighting.sun;
            this.sun = new DirectionalLight("sun", Vector3.FromArray(toward).normalize().negate(), scene);
            this.#addLight(
                Object.assign(this.sun, { diffuse: Color3.FromArray(color), intensity: lux, parent: this.root }),
                role,
            );
        }
        for (const light of this.bakedLights) if (!(light instanceof DirectionalLight)) putLast(light);
        for (const mesh of container.meshes)
            if (mesh.material instanceof PBRMaterial) this.#lightMaterial(mesh.material);
    }

    /** Lights a node and its descendants from the probes, wherever it goes. They also cast and receive the shadows of
     * `shadowGenerators`. Each mesh must have a PBRMaterial.
     * @param {import("@babylonjs/core/node.js").Node} node */
    lightWithProbes(node) {
        for (const mesh of [node, ...node.getChildMeshes()]) {
            if (!(mesh instanceof AbstractMesh) || !mesh.geometry) continue;
            for (const subMesh of mesh.subMeshes) {
                const material = subMesh.getMaterial();
                if (!(material instanceof PBRMaterial))
                    throw new Error(`Luxel: "${mesh.name}" needs a PBRMaterial to be lit by probes`);
                this.#lightMaterial(material);
            }
            (mesh.isAnInstance ? Reflect.get(mesh, "sourceMesh") : mesh).receiveShadows = true;
            for (const generator of this.shadowGenerators) generator.addShadowCaster(mesh, false);
        }
    }

    /** Dims or tints light groups: their baked light, and their lights, emission and sky. The others stay as they are.
     * @param {Record<string, import("../core/groups.js").Weight | Color3>} weights By name. Each starts at 1. */
    setGroupWeights(weights) {
        const { lighting, textures } = this.#shared;
        const entries = Object.entries(weights).map(([name, w]) => [name, w instanceof Color3 ? w.asArray() : w]);
        lighting.groups.set(Object.fromEntries(entries));
        if (lighting.blend()) textures.of(lighting.sky).update(lighting.sky.texels);
        if (lighting.probes) textures.of(lighting.probes).update(lighting.probes.texels);
        for (const [light, { color, weight }] of this.#lights)
            if (weight) light.diffuse = Color3.FromArray(weight).multiply(color);
    }

    /** Takes all that was loaded out of the scene, and frees it. */
    dispose() {
        this.sky.dispose(false, true);
        this.sun?.dispose();
        this.container.dispose();
        this.#shared.textures.dispose();
    }

    /** @param {PBRMaterial} material */
    #lightMaterial(material) {
        material.maxSimultaneousLights = MOST_LIGHTS;
        LuxelPlugin.light(material, this.#shared);
    }

    /** @param {Mesh} mesh @param {import("../core/lighting.js").Primitive} primitive */
    #lightMesh(mesh, primitive) {
        if (primitive.ignored) return void (mesh.layerMask = 0); // Unlike `isVisible`, this leaves its children alone.
        if (primitive.castsShadows) this.#casters.push(mesh);
        mesh.receiveShadows = primitive.receivesShadows;
        if (primitive.plain && mesh.material instanceof PBRMaterial) {
            mesh.material.albedoColor.setAll(PLAIN_ALBEDO);
            Object.assign(mesh.material, { metallic: 0, metallicF0Factor: 0 });
        }
        if (mesh.geometry) surfaces.set(mesh.geometry, primitive);
        const uvs = primitive.lightmap && mesh.getVertexBuffer(`uv${primitive.lightmap.texCoord + 1}`);
        if (!uvs) return;
        const { byteStride: stride, byteOffset: offset, type, normalized } = uvs;
        const layout = { stride, offset, size: 2, type, normalized, useBytes: true };
        mesh.setVerticesBuffer(new VertexBuffer(mesh.getEngine(), uvs.getWrapperBuffer(), "luxelUv", layout));
    }

    /** @param {Light} light @param {LightRole} role */
    #addLight(light, role) {
        this.#lights.set(light, { ...role, color: light.diffuse.clone() });
        if (role.baked) this.bakedLights.add(light);
        if (role.castsShadows && light instanceof DirectionalLight)
            this.shadowGenerators.push(createShadowMap(light, this.#casters));
    }
}

/** Adds a bake to a scene, with its sky, its lights and their shadow maps. @param {string} url @param {Scene} scene */
export async function loadBake(url, scene) {
    if (scene.getEngine().isWebGPU) throw new Error("Luxel: Babylon.js's WebGPUEngine is not supported; use Engine");
    return new Bake(await readBake(url, scene));
}
