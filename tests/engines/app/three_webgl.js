import { loadBake } from "luxel/three";
import { meterView } from "luxel/three/look";
import { WebGLRenderer } from "three";
import { stage } from "./three_scene.js";

/** @param {import("./job.js").Job} job @returns {Promise<import("./job.js").Viewer>} */
export async function open(job) {
    const renderer = new WebGLRenderer({ antialias: job.antialias });
    const { scene, camera, draw, dispose } = stage(await loadBake(job.url), job, renderer);
    return { backEnd: "WebGL 2", draw, dispose, meter: async () => meterView(renderer, scene, camera) };
}
