// A bake in three.js: all that its two renderers share.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { ZSTDDecoder } from "three/addons/libs/zstddec.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { NAME } from "../core/format.js";
import { Lighting, PLAIN_ALBEDO } from "../core/lighting.js";
import { boundCasters, coverWithShadowMap, moveLight } from "./shadows.js";
import { Textures } from "./textures.js";

/**
 * @typedef {import("three/addons/loaders/GLTFLoader.js").GLTF} GLTF
 * @typedef {import("three/addons/loaders/GLTFLoader.js").GLTFParser} GLTFParser
 * @typedef {import("../core/lighting.js").LightRole} LightRole
 * @typedef {import("../core/lighting.js").Surface} Surface
 *
 * @typedef {object} Shared What all materials of one bake read.
 * @property {Lighting} lighting
 * @property {Textures} textures
 * @property {(light: THREE.Object3D) => {baked: boolean, channel: number}} roleOf
 * @property {() => THREE.Matrix4} bakeFromWorld
 *
 * @typedef {THREE.MeshStandardMaterial & {luxel: {shared: Shared, surface: Surface}}} LitMaterial
 * @typedef {(material: LitMaterial) => void} Shading Hooks a material, so that a renderer adds what `luxel` names.
 */

/** Each node's meshes, one a primitive, as they were before any child joined them.
 * @type {WeakMap<GLTFParser, Map<number, THREE.Object3D[]>>} */
const primitivesByParser = new WeakMap();

/** @param {GLTFParser} parser */
function plugin(parser) {
    const primitives = new Map();
    primitivesByParser.set(parser, primitives);
    return {
        name: NAME,
        createNodeMesh: (/** @type {number} */ node) =>
            parser.createNodeMesh(node)?.then((object) => {
                primitives.set(node, object instanceof THREE.Group ? [...object.children] : [object]);
                return object;
            }),
    };
}

/** Lights a material, and whatever is cloned from it.
 * @param {THREE.Material} material @param {LitMaterial["luxel"]} luxel @param {Shading} shading */
function light(material, luxel, shading) {
    const hooked = "luxel" in material;
    const lit = /** @type {LitMaterial} */ (Object.assign(material, { luxel, needsUpdate: true }));
    if (hooked) return lit;
    const { clone } = lit;
    lit.clone = () => light(clone.call(lit), lit.luxel, shading);
    shading(lit);
    return lit;
}

/** @type {(material: THREE.Material) => boolean} */
const takesLight = (material) => "lightMap" in material && "emissive" in material;

export class Bake {
    /** The sun of the bake's environment. It is in `scene`. @type {THREE.DirectionalLight | null} */
    sun = null;
    /** Those whose light is in the lightmaps. They still shine on all else. @type {Set<THREE.Object3D>} */
    bakedLights = new Set();

    /** @type {Map<THREE.Object3D, LightRole & {color: THREE.Color}>} */
    #lights = new Map();
    /** @type {Shared} */
    #shared;
    #shading;

