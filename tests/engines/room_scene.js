// The room that every engine must draw as Luxel does. A mixed sun shines through a glazed window onto a textured floor.
// It has a wall with a normal map, a tinted pane, a metal plate and globe, a glowing panel, a baked lamp, a mirrored
// crate, and a ball that moves from the sun into the shade.
import { BoxGeometry, CylinderGeometry, Euler, PlaneGeometry, Quaternion, SphereGeometry, Vector3 } from "three";
import { Builder } from "../lossless/scenes.js";
import { embedded, png, primitive } from "./parts.js";

/** The parts of a picture that are judged apart. */
export const REGIONS = ["sky", "plain", "bumps", "glass", "metal", "emitter", "ball"];

/** @type {(color: number[], roughnessFactor: number, pbr?: object) => object} */
const surface = (color, roughnessFactor, pbr) => ({
    pbrMetallicRoughness: { baseColorFactor: [...color, 1], metallicFactor: 0, roughnessFactor, ...pbr },
});
const GLASS = { doubleSided: true, extensions: { KHR_materials_transmission: { transmissionFactor: 1 } } };
const GLOW = {
    emissiveFactor: [1, 0.55, 0.15],
    extensions: { KHR_materials_emissive_strength: { emissiveStrength: 5 } },
};

/** @type {Record<string, [region: string, json: object]>} */
const MATERIALS = {
    floor: ["plain", surface([0.75, 0.7, 0.62], 0.7, { baseColorTexture: { index: 0 } })],
    plaster: ["plain", surface([0.75, 0.75, 0.72], 0.9)],
    paint: ["plain", surface([0.3, 0.5, 0.62], 0.9)],
    wood: ["plain", surface([0.62, 0.42, 0.26], 0.8)],
    bumps: ["bumps", { ...surface([0.72, 0.52, 0.42], 0.9), normalTexture: { index: 1 } }],
    window: ["glass", { ...surface([1, 1, 1], 0), ...GLASS }],
    pane: ["glass", { ...surface([0.6, 0.9, 0.75], 0), ...GLASS }],
    steel: ["metal", surface([0.8, 0.82, 0.85], 0.3, { metallicFactor: 1 })],
    brass: ["metal", surface([0.9, 0.75, 0.42], 0.45, { metallicFactor: 1 })],
    panel: ["emitter", { ...surface([0.2, 0.2, 0.2], 1), ...GLOW }],
    ball: ["ball", surface([0.8, 0.8, 0.8], 0.6)],
};

/** @type {(min: number[], max: number[]) => BoxGeometry} */
const box = ([x, y, z], [X, Y, Z]) =>
    new BoxGeometry(X - x, Y - y, Z - z).translate((x + X) / 2, (y + Y) / 2, (z + Z) / 2);

/** The rotation that turns glTF's -Z along a direction, with no roll. @type {(direction: number[]) => number[]} */
function facing(direction) {
    const { x, y, z } = new Vector3().fromArray(direction).normalize();
    return new Quaternion().setFromEuler(new Euler(Math.asin(y), Math.atan2(-x, -z), 0, "YXZ")).toArray();
}

/** Where the ball is at each whole second. */
export const BALL_PATH = [
    [-0.45, 0.55, -0.35],
    [0.75, 0.7, 0.35],
];

/** Inside, x and z run from -2.5 to 2.5, and y from 0 to 2.8. The window is in the wall at -x.
 * @returns {[name: string, material: string, shapes: import("three").BufferGeometry[], node?: object][]} */
