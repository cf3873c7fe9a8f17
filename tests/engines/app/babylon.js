import "@babylonjs/core/Animations/animatable.js";
import { Engine } from "@babylonjs/core/Engines/engine.js";
import { PointLight } from "@babylonjs/core/Lights/pointLight.js";
import { ShadowGenerator } from "@babylonjs/core/Lights/Shadows/shadowGenerator.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { Constants } from "@babylonjs/core/Engines/constants.js";
import { Axis } from "@babylonjs/core/Maths/math.axis.js";
import { Scene } from "@babylonjs/core/scene.js";
import { loadBake } from "luxel/babylon";
import { meterView } from "luxel/babylon/look";

/** @param {import("luxel/babylon").Bake} bake */
function cloneMaterials(bake) {
    for (const mesh of bake.container.meshes) {
        if (!(mesh.material instanceof PBRMaterial)) continue;
        if (mesh.name === "ball") {
            const { albedoColor, metallic, roughness, metallicF0Factor } = mesh.material;
            mesh.material = Object.assign(new PBRMaterial("own"), {
                albedoColor,
                metallic,
                roughness,
                metallicF0Factor,
            });
            bake.lightWithProbes(mesh);
        }
        mesh.material = mesh.material.clone("clone");
    }
}

/** @param {import("./job.js").Job} job @returns {Promise<import("./job.js").Viewer>} */
export async function open(job) {
    const canvas = Object.assign(document.createElement("canvas"), { width: job.width, height: job.height });
    const engine = new Engine(canvas, job.antialias, { useExactSrgbConversions: true });
    const scene = Object.assign(new Scene(engine), { useRightHandedSystem: Boolean(job.rightHanded) });
    const bake = await loadBake(job.url, scene);
    // By default, what is seen through glass is drawn with 70 times as many samples as these pictures have pixels.
    Reflect.get(scene, "_transmissionHelper")?.updateOptions({ renderSize: 512, samples: 1 });
    const camera = (scene.activeCamera = bake.container.cameras[0]);
    if (job.moved) bake.root.translate(Axis.X, 30).rotate(Axis.Z, 0.7).rotate(Axis.Y, 2);
    if (job.cloned) cloneMaterials(bake);
    if (job.environment) {
        scene.environmentTexture = /** @type {PBRMaterial} */ (bake.sky.material).albedoTexture;
        Object.assign(scene.environmentTexture ?? {}, {
            coordinatesMode: Constants.TEXTURE_FIXED_EQUIRECTANGULAR_MODE,
        });
    }
    for (const light of job.bakedShadows ? bake.bakedLights : [])
        if (light instanceof PointLight) {
            const generator = Object.assign(new ShadowGenerator(512, light), { bias: 1e-3 });
            for (const mesh of bake.container.meshes) generator.addShadowCaster(mesh, false);
        }
    const clip = bake.container.animationGroups[0].start().pause();

    /** @param {import("./job.js").Frame} frame */
    async function draw({ seconds, exposure = 1, weights, layers, shadowMaps = true }) {
        const material = /** @type {PBRMaterial} */ (scene.getMeshByName("ball")?.material);
        if (layers) {
            Object.assign(material.clearCoat, { isEnabled: true, intensity: 0.3 });
            Object.assign(material.anisotropy, { isEnabled: true, intensity: 0.3 });
            Object.assign(material.sheen, { isEnabled: true, intensity: 0.1 });
        }
        clip.goToFrame(60 * seconds);
        if (weights) bake.setGroupWeights(weights);
        scene.shadowsEnabled = shadowMaps;
        scene.imageProcessingConfiguration.exposure = exposure;
        // What is seen through glass has shaders of its own, which only a frame asks for.
        do {
            await scene.whenReadyAsync(true);
            scene.render();
        } while (!engine.areAllEffectsReady() || !scene.isReady(true));
        await new Promise(requestAnimationFrame);
        scene.render();
        return canvas.toDataURL();
    }
    return {
        backEnd: `WebGL ${engine.webGLVersion}`,
        draw,
        dispose: () => bake.dispose(),
        meter: () => meterView(scene, camera),
    };
}
