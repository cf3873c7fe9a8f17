// A walled yard with no symmetry: instances, one mirrored; a screen that is lit on both sides; a texture and a normal
// map; a baked light and a realtime one; a wall with no material; hulls that are not to be drawn, each for another
// reason; and a ball that moves from the sun into a shed.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BoxGeometry, PlaneGeometry, SphereGeometry } from "three";
import { Builder } from "../lossless/scenes.js";
import { embedded, png, primitive } from "./parts.js";

const BUMPY = 1; // The material with a normal map.

/** Returns its path, and writes sky.png and settings.json beside it. @param {string} folder */
export function writeYard(folder) {
    const wave = (/** @type {number} */ x) => 190 + 60 * Math.sin((Math.PI * x) / 64);
    writeFileSync(
        join(folder, "sky.png"),
        png(128, (x, y) => [wave(x), wave(x + 20), 250 - y]),
    );
    const ignore = { luxel_role: "ignore" };
    writeFileSync(join(folder, "settings.json"), JSON.stringify({ "UCX_*": ignore, "material:trigger": ignore }));
    const builder = new Builder(false);
    const turn = (/** @type {number} */ angle) => [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)];
    /** @type {(color: number[], pbr?: object, members?: object) => object} */
    const diffuse = (color, pbr = {}, members = {}) => ({
        pbrMetallicRoughness: { baseColorFactor: [...color, 1], metallicFactor: 0, ...pbr },
        extensions: { KHR_materials_specular: { specularFactor: 0 } },
        ...members,
    });
    /** @type {[import("three").BufferGeometry, number?][][]} */
    const meshes = [
        [
            [new PlaneGeometry(7, 5).rotateX(-Math.PI / 2), 0],
            [new PlaneGeometry(7, 2.4).translate(0, 1.2, -2.5), BUMPY],
            [new PlaneGeometry(5, 2).rotateY(Math.PI / 2).translate(-3.5, 1, 0)],
        ],
        [[new BoxGeometry(0.7, 0.7, 0.7).translate(0.1, 0.35, 0), 3]],
        [[new PlaneGeometry(1.2, 1.3).translate(0, 0.65, 0), 4]],
        [
            [new BoxGeometry(2.2, 0.05, 2.2).translate(2.4, 1.6, -1.4), 3],
            [new BoxGeometry(0.05, 1.6, 2.2).translate(1.3, 0.8, -1.4), 2],
        ],
        [[new SphereGeometry(0.4, 24, 12), 5]],
        [[new BoxGeometry(0.9, 0.9, 0.9).translate(0, 0.45, 0), 6]],
    ];
    const path = {
        input: builder.accessor([[0], [1], [2]]),
        output: builder.accessor([
            [0.2, 0.6, 1.5],
            [2.2, 0.6, -1.7],
            [0.2, 0.6, 1.5],
        ]),
    };
    const punctual = (/** @type {number} */ light) => ({ KHR_lights_punctual: { light } });
    return builder.write(folder, "yard", {
        asset: { version: "2.0" },
        extensionsUsed: ["KHR_lights_punctual", "KHR_materials_specular", "KHR_node_visibility"],
        extensions: {
            KHR_lights_punctual: {
                lights: [
                    { type: "point", color: [0.3, 0.5, 1], intensity: 0.6, range: 1 },
                    { type: "point", color: [1, 0.6, 0.3], intensity: 1.5 },
                ],
            },
        },
        scenes: [{ nodes: [...Array(12).keys(), 16] }],
        nodes: [
            { name: "ground", mesh: 0 },
            { name: "crate", mesh: 1, translation: [-2.6, 0, -1.6], rotation: turn(0.3) },
            { name: "mirrored crate", mesh: 1, translation: [-1.7, 0, 1.4], scale: [-1, 1.4, 1] },
            { name: "small crate", mesh: 1, translation: [2.8, 0, 0.8], rotation: turn(1), scale: [0.7, 0.7, 0.7] },
            { name: "screen", mesh: 2, translation: [-1, 0, -0.6], rotation: turn(0.5) },
            { name: "turned screen", mesh: 2, translation: [0.2, 0, -1.3], rotation: turn(2.9) },
            { name: "shed", mesh: 3 },
            { name: "ball", mesh: 4, translation: [0.2, 0.6, 1.5] },
            { translation: [1.7, 0.4, 1.5], extensions: punctual(0), extras: { luxel_light_mode: "realtime" } },
            { translation: [-2.7, 1.3, 0], extensions: punctual(1) },
            { camera: 0, translation: [1.4, 2.3, 5.2], rotation: [-0.1637, 0.1084, 0.0181, 0.98037] },
            { name: "ignored", children: [12, 14, 15] },
            { children: [13], extras: ignore },
            { mesh: 1, translation: [-0.5, 1.2, -2], scale: [2, 2, 2] },
            { name: "UCX_crate", mesh: 1, translation: [-2.6, 0.9, -1.6], scale: [2, 2, 2] },
            { mesh: 5, translation: [2.8, 0, 0.8] },
            {
                name: "hidden",
                mesh: 1,
                translation: [0.6, 1.2, -2],
                scale: [2, 2, 2],
                extensions: { KHR_node_visibility: { visible: false } },
            },
        ],
        cameras: [{ type: "perspective", perspective: { yfov: 0.75, znear: 0.1, zfar: 100 } }],
        meshes: meshes.map((parts) => ({
            primitives: parts.map(([shape, material]) => primitive(builder, shape, material, material === BUMPY)),
        })),
        animations: [{ samplers: [path], channels: [{ sampler: 0, target: { node: 7, path: "translation" } }] }],
        materials: [
            diffuse([0.7, 0.7, 0.7], { baseColorTexture: { index: 0 } }),
            diffuse([0.75, 0.72, 0.65], {}, { name: "bumpy", normalTexture: { index: 1 } }),
            diffuse([0.7, 0.15, 0.1]),
            diffuse([0.6, 0.45, 0.25]),
            diffuse([0.2, 0.55, 0.25], {}, { doubleSided: true }),
            diffuse([0.8, 0.8, 0.8]),
            diffuse([1, 0, 1], {}, { name: "trigger" }),
        ],
        textures: [0, 1].map((source) => ({ source, sampler: 0 })),
        samplers: [{ wrapS: 33071, wrapT: 33071 }],
        images: [
            png(8, (x, y) => [150 + 14 * x, 200 + 20 * ((x + y) % 2), 250 - 14 * y]),
            png(8, (x) => [x % 2 ? 70 : 185, 128, 241]),
        ].map(embedded),
    });
}
