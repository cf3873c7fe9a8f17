// Exposure and white balance, to make a page look as `luxel render` does. MIT licence.
import * as THREE from "three";

const SIDE = 64;
const STOCK_TONE_MAPPING = THREE.ShaderChunk.tonemapping_pars_fragment;

/** The mean of those that rank between two fractions. @param {number[]} sorted @param {number} from @param {number} to */
function meanBetween(sorted, from, to) {
    const some = sorted.slice(Math.floor(from * sorted.length), Math.ceil(to * sorted.length));
    return some.reduce((sum, value) => sum + value, 0) / some.length;
}

/** The logarithms of the luminance of a small frame's pixels, without the black ones, in rising order.
 * @param {THREE.WebGLRenderer} renderer @param {THREE.Scene} scene @param {THREE.Camera} camera */
function stopsSeen(renderer, scene, camera) {
    const target = new THREE.WebGLRenderTarget(SIDE, SIDE, { type: THREE.FloatType });
    const [former, pixels] = [renderer.getRenderTarget(), new Float32Array(4 * SIDE * SIDE)];
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    renderer.readRenderTargetPixels(target, 0, 0, SIDE, SIDE, pixels);
    renderer.setRenderTarget(former);
    target.dispose();
    const stops = [];
    for (let at = 0; at < pixels.length; at += 4)
        stops.push(Math.log2(0.2126 * pixels[at] + 0.7152 * pixels[at + 1] + 0.0722 * pixels[at + 2]));
    return stops.filter(Number.isFinite).sort((a, b) => a - b);
}

/** Meters what a camera sees, for `toneMappingExposure`. It waits for the GPU, so do not call it in every frame.
 * @param {THREE.WebGLRenderer} renderer @param {THREE.Scene} scene @param {THREE.Camera} camera */
export function meterView(renderer, scene, camera) {
    const { background } = scene;
    const whole = stopsSeen(renderer, scene, camera);
    scene.background = new THREE.Color(0);
    const surfaces = stopsSeen(renderer, scene, camera);
    scene.background = background;
    if (!whole.length) return 1;

    // As a frame's automatic exposure: middle tones go to middle grey, and a thing against the sky is lifted.
    let middle = meanBetween(whole, 0.25, 0.9);
    if (surfaces.length) {
        const subject = meanBetween(surfaces, 0.25, 0.9) - 0.7 * (1 - surfaces.length / whole.length);
        middle = THREE.MathUtils.clamp(subject, middle - 2, middle);
    }
    return Math.min(0.2 / 2 ** middle, 4.8 / 2 ** meanBetween(whole, 0.85, 0.95));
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
