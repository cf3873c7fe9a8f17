// What runs in the browser: draws a file from its own camera, into floats.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { meterView, useLookOf } from "../../engines/three/look.js";
import { loadBake } from "../../engines/three/luxel.js";

/** @typedef {{url: string, form: string, width: number, height: number, seconds: number[], moved?: boolean}} Job */

/** Of what Luxel does not draw, that which neither the form nor its loader hides. @type {Record<string, string[]>} */
const LEFT_TO_THE_USER = { baked: ["ignored"], web: [], lightmap: ["ignored", "hidden"], unlit: ["hidden"] };

const renderer = new THREE.WebGLRenderer();
renderer.shadowMap.enabled = true;

/** As the programs that read MOZ_lightmap do. @param {import("three/addons/loaders/GLTFLoader.js").GLTFParser} parser */
function mozLightmap(parser) {
    return {
        name: "MOZ_lightmap",
        /** @param {number} index @param {any} members */
        async extendMaterialParams(index, members) {
            const json = parser.json.materials[index].extensions?.MOZ_lightmap;
            if (!json) return;
            members.lightMapIntensity = json.intensity;
            await parser.assignTexture(members, "lightMap", json, THREE.LinearSRGBColorSpace);
        },
    };
}

/** @param {Job} job */
async function load({ url, form }) {
    if (form === "lightmap" || form === "unlit")
        return { gltf: await new GLTFLoader().register(mozLightmap).loadAsync(url), sky: null };
    const bake = await loadBake(url);
    for (const light of bake.bakedLights) light.castShadow = true;
    // A shadow map would darken its rim, where traced shadows do not.
    bake.scene.traverse((object) => (object.castShadow &&= object.name !== "ball"));
    return bake;
}

/** Numbers take far longer than text to leave the browser. @param {Float32Array} floats */
const base64 = (floats) =>
    btoa(Array.from(new Uint8Array(floats.buffer), (byte) => String.fromCharCode(byte)).join(""));

/** What meterView() says of a bake's own view, and by how many levels three quarters of that view's bytes stay within
 * those of `picture`, with the look of a report's frame.
 * @param {Job & {picture: string, frame: Parameters<typeof useLookOf>[1]}} job */
export async function drawWithLook(job) {
    const { width, height } = job;
    const { gltf, sky } = await load(job);
    const scene = Object.assign(new THREE.Scene().add(gltf.scene), { background: sky });
    const camera = Object.assign(/** @type {THREE.PerspectiveCamera} */ (gltf.cameras[0]), { aspect: width / height });
    camera.updateProjectionMatrix();
    const metered = meterView(renderer, scene, camera);
    useLookOf(renderer, job.frame);
    renderer.setRenderTarget(null);
    renderer.setSize(width, height);
    renderer.render(scene, camera);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
        new OffscreenCanvas(width, height).getContext("2d")
    );
    const bytesOf = (/** @type {CanvasImageSource} */ image) => {
        context.drawImage(image, 0, 0);
        return context.getImageData(0, 0, width, height).data;
    };
    const drawn = bytesOf(renderer.domElement);
    const expected = bytesOf(await new THREE.ImageLoader().loadAsync(job.picture));
    const errors = Array.from(drawn, (byte, i) => Math.abs(byte - expected[i])).filter((_, i) => i % 4 < 3);
    return { metered, error: errors.sort((a, b) => a - b)[Math.floor(0.75 * errors.length)] };
}

/** For each moment, RGBA in base 64, with the bottom row first. Alpha is 0 on the sky, 2 on bumps, 3 on the ball and else 1.
 * @param {Job} job */
export async function draw(job) {
    const { width, height } = job;
    const { gltf, sky } = await load(job);
    const scene = new THREE.Scene().add(gltf.scene);
    for (const name of LEFT_TO_THE_USER[job.form])
        /** @type {THREE.Object3D} */ (scene.getObjectByName(name)).visible = false;
    if (job.moved) gltf.scene.translateX(30).rotateZ(0.7).rotateY(2);
    scene.backgroundRotation.copy(gltf.scene.rotation);
    const camera = Object.assign(/** @type {THREE.PerspectiveCamera} */ (gltf.cameras[0]), { aspect: width / height });
    camera.updateProjectionMatrix();
    const mixer = new THREE.AnimationMixer(gltf.scene);
    mixer.clipAction(gltf.animations[0]).play();

    const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType });
    const frame = () => {
        const pixels = new Float32Array(4 * width * height);
        renderer.setRenderTarget(target);
        renderer.render(scene, camera);
        renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
        return pixels;
    };
    /** @type {Map<THREE.Mesh, THREE.Material>} */
    const others = new Map();
    scene.traverse((mesh) => {
        if (!(mesh instanceof THREE.Mesh)) return;
        const kind = mesh.name === "ball" ? 3 : mesh.material.name === "bumpy" ? 2 : 1;
        others.set(
            mesh,
            new THREE.MeshBasicMaterial({
                color: new THREE.Color(kind, 0, 0),
                side: THREE.DoubleSide,
                visible: !mesh.material.alphaTest,
            }),
        );
    });
    const swap = (/** @type {typeof sky} */ background) => {
        for (const [mesh, other] of others) {
            others.set(mesh, /** @type {THREE.Material} */ (mesh.material));
            mesh.material = other;
        }
        scene.background = background;
    };
    scene.background = sky;
    return job.seconds.map((seconds) => {
        mixer.setTime(seconds);
        const pixels = frame();
        swap(null);
        const kinds = frame();
        swap(sky);
        return base64(pixels.map((value, i) => (i % 4 === 3 ? kinds[i - 3] : value)));
    });
}
