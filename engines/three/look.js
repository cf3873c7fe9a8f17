// Exposure and white balance, to make a page of WebGLRenderer look as `luxel render` does. MIT licence.
import * as THREE from "three";
import { METERED_SIDE, meterFrames } from "../core/meter.js";

const STOCK_TONE_MAPPING = THREE.ShaderChunk.tonemapping_pars_fragment;

/** Meters what a camera sees, for `toneMappingExposure`. It waits for the GPU, so do not call it in every frame.
 * @param {THREE.WebGLRenderer} renderer @param {THREE.Scene} scene @param {THREE.Camera} camera */
export function meterView(renderer, scene, camera) {
    const { background } = scene;
    const former = renderer.getRenderTarget();
    const target = new THREE.WebGLRenderTarget(METERED_SIDE, METERED_SIDE, { type: THREE.FloatType });
    renderer.setRenderTarget(target);
    const [withSky, withoutSky] = [background, new THREE.Color(0)].map((behind) => {
        const pixels = new Float32Array(4 * METERED_SIDE ** 2);
        scene.background = behind;
        renderer.render(scene, camera);
        renderer.readRenderTargetPixels(target, 0, 0, METERED_SIDE, METERED_SIDE, pixels);
        return pixels;
    });
    scene.background = background;
    renderer.setRenderTarget(former);
    target.dispose();
    return meterFrames(withSky, withoutSky);
}

/** Takes the exposure, white balance and tone map of a `luxel render --report`. It replaces three's custom tone
 * mapping, so call it before anything is drawn.
 * @param {THREE.WebGLRenderer} renderer
 * @param {{mean_exposure: number, white_balance_matrix: number[], tone_map: string}} frame From the report. */
export function useLookOf(renderer, { mean_exposure, white_balance_matrix, tone_map }) {
    const curve = { none: "Linear", aces: "ACESFilmic", agx: "AgX" }[tone_map] ?? "Neutral";
    const balanced = `max(mat3(${white_balance_matrix.map((value) => value.toFixed(6))}) * color, 0.0)`;
    THREE.ShaderChunk.tonemapping_pars_fragment = STOCK_TONE_MAPPING.replace(
        /vec3 CustomToneMapping\(.*?}/s,
        `vec3 CustomToneMapping(vec3 color) { return ${curve}ToneMapping(${balanced}); }`,
    );
    renderer.toneMapping = THREE.CustomToneMapping;
    renderer.toneMappingExposure = mean_exposure;
}
