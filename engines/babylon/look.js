// Exposure, to make a Babylon.js page look as `luxel render` does. MIT licence.
import { Constants } from "@babylonjs/core/Engines/constants.js";
import { RenderTargetTexture } from "@babylonjs/core/Materials/Textures/renderTargetTexture.js";
import { Color4 } from "@babylonjs/core/Maths/math.color.js";
import { METERED_SIDE, meterFrames } from "../core/meter.js";
import { isSky } from "./sky.js";

/** Meters what a camera sees, for the image processing's `exposure`. Do not call it in every frame.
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
    });
    target.renderList = [...scene.meshes];
    await scene.whenReadyAsync(true);
    while (!target.isReadyForRendering()) await new Promise((resume) => setTimeout(resume, 16));
    const skies = scene.meshes.filter((mesh) => isSky(mesh) && mesh.isVisible);
    const { clearColor } = scene;
    const reads = [false, true].map((skyShown) => {
        for (const sky of skies) sky.isVisible = skyShown;
        scene.clearColor = target.clearColor = skyShown ? clearColor : new Color4(0, 0, 0, 0);
        scene.render(); // For the shadow maps, and what is seen through glass.
        target.render();
        return target.readPixels();
    });
    const [withoutSky, withSky] = /** @type {Float32Array[]} */ (await Promise.all(reads));
    target.dispose();
    return meterFrames(withSky, withoutSky);
}
