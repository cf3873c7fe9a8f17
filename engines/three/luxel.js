// Loads a Luxel bake into three.js, for WebGLRenderer: a baked .glb, or its web form. MIT licence.
//
//     const bake = await loadBake("house.glb");
//     scene.add(bake.scene);
//     scene.background = bake.sky;
//     bake.lightWithProbes(player);
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { decodeImage } from "./images.js";
import { probeTable, TABLE_WIDTH } from "./probes.js";
import { addLightmap, addProbes, lightsInOrder } from "./shading.js";

/**
 * @typedef {import("three/addons/loaders/GLTFLoader.js").GLTF} GLTF
 * @typedef {import("three/addons/loaders/GLTFLoader.js").GLTFParser} GLTFParser
 * @typedef {import("./images.js").Image} Image
 * @typedef {import("./shading.js").Shader} Shader
 *
 * @typedef {{bufferView: number}} Stored
 * @typedef {{page: number, scale?: number[], offset?: number[]}} Side
 * @typedef {{texCoord?: number, front?: Side, back?: Side}} Entry
 * @typedef {{light: THREE.DataTexture, direction?: THREE.Texture, scale: number}} Page
 * @typedef {{points: Stored, cells: Stored, lobes?: Stored, walls?: Stored}} ProbeArrays
 * @typedef {{origin: number[], size: number, scale?: number} & ProbeArrays} Probes
 *
 * @typedef {object} Environment As in the baked file, which has more.
 * @property {number[]} [skyNits]
 * @property {Stored} [skyImage]
 * @property {number} [skyIntensity]
 * @property {number} [skyRotationDegrees]
 * @property {number[]} [towardSun]
 * @property {number[]} [sunColor]
 * @property {number} [sunLux]
 * @property {string} [sunMode]
 *
 * @typedef {object} Extension
 * @property {number} version
 * @property {(Stored & {scale?: number, direction?: Stored})[]} [pages]
 * @property {Probes} [probes]
 * @property {Environment} [environment]
 * @property {number[]} [matrix]
 * @property {number[]} [bakedLights]
 * @property {number} [lightScale]
 */

const NAME = "LUXEL_lightmap";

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

/** @param {Image} image @param {THREE.MagnificationTextureFilter} filter */
function textureFrom({ width, height, texels }, filter = THREE.LinearFilter) {
    const type = [THREE.UnsignedByteType, THREE.HalfFloatType, THREE.FloatType][Math.log2(texels.BYTES_PER_ELEMENT)];
    const texture = new THREE.DataTexture(texels, width, height, THREE.RGBAFormat, type);
    texture.minFilter = texture.magFilter = filter;
    texture.needsUpdate = true;
    return texture;
}

/** What has no material is baked as matt grey, where glTF's default is white metal.
 * @param {THREE.MeshStandardMaterial} standard */
function neutralFor({ vertexColors, flatShading }) {
    const color = new THREE.Color(0.8, 0.8, 0.8);
    return new THREE.MeshPhysicalMaterial({ color, specularIntensity: 0, vertexColors, flatShading });
}

/** As the unlit export meters: middle tones go to middle grey, unless that takes a tenth of the scene past white.
 * @param {Page[]} pages */
function meter(pages) {
    const [USUAL_ALBEDO, MIDDLE_GREY, STRIDE] = [0.5, 0.18, 4 * 101];
    const lights = [];
    for (const { light, scale } of pages) {
        const halves = /** @type {Uint16Array} */ (light.image.data);
        for (let at = 0; at < halves.length; at += STRIDE) {
            const most = Math.max(halves[at], halves[at + 1], halves[at + 2]);
            if (most) lights.push(scale * THREE.DataUtils.fromHalfFloat(most));
        }
    }
    const sorted = Float32Array.from(lights).sort();
    const [middle, high] = [0.5, 0.9].map((rank) => sorted[Math.floor(rank * sorted.length)]);
    return sorted.length ? 1 / (USUAL_ALBEDO * Math.max(middle / MIDDLE_GREY, high)) : 1;
}

