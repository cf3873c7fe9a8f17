// Loads a Luxel bake into three.js, for WebGPURenderer on either of its back ends. It is used as luxel.js is. MIT
// licence.
import { Color, FloatType, RenderTarget } from "three/webgpu";
import { METERED_SIDE, meterFrames } from "../core/meter.js";
import { Bake } from "./bake.js";
import { nodeShading } from "./node_shading.js";

export { Bake };

/** @param {string} url
 * @param {import("three/addons/loaders/GLTFLoader.js").GLTFLoader} [loader] One of your own, say with a Draco
 * decoder. */
export const loadBake = (url, loader) => Bake.load(url, nodeShading, loader);

/** Meters what a camera sees, for `toneMappingExposure`. It draws two small frames, so do not call it in every frame.
 * @param {import("three/webgpu").Renderer} renderer @param {import("three").Scene} scene
 * @param {import("three").Camera} camera */
export async function meterView(renderer, scene, camera) {
    await renderer.init();
    const { background } = scene;
    const former = renderer.getRenderTarget();
    const targets = [background, new Color(0)].map((behind) => {
        const target = new RenderTarget(METERED_SIDE, METERED_SIDE, { type: FloatType });
        scene.background = behind;
        renderer.setRenderTarget(target);
        renderer.render(scene, camera);
        return target;
    });
    scene.background = background;
    renderer.setRenderTarget(former);
    const read = (/** @type {RenderTarget} */ target) =>
        renderer.readRenderTargetPixelsAsync(target, 0, 0, METERED_SIDE, METERED_SIDE).finally(() => target.dispose());
    const [withSky, withoutSky] = /** @type {Float32Array[]} */ (await Promise.all(targets.map(read)));
    return meterFrames(withSky, withoutSky);
}