const objects = () => [
    ["floor", "floor", [box([-2.7, -0.2, -2.7], [2.7, 0, 2.7])]],
    ["ceiling", "plaster", [box([-2.7, 2.8, -2.7], [2.7, 3, 2.7])]],
    ["back wall", "bumps", [box([-2.5, 0, -2.7], [2.5, 2.8, -2.5])]],
    ["front wall", "plaster", [box([-2.5, 0, 2.5], [2.5, 2.8, 2.7])]],
    ["right wall", "paint", [box([2.5, 0, -2.7], [2.7, 2.8, 2.7])]],
    [
        "window wall",
        "plaster",
        [
            box([-2.7, 0, -2.7], [-2.5, 2.8, -1.7]),
            box([-2.7, 0, 0.5], [-2.5, 2.8, 2.7]),
            box([-2.7, 0, -1.7], [-2.5, 0.9, 0.5]),
            box([-2.7, 2.4, -1.7], [-2.5, 2.8, 0.5]),
        ],
    ],
    ["window", "window", [new PlaneGeometry(2.2, 1.5).rotateY(Math.PI / 2).translate(-2.6, 1.65, -0.6)]],
    ["pane", "pane", [new PlaneGeometry(0.8, 1.3).rotateY(-0.4).translate(1.55, 0.65, -0.7)]],
    ["plate", "steel", [box([0.2, 1.1, -2.5], [1.5, 2.1, -2.46])]],
    ["globe", "brass", [new SphereGeometry(0.33, 32, 16).translate(-0.9, 1.45, -1.5)]],
    ["stand", "wood", [new CylinderGeometry(0.03, 0.03, 1.14, 8).translate(-0.9, 0.57, -1.5)]],
    ["panel", "panel", [new PlaneGeometry(1.2, 0.6).rotateY(-Math.PI / 2).translate(2.48, 1.9, -1.4)]],
    ["crate", "wood", [box([-0.3, 0, -0.3], [0.4, 0.6, 0.3])], { translation: [0.6, 0, -1.6], scale: [-1, 1, 1] }],
    ["ball", "ball", [new SphereGeometry(0.3, 32, 16)], { translation: BALL_PATH[0] }],
];

/** Smooth ridges, which run both ways. @param {number} x @param {number} y */
function ridges(x, y) {
    const normal = new Vector3(0.4 * Math.sin((Math.PI * x) / 16), 0.3 * Math.sin((Math.PI * y) / 32), 1).normalize();
    return normal.toArray().map((part) => Math.round(127.5 + 127.5 * part));
}

/** Returns its path. With `regions`, each surface is unlit, and its red is its index in REGIONS, in eighths.
 * @param {string} folder @param {string} name */
export function writeRoom(folder, name, regions = false) {
    const builder = new Builder(false);
    const parts = objects();
    const light = (/** @type {number} */ light) => ({ KHR_lights_punctual: { light } });
    const nodes = [
        ...parts.map(([name, , , node], mesh) => ({ name, mesh, ...node })),
        {
            name: "sun",
            rotation: facing([1, -0.72, -0.1]),
            extensions: light(0),
            extras: { luxel_light_mode: "mixed" },
        },
        { name: "lamp", translation: [0.9, 2.1, 0.9], extensions: light(1) },
        { name: "camera", camera: 0, translation: [0.3, 1.5, 2.35], rotation: facing([-0.08, -0.14, -1]) },
    ];
    const flat = (/** @type {string} */ region) => ({
        ...surface([REGIONS.indexOf(region) / 8, 0, 0], 1),
        doubleSided: true,
        extensions: { KHR_materials_unlit: {} },
    });
    const path = { input: builder.accessor([[0], [1], [2]]), output: builder.accessor([...BALL_PATH, BALL_PATH[0]]) };
    const ball = parts.findIndex(([name]) => name === "ball");
    const wave = (/** @type {number} */ x) => 4.5 * Math.sin((Math.PI * x) / 8);
    return builder.write(folder, name, {
        asset: { version: "2.0" },
        extensionsUsed: [
            "KHR_lights_punctual",
            ...(regions ? ["KHR_materials_unlit"] : ["KHR_materials_transmission", "KHR_materials_emissive_strength"]),
        ],
        extensions: {
            KHR_lights_punctual: {
                lights: [
                    { type: "directional", color: [1, 0.95, 0.85], intensity: 4.5 },
                    { type: "point", color: [1, 0.9, 0.8], intensity: 2.2 },
                ],
            },
        },
        scenes: [{ nodes: [...nodes.keys()] }],
        nodes,
        cameras: [{ type: "perspective", perspective: { yfov: 1, aspectRatio: 1.5, znear: 0.05, zfar: 50 } }],
        meshes: parts.map(([name, material, shapes]) => ({
            name,
            primitives: shapes.map((shape) =>
                primitive(builder, shape, Object.keys(MATERIALS).indexOf(material), material === "bumps"),
            ),
        })),
        animations: [
            { name: "roll", samplers: [path], channels: [{ sampler: 0, target: { node: ball, path: "translation" } }] },
        ],
        materials: Object.entries(MATERIALS).map(([name, [region, json]]) => ({
            name,
            ...(regions ? flat(region) : json),
        })),
        textures: [{ source: 0 }, { source: 1 }],
        images: [png(64, (x, y) => [232, 226, 220].map((byte) => byte + wave(x) * wave(y / 2))), png(128, ridges)].map(
            embedded,
        ),
    });
}