/** Tinted and turned as it was baked. @param {Image} image @param {THREE.Color} tint @param {number} degrees */
function skyTexture({ width, height, texels }, tint, degrees) {
    const halves = new Uint16Array(texels.length).fill(THREE.DataUtils.toHalfFloat(1));
    const turn = THREE.MathUtils.euclideanModulo(Math.round((width * degrees) / 360), width);
    const color = new THREE.Color();
    for (let y = 0; y < height; y++)
        for (let x = 0; x < width; x++) {
            color.fromArray(texels, 4 * (y * width + ((x + turn) % width)));
            if (texels instanceof Uint8Array) color.multiplyScalar(1 / 255).convertSRGBToLinear();
            let to = 4 * ((height - 1 - y) * width + x);
            for (const nits of color.multiply(tint)) halves[to++] = THREE.DataUtils.toHalfFloat(Math.min(nits, 65504));
        }
    const texture = textureFrom({ width, height, texels: halves });
    texture.mapping = THREE.EquirectangularReflectionMapping;
    return texture;
}

/** With a shadow map that covers what casts shadows. @param {THREE.Object3D} scene @param {Environment} environment */
function sunOver(scene, { towardSun = [0, 1, 0], sunColor = [1, 1, 1], sunLux }) {
    const sun = new THREE.DirectionalLight(new THREE.Color().fromArray(sunColor), sunLux);
    const box = new THREE.Box3();
    scene.updateMatrixWorld();
    scene.traverse((object) => object.castShadow && box.expandByObject(object));
    const { center, radius } = (box.isEmpty() ? box.setFromObject(scene) : box).getBoundingSphere(new THREE.Sphere());
    sun.position.fromArray(towardSun).setLength(radius).add(center);
    sun.target.position.copy(center);
    sun.castShadow = true;
    sun.shadow.mapSize.setScalar(2048);
    sun.shadow.normalBias = radius / 500;
    Object.assign(sun.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius });
    Object.assign(sun.shadow.camera, { near: 0, far: 2 * radius });
    scene.add(sun, sun.target);
    return sun;
}

export class Bake {
    /** To be a scene's background. Even a plain one is a texture, since three does not expose a colour. */
    sky = new THREE.Texture();
    /** It is in `scene`. @type {THREE.DirectionalLight | null} */
    sun = null;
    /** Those whose light is in the lightmaps. They still shine on all else. @type {Set<THREE.Object3D>} */
    bakedLights = new Set();
    /** A first guess at `toneMappingExposure`, from the lightmaps. */
    exposure = 1;