    /** @param {GLTF} gltf @param {Lighting} lighting @param {Shading} shading */
    constructor(gltf, lighting, shading) {
        const [sceneFromBake, matrix] = [new THREE.Matrix4().fromArray(lighting.matrix), new THREE.Matrix4()];
        this.#shading = shading;
        this.#shared = {
            lighting,
            textures: new Textures(),
            roleOf: (light) => ({
                baked: this.bakedLights.has(light),
                channel: this.#lights.get(light)?.channel ?? -1,
            }),
            bakeFromWorld: () => matrix.multiplyMatrices(this.scene.matrixWorld, sceneFromBake).invert(),
        };
        /** With the file's animations and cameras. */
        this.gltf = gltf;
        /** To be added to a scene. Its light follows it wherever it is moved. */
        this.scene = gltf.scene;
        /** To be a scene's background. Even a plain one is a texture, since three does not expose a colour. */
        this.sky = this.#shared.textures.of(lighting.sky);
        this.sky.mapping = THREE.EquirectangularReflectionMapping;
        /** A first guess at `toneMappingExposure`, from the lightmaps. */
        this.exposure = lighting.exposure;
        /** The names of the light groups. @type {readonly string[]} */
        this.groups = lighting.groups.names;
    }

    /** For loadBake(). @param {string} url @param {Shading} shading */
    static async load(url, shading, loader = new GLTFLoader()) {
        const zstandard = new ZSTDDecoder();
        const [gltf] = await Promise.all([
            loader.setMeshoptDecoder(MeshoptDecoder).register(plugin).loadAsync(url),
            zstandard.init(),
        ]);
        const { parser } = gltf;
        const lighting = await Lighting.read({
            name: url,
            json: parser.json,
            view: async (index) => new Uint8Array(await parser.getDependency("bufferView", index)),
            inflate: (frame, size) => zstandard.decode(frame, size),
        });
        const bake = new Bake(gltf, lighting, shading);
        for (const [node, objects] of primitivesByParser.get(parser) ?? [])
            objects.forEach(
                (mesh, i) => mesh instanceof THREE.Mesh && bake.#lightMesh(mesh, lighting.primitiveOf(node, i)),
            );
        await bake.#readNodes();
        bake.lightWithProbes(bake.scene);
        return bake;
    }

    /** Lights the materials of an object and its descendants from the probes, wherever it goes.
     * @param {THREE.Object3D} object */
    lightWithProbes(object) {
        const shared = this.#shared;
        if (!shared.lighting.probes) return;
        object.traverse((part) => {
            if (!(part instanceof THREE.Mesh)) return;
            for (const material of [part.material].flat())
                if (takesLight(material) && material.luxel?.shared !== shared && !material.luxel?.surface.lightmap)
                    light(material, { shared, surface: {} }, this.#shading);
        });
    }

    /** Dims or tints light groups: their baked light, and their lights, emission and sky. The others stay as they are.
     * @param {Record<string, import("../core/groups.js").Weight | THREE.Color>} weights By name. Each starts at 1. */
    setGroupWeights(weights) {
        const { lighting, textures } = this.#shared;
        const entries = Object.entries(weights).map(([name, w]) => [name, w instanceof THREE.Color ? w.toArray() : w]);
        lighting.groups.set(Object.fromEntries(entries));
        if (lighting.blend()) {
            this.sky.dispose(); // A renderer keeps the cube map that it made of it until then.
            this.sky.needsUpdate = true;
        }
        if (lighting.probes) textures.of(lighting.probes).needsUpdate = true;
        for (const [light, { color, weight }] of this.#lights)
            if (weight) /** @type {THREE.Light} */ (light).color.fromArray(weight).multiply(color);
    }

    /** Frees the textures that hold the light, and the shadow maps of its lights. */
    dispose() {
        this.#shared.textures.dispose();
        for (const light of this.#lights.keys()) /** @type {THREE.Light} */ (light).dispose();
    }

    /** @param {THREE.Mesh} mesh @param {import("../core/lighting.js").Primitive} primitive */
    #lightMesh(mesh, primitive) {
        if (primitive.ignored) return mesh.layers.disableAll(); // Unlike `visible`, this leaves its children alone.
        mesh.castShadow = primitive.castsShadows;
        mesh.receiveShadow = primitive.receivesShadows;
        let material = /** @type {THREE.MeshStandardMaterial} */ (mesh.material);
        if (primitive.plain) {
            const [color, { vertexColors, flatShading }] = [new THREE.Color().setScalar(PLAIN_ALBEDO), material];
            material = mesh.material = new THREE.MeshPhysicalMaterial({
                color,
                specularIntensity: 0,
                vertexColors,
                flatShading,
            });
        }
        const { lightmap, emission } = primitive;
        if (!takesLight(material) || !(lightmap || (emission && this.#shared.lighting.probes))) return;
        mesh.material = light(material.clone(), { shared: this.#shared, surface: primitive }, this.#shading);
        if (!lightmap) return;
        mesh.material.shadowSide = THREE.DoubleSide;
        const name = ["uv", "uv1", "uv2", "uv3"][lightmap.texCoord] ?? `texcoord_${lightmap.texCoord}`;
        mesh.geometry.setAttribute("luxelUv", mesh.geometry.getAttribute(name));
    }

    /** Sets up the lights, and hides the invisible nodes, which a bake leaves out and GLTFLoader does not. */
    async #readNodes() {
        const { parser } = this.gltf;
        const { lighting } = this.#shared;
        const bounds = boundCasters(this.scene);
        for (const [index, { extensions = {} }] of (parser.json.nodes ?? []).entries()) {
            const hidden = extensions.KHR_node_visibility?.visible === false;
            if (!hidden && !extensions.KHR_lights_punctual) continue;
            /** @type {THREE.Object3D} */
            const node = await parser.getDependency("node", index);
            if (hidden) node.visible = false;
            const light = [node, ...node.children].find((object) => object instanceof THREE.Light);
            if (!light?.parent || !extensions.KHR_lights_punctual) continue;
            light.intensity *= lighting.lightScale;
            if (light instanceof THREE.DirectionalLight) moveLight(light, bounds.center);
            this.#addLight(light, lighting.roleOf(index), bounds);
        }
        if (!lighting.sun) return;
        const { toward, color, lux, role } = lighting.sun;
        this.sun = new THREE.DirectionalLight(new THREE.Color().fromArray(color), lux);
        this.sun.position.fromArray(toward).setLength(bounds.radius).add(bounds.center);
        this.sun.target.position.copy(bounds.center);
        this.scene.add(this.sun, this.sun.target);
        this.#addLight(this.sun, role, bounds);
    }

    /** @param {THREE.Light} light @param {LightRole} role @param {THREE.Sphere} bounds */
    #addLight(light, role, bounds) {
        this.#lights.set(light, { ...role, color: light.color.clone() });
        if (role.baked) this.bakedLights.add(light);
        if (role.castsShadows && light instanceof THREE.DirectionalLight) coverWithShadowMap(light, bounds);
    }
}
