// A floor with a tiled KTX2 texture, enough instances and plain materials for a tool to merge, and a two-sided screen.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { BoxGeometry, PlaneGeometry, SphereGeometry } from "three";
import { primitive } from "../engines/parts.js";
import { Builder } from "../lossless/scenes.js";

/** Writes scene.gltf. @param {string} folder @param {string} texture */
export function writeScene(folder, texture) {
    copyFileSync(texture, join(folder, "floor.ktx2"));
    const builder = new Builder(false);
    const floor = new PlaneGeometry(7, 6, 8, 8).rotateX(-Math.PI / 2);
    floor.attributes.uv.array.forEach((value, i, uvs) => (uvs[i] = 5 * value));
    const balls = [0, 1, 2, 3, 4].map((i) => new SphereGeometry(0.3, 12, 8).translate(i - 2, 0.4, 2));
    const shapes = [floor, new BoxGeometry(0.6, 0.6, 0.6), new PlaneGeometry(2, 1).translate(0, 0.6, 0), ...balls];
    const crates = [0, 1, 2, 3, 4, 5].map((i) => ({ mesh: 1, translation: [i - 2.5, 0.4, -2] }));
    const nodes = [...shapes.map((_, mesh) => ({ mesh, translation: [0, mesh === 1 ? 2 : 0, 0] })), ...crates];
    const basis = ["KHR_texture_basisu"];
    builder.write(folder, "scene", {
        asset: { version: "2.0" },
        extensionsUsed: basis,
        extensionsRequired: basis,
        scenes: [{ nodes: [...nodes.keys()] }],
        nodes,
        meshes: shapes.map((shape, i) => ({ primitives: [primitive(builder, shape, i, false)] })),
        materials: shapes.map((_, i) => ({
            pbrMetallicRoughness: {
                baseColorFactor: [0.9 - 0.1 * i, 0.5, 0.1 + 0.1 * i, 1],
                metallicFactor: 0,
                ...(i === 0 && { baseColorTexture: { index: 0 } }),
            },
            doubleSided: i === 2,
        })),
        textures: [{ extensions: { KHR_texture_basisu: { source: 0 } } }],
        images: [{ uri: "floor.ktx2" }],
    });
}