    /** @type {Page[]} */
    #pages = [];
    /** @type {WeakSet<THREE.Material>} */
    #lit = new WeakSet();
    #sceneFromBake = new THREE.Matrix4();
    #sampler = "";
    #frame = -1;
    #uniforms = {
        luxelBakeFromWorld: { value: new THREE.Matrix4() },
        luxelBakedLights: { value: [0, 0, 0, 0] },
        luxelProbes: { value: /** @type {THREE.Texture | null} */ (null) },
    };

    /** @param {GLTF} gltf */
    constructor(gltf) {
        /** With the file's animations and cameras. */
        this.gltf = gltf;
        /** To be added to a scene. Its light follows it wherever it is moved. */
        this.scene = gltf.scene;
    }

    /** For loadBake(). @param {GLTF} gltf @param {Extension} extension */
    static async from(gltf, extension) {
        const bake = new Bake(gltf);
        if (extension.matrix) bake.#sceneFromBake.fromArray(extension.matrix);
        await Promise.all([bake.#loadPages(extension), bake.#loadProbes(extension)]);
        for (const [node, objects] of primitivesByParser.get(gltf.parser) ?? []) bake.#lightNode(node, objects);
        await bake.#hideInvisible();
        await bake.#loadLights(extension);
        bake.lightWithProbes(bake.scene);
        bake.exposure = meter(bake.#pages);
        return bake;
    }

    /** Lights the materials of an object and its descendants from the probes, wherever it goes.
     * @param {THREE.Object3D} object */
    lightWithProbes(object) {
        if (!this.#uniforms.luxelProbes.value) return;
        object.traverse((part) => {
            if (!(part instanceof THREE.Mesh)) return;
            for (const material of [part.material].flat())
                if ("lightMap" in material && "emissive" in material && !this.#lit.has(material))
                    this.#extend(material, "probes", (shader) => addProbes(shader, this.#sampler));
        });
    }

    /** Frees the textures that hold the light. */
    dispose() {
        const textures = this.#pages.flatMap(({ light, direction }) => [light, direction]);
        for (const texture of [...textures, this.#uniforms.luxelProbes.value, this.sky]) texture?.dispose();
        this.sun?.dispose();
    }

    /** @param {Stored} stored @returns {Promise<ArrayBuffer>} */
    #bytes(stored) {
        return this.gltf.parser.getDependency("bufferView", stored.bufferView);
    }

    /** @param {Extension} extension */
    async #loadPages({ pages = [] }) {
        const load = async (/** @type {Stored} */ stored) => textureFrom(await decodeImage(await this.#bytes(stored)));
        const bumps = this.gltf.parser.json.materials?.some((/** @type {object} */ json) => "normalTexture" in json);
        for (const page of pages) {
            const direction = page.direction && bumps ? await load(page.direction) : undefined;
            this.#pages.push({ light: await load(page), direction, scale: page.scale ?? 1 });
        }
    }

    /** @param {Extension} extension */
    async #loadProbes({ probes }) {
        if (!probes) return;
        const url = new URL("../luxel_probes.glsl", import.meta.url);
        this.#sampler = String(await new THREE.FileLoader().loadAsync(url.href));
        const texels = probeTable({
            ...probes,
            scale: probes.scale ?? 1,
            points: await this.#bytes(probes.points),
            cells: await this.#bytes(probes.cells),
            lobes: probes.lobes && (await this.#bytes(probes.lobes)),
            walls: probes.walls && (await this.#bytes(probes.walls)),
        });
        const image = { width: TABLE_WIDTH, height: texels.length / 4 / TABLE_WIDTH, texels };
        this.#uniforms.luxelProbes.value = textureFrom(image, THREE.NearestFilter);
    }

    /** @param {Extension} extension */
    async #loadLights({ environment = {}, bakedLights = [], lightScale = 1 }) {
        this.scene.traverse((object) => object instanceof THREE.Light && (object.intensity *= lightScale));
        for (const index of bakedLights) {
            /** @type {THREE.Object3D} */
            const node = await this.gltf.parser.getDependency("node", index);
            const light = [node, ...node.children].find((object) => object instanceof THREE.Light);
            if (light) this.bakedLights.add(light);
        }
        if (environment.sunLux) this.sun = sunOver(this.scene, environment);
        if (this.sun && (environment.sunMode ?? "baked") === "baked") this.bakedLights.add(this.sun);

        const { skyNits = [0, 0, 0], skyIntensity = 1, skyImage, skyRotationDegrees = 0 } = environment;
        const tint = new THREE.Color().fromArray(skyNits).multiplyScalar(skyIntensity);
        const white = { width: 64, height: 32, texels: new Uint8Array(4 * 64 * 32).fill(255) };
        const image = skyImage ? await decodeImage(await this.#bytes(skyImage)) : white;
        this.sky = skyTexture(image, tint, skyRotationDegrees);
    }

    /** A bake leaves them out, and GLTFLoader does not. */
    async #hideInvisible() {
        for (const [index, { extensions }] of (this.gltf.parser.json.nodes ?? []).entries())
            if (extensions?.KHR_node_visibility?.visible === false)
                (await this.gltf.parser.getDependency("node", index)).visible = false;
    }

    /** @param {number} node @param {THREE.Object3D[]} objects */
    #lightNode(node, objects) {
        /** @type {{primitives?: (Entry | null)[], castShadows?: boolean, receiveShadows?: boolean}} */
        const json = this.gltf.parser.json.nodes[node].extensions?.[NAME] ?? {};
        const { mesh: index, extras } = this.gltf.parser.json.nodes[node];
        objects.forEach((mesh, i) => {
            if (!(mesh instanceof THREE.Mesh)) return;
            if (!("material" in this.gltf.parser.json.meshes[index].primitives[i]))
                mesh.material = neutralFor(mesh.material);
            const entry = json.primitives?.[i];
            if (!entry && [extras, mesh.material.userData].some((own) => /^ignore$/i.test(own?.luxel_role)))
                return mesh.layers.disableAll(); // Unlike `visible`, this leaves its children alone.
            mesh.castShadow = (json.castShadows ?? true) && !mesh.material.transparent && !mesh.material.transmission;
            mesh.receiveShadow = json.receiveShadows ?? true;
            if (entry && mesh.material instanceof THREE.MeshStandardMaterial) this.#lightMesh(mesh, entry);
        });
    }

    /** @param {THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>} mesh @param {Entry} entry */
    #lightMesh(mesh, { texCoord = 1, front, back }) {
        const name = ["uv", "uv1", "uv2", "uv3"][texCoord] ?? `texcoord_${texCoord}`;
        mesh.geometry.setAttribute("luxelUv", mesh.geometry.getAttribute(name));
        const material = (mesh.material = mesh.material.clone());
        material.shadowSide = THREE.DoubleSide;

        const sides = [front, back];
        const pages = sides.map((side) => side && this.#pages[side.page]);
        const directions = !!material.normalMap && pages.every((page) => !page || page.direction);
        const uniforms = {
            luxelPages: { value: pages.map((page) => page?.light ?? null) },
            luxelDirections: { value: pages.map((page) => page?.direction ?? null) },
            luxelPlaces: { value: sides.flatMap((side) => [...(side?.scale ?? [1, 1]), ...(side?.offset ?? [0, 0])]) },
            luxelScales: { value: pages.map((page) => page?.scale ?? 0) },
        };
        this.#extend(material, `lightmap ${directions}`, (shader) => {
            Object.assign(shader.uniforms, uniforms);
            addLightmap(shader, directions);
        });
    }

    /** Keeps whatever hooks the material has.
     * @param {THREE.Material} material @param {string} kind @param {(shader: Shader) => void} change */
    #extend(material, kind, change) {
        const { onBeforeCompile, onBeforeRender } = material;
        const key = `${material.customProgramCacheKey()} luxel ${kind}`;
        material.customProgramCacheKey = () => key;
        material.onBeforeCompile = (shader, renderer) => {
            Object.assign(shader.uniforms, this.#uniforms);
            change(shader);
            onBeforeCompile.call(material, shader, renderer);
        };
        material.onBeforeRender = (renderer, scene, camera, ...rest) => {
            if (this.#frame !== renderer.info.render.frame) this.#follow(scene, camera);
            this.#frame = renderer.info.render.frame;
            onBeforeRender.call(material, renderer, scene, camera, ...rest);
        };
        material.needsUpdate = true;
        this.#lit.add(material);
    }

    /** @param {THREE.Scene} scene @param {THREE.Camera} camera */
    #follow(scene, camera) {
        const { luxelBakeFromWorld, luxelBakedLights } = this.#uniforms;
        luxelBakeFromWorld.value.multiplyMatrices(this.scene.matrixWorld, this.#sceneFromBake).invert();
        const words = luxelBakedLights.value.fill(0);
        for (const [i, light] of lightsInOrder(scene, camera).slice(0, 128).entries())
            if (this.bakedLights.has(light)) words[i >> 5] += 2 ** (i & 31);
    }
}

/** @param {string} url @param {GLTFLoader} loader One of your own, say with a Draco decoder. */
export async function loadBake(url, loader = new GLTFLoader()) {
    const gltf = await loader.setMeshoptDecoder(MeshoptDecoder).register(plugin).loadAsync(url);
    /** @type {Extension | undefined} */
    const extension = gltf.parser.json.extensions?.[NAME];
    if (!extension?.pages?.length && !extension?.probes)
        throw new Error(`${url}: has no baked light; load what luxel bake wrote, or its web form`);
    if (extension.version !== 1) throw new Error(`${url}: has ${NAME} version ${extension.version}, and this reads 1`);
    return Bake.from(gltf, extension);
}
