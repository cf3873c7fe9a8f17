// Exposure, to make a Babylon.js page look as `luxel render` does. MIT licence.
import { Constants } from "@babylonjs/core/Engines/constants.js";
import { RenderTargetTexture } from "@babylonjs/core/Materials/Textures/renderTargetTexture.js";
import { Color4 } from "@babylonjs/core/Maths/math.color.js";
import { METERED_SIDE, meterFrames } from "../core/meter.js";
import { isSky } from "./sky.js";

/** Meters what a camera sees, for the image processing's `exposure`. It draws two frames, so do not call it in each.
 * @param {import("@babylonjs/core/scene.js").Scene} scene
 * @param {import("@babylonjs/core/Cameras/camera.js").Camera} camera */
export async function meterView(scene, camera) {
    const size = {
        width: Math.ceil(METERED_SIDE * scene.getEngine().getAspectRatio(camera, true)),
        height: METERED_SIDE,
    };
    const target = new RenderTargetTexture("metered", size, scene, {
        type: Constants.TEXTURETYPE_FLOAT,
        generateDepthBuffer: true,
    });
    Object.assign(target, {
        activeCamera: camera,
        disableImageProcessing: true,
        forceLayerMaskCheck: true,
        clearColor: new Color4(0, 0, 0, 0),
    });
    target.renderList = [...scene.meshes];
    await scene.whenReadyAsync(true);
    while (!target.isReadyForRendering()) await new Promise((resume) => setTimeout(resume, 16));
    const frames = [];
    for (const withSky of [true, false]) {
        target.renderList = scene.meshes.filter((mesh) => withSky || !isSky(mesh));
        scene.customRenderTargets.push(target);
        scene.render();
        scene.customRenderTargets.pop();
        frames.push(/** @type {Float32Array} */ (await target.readPixels()));
    }
    target.dispose();
    return meterFrames(frames[0], frames[1]);
}
