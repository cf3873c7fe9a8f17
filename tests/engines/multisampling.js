// With MSAA, a pixel's centre may lie outside the triangle that it shades. On a surface seen at a grazing angle that is
// many texels away, so a loader that does not interpolate the lightmap's UVs at the centroid reads another chart.
//
// No face here touches another. SwiftShader takes a sample's depth at the wrong place in its pixel, so with MSAA it
// shows the hidden faces of boxes that abut, whatever the shader does.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { BoxGeometry, PlaneGeometry } from "three";
import { report } from "../lossless/checks.js";
import { Builder } from "../lossless/scenes.js";
import { primitive } from "./parts.js";
import { openViewer, PAGES } from "./viewers.js";

const JOB = { url: "/work/tiles.glb", width: 96, height: 64, antialias: true };
const EXPOSURE = 0.5;

/** Level tiles under a white sky, which reflect all its red and none of its green. Each has a twin in a closed box, so
 * that black charts lie among theirs. Returns its path. @param {string} folder */
function writeTiles(folder) {
    const builder = new Builder(false);
    /** @type {import("three").BufferGeometry[]} */
    const shapes = [new BoxGeometry(16, 2, 16).translate(0, -4, 12)];
    for (let i = 0; i < 25; i++) {
        const tile = new PlaneGeometry(1 + i / 50, 1 + i / 50).rotateX(-Math.PI / 2).rotateY(i);
        tile.translate(2.2 * (i % 5) - 4.4, 0, -4 - 2.2 * Math.floor(i / 5));
        shapes.push(tile, tile.clone().translate(0, -4, 20));
    }
    const still = { input: builder.accessor([[0], [1]]), output: builder.accessor(Array(2).fill([0, 0, 0])) };
    return builder.write(folder, "tiles", {
        asset: { version: "2.0" },
        extensionsUsed: ["KHR_materials_specular"],
        scenes: [{ nodes: [0, 1, 2] }],
        nodes: [{ mesh: 0 }, { camera: 0, translation: [0, 1, 0] }, { name: "The pages play a clip" }],
        cameras: [{ type: "perspective", perspective: { yfov: 0.6, aspectRatio: 1.5, znear: 0.1, zfar: 50 } }],
        meshes: [{ primitives: shapes.map((shape) => primitive(builder, shape, 0, false)) }],
        animations: [{ samplers: [still], channels: [{ sampler: 0, target: { node: 2, path: "translation" } }] }],
        materials: [
            {
                pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 },
                extensions: { KHR_materials_specular: { specularFactor: 0 } },
            },
        ],
    });
}

/** @param {import("./pictures.js").Picture} picture */
function checkEdges({ rgb }) {
    const [reds, greens] = [0, 1].map((c) => rgb.filter((_, i) => i % 3 === c).map((value) => value / EXPOSURE));
    const mixed = greens.filter((green) => green > 0.02 && green < 0.9).length;
    assert(mixed > 100, `only ${mixed} pixels show both a tile and the sky`);
    const wrong = reds.filter((red) => Math.abs(red - 1) > 0.1).length;
    assert.equal(wrong, 0, `${wrong} pixels are not as red as the sky, and the darkest is ${Math.min(...reds)}`);
}

/** @param {string} program @param {string} folder @param {Parameters<typeof openViewer>[0]} browser */
export async function checkMultisampling(program, folder, browser) {
    const flags = "--sky 1,1,1 --samples 4 --texels-per-meter 8 --probes off --device cpu -q".split(" ");
    execFileSync(program, ["bake", writeTiles(folder), "-o", "tiles.glb", ...flags], { cwd: folder, stdio: "pipe" });
    for (const [name, backEnd] of PAGES)
        await report(`${name}, on ${backEnd}: with MSAA, an edge reads its own chart`, async () => {
            const viewer = await openViewer(browser, name, JOB);
            checkEdges(await viewer.draw({ seconds: 0, exposure: EXPOSURE }, join(folder, `tiles_${name}.png`)));
        });
}
