// The sky, as an unlit sphere far beyond the scene.
import { Constants } from "@babylonjs/core/Engines/constants.js";
import { MaterialPluginBase } from "@babylonjs/core/Materials/materialPluginBase.js";
import { PBRMaterial } from "@babylonjs/core/Materials/PBR/pbrMaterial.js";
import { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { VertexData } from "@babylonjs/core/Meshes/mesh.vertexData.js";

const [COLUMNS, ROWS, RADIUS] = [64, 32, 1e5];

const AT_FAR_PLANE = /* glsl */ `
    #ifdef USE_REVERSE_DEPTHBUFFER
    gl_Position.z = -0.999999 * gl_Position.w;
    #else
    gl_Position.z = 0.999999 * gl_Position.w;
    #endif
`;

/** A mesh's own ignoreCameraMaxZ would leave it out of what is seen through glass. */
class FarPlanePlugin extends MaterialPluginBase {
    getClassName() {
        return "LuxelSkyPlugin";
    }

    /** @param {string} stage */
    getCustomCode(stage) {
        return stage === "vertex" ? { CUSTOM_VERTEX_MAIN_END: AT_FAR_PLANE } : null;
    }
}

/** @param {import("@babylonjs/core/Meshes/abstractMesh.js").AbstractMesh} mesh */
export const isSky = (mesh) => Boolean(mesh.material?.pluginManager?.getPlugin("LuxelSky"));

/** In glTF's axes. @param {import("@babylonjs/core/Materials/Textures/texture.js").Texture} texture
 * @param {import("@babylonjs/core/scene.js").Scene} scene */
export function createSky(texture, scene) {
    const [positions, uvs, indices] = /** @type {number[][]} */ ([[], [], []]);
    for (let row = 0, i = 0; row <= ROWS; row++)
        for (let column = 0; column <= COLUMNS; column++, i++) {
            const [u, v] = [column / COLUMNS, row / ROWS];
            const [azimuth, elevation] = [2 * Math.PI * (u - 0.5), Math.PI * (v - 0.5)];
            const across = RADIUS * Math.cos(elevation);
            positions.push(across * Math.cos(azimuth), RADIUS * Math.sin(elevation), across * Math.sin(azimuth));
            uvs.push(u, v);
            if (row && column) indices.push(i, i - 1, i - COLUMNS - 2, i, i - COLUMNS - 2, i - COLUMNS - 1);
        }
    const sky = new Mesh("sky", scene);
    Object.assign(new VertexData(), { positions, uvs, indices }).applyToMesh(sky);
    texture.wrapU = Constants.TEXTURE_WRAP_ADDRESSMODE;
    sky.material = Object.assign(new PBRMaterial("sky", scene), {
        unlit: true,
        albedoTexture: texture,
        backFaceCulling: false,
        disableDepthWrite: true,
    });
    new FarPlanePlugin(sky.material, "LuxelSky", 200, {}, true, true);
    return Object.assign(sky, {
        alwaysSelectAsActiveMesh: true,
        isPickable: false,
        applyFog: false,
    });
}
