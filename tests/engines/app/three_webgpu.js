import { loadBake, meterView } from "luxel/three/webgpu";
import { loadBake as loadForWebGL } from "luxel/three";
import { WebGPURenderer } from "three/webgpu";
import { stage } from "./three_scene.js";

/** @param {import("./job.js").Job} job @returns {Promise<import("./job.js").Viewer>} */
export async function open(job) {
    const renderer = await new WebGPURenderer({ antialias: job.antialias, forceWebGL: job.forceWebGL }).init();
    const { scene, camera, draw, dispose } = stage(
        await (job.wrongLoader ? loadForWebGL : loadBake)(job.url),
        job,
        renderer,
    );
    const backEnd = "isWebGPUBackend" in renderer.backend ? "WebGPU" : "WebGL 2";
    return { backEnd, draw, dispose, meter: () => meterView(renderer, scene, camera) };
}
