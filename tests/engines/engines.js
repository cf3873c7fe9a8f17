// Checks every form of export from outside: with Khronos' validator, and with three.js and Babylon.js in a browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { assertNoNewError, report } from "../lossless/checks.js";
import { Gltf } from "../lossless/gltf.js";
import { writeScenes } from "../lossless/scenes.js";
import { openBrowser } from "./browser.js";
import { checkMultisampling } from "./multisampling.js";
import { buildPages, checkTypes, installPackage } from "./package.js";
import { checkRoom } from "./room_checks.js";
import { openViewer, PAGES } from "./viewers.js";
import { writeYard } from "./yard.js";

const [program, kept] = process.argv.slice(2);
const folder = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), "luxel-engines-"));
mkdirSync(folder, { recursive: true });
const [WIDTH, HEIGHT] = [240, 160];
const MOMENTS = [0, 1]; // The ball is in the sun, and then in the shed.

/** @param {string} line Split at spaces. @param {string[]} more */
const luxel = (line, ...more) =>
    execFileSync(program, [...line.split(" "), ...more, "-q"], { cwd: folder, stdio: "pipe" });
const open = (/** @type {string} */ name) => new Gltf(join(folder, name));
const floatsIn = (/** @type {Uint8Array} */ bytes) => new Float32Array(Uint8Array.from(bytes).buffer);

// ---- The files ----

/** The area of each node's triangles, which cutting and reordering leave alone. @param {Gltf} gltf */
function areas(gltf) {
    const areaOf = (/** @type {any} */ primitive) => {
        const { columns, indices } = gltf.vertices(primitive);
        const positions = columns.get("POSITION")?.values ?? [];
        const mode = primitive.mode ?? 4;
        let sum = 0;
        for (let i = 0; mode >= 4 && i + 2 < indices.length; i += mode === 4 ? 3 : 1) {
            const [a, b, c] = [mode === 6 ? 0 : i, i + 1, i + 2].map((corner) => 3 * indices[corner]);
            const [u, v] = [b, c].map((to) => [0, 1, 2].map((k) => positions[to + k] - positions[a + k]));
            sum += Math.hypot(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]) / 2;
        }
        return sum;
    };
    return gltf.list("nodes").map(({ mesh }) => {
        /** @type {any[]} */
        const primitives = gltf.json.meshes[mesh]?.primitives ?? [];
        const sides = (/** @type {any} */ { material }) => (gltf.json.materials[material]?.doubleSided ? 2 : 1);
        return primitives.reduce((sum, primitive) => sum + sides(primitive) * areaOf(primitive), 0);
    });
}

/** What no export may lose. @param {Gltf} gltf */
function keepsakes(gltf) {
    const { json, views } = gltf;
    const { hull, blob } = json.extensions.ACME_physics;
    const { input, output } = json.animations[0].samplers[0];
    const nodes = gltf.list("nodes").map(({ name, children, extras, weights, skin, extensions, mesh }) => {
        const { primitives = [], ...members } = json.meshes[mesh] ?? {};
        const lines = primitives.filter((/** @type {any} */ { mode }) => mode < 4).length;
        const attributes = Object.keys(primitives.at(-1)?.attributes ?? {}).filter((key) => /^(_|JOINTS)/.test(key));
        const morphs = primitives[0]?.targets?.length;
        return [name, children, extras, weights, skin, extensions?.ACME_physics, members, lines, attributes, morphs];
    });
    const values = [hull, input, output, json.skins[0].inverseBindMatrices].map((index) => gltf.accessor(index).values);
    return { nodes, values, blob: views[blob].toString(), scenes: json.scenes, channels: json.animations[0].channels };
}

/** @param {string} path A file with all that glTF can hold. */
async function checkForms(path) {
    luxel(
        "bake -o all.glb --device cpu --samples 4 --page-size 64 --texels-per-meter 3 --sky 1,1,1 --denoise off",
        path,
    );
    const baked = open("all.glb");
    for (const form of ["web", "lightmap --short-indices", "unlit --detail 2"]) {
        luxel(`export all.glb -o form.glb --form ${form}`);
        const exported = open("form.glb");
        await assertNoNewError(exported);
        assert.deepEqual(keepsakes(exported), keepsakes(baked));
        const expected = areas(baked);
        areas(exported).forEach((area, i) => assert(Math.abs(area - expected[i]) < 1e-3, `${form}: node ${i}'s area`));
    }
}

// ---- The images ----

/** A page shows the bake as it is, and traces no light round what moves. */
const AS_BAKED = "--device cpu --samples 1 --frame-quality medium";

/** The files that `rendered` has made. @type {Set<string>} */
const renders = new Set();

/** RGB, with the bottom row first. @param {number} seconds @param {string[]} flags */
function rendered(seconds, flags) {
    const [size, name] = [`${WIDTH}x${HEIGHT}`, `${seconds}${flags.join("")}.pfm`];
    if (!renders.has(name))
        luxel(`render yard.glb -o ${name} ${AS_BAKED} --size ${size} --clip-time ${seconds}`, ...flags);
    renders.add(name);
    return floatsIn(readFileSync(join(folder, name)).subarray(-12 * WIDTH * HEIGHT));
}

/** Luxel smooths edges and this raster does not, so a pixel at which the image steps or bends sharply is left
 * out. @param {Float32Array} image @param {number} pixel */
function isOnEdge(image, pixel) {
    const bends = (/** @type {number} */ at, /** @type {number} */ step) =>
        !(Math.abs((image[at - step] + image[at + step]) / 2 - image[at]) < 0.1 * image[at]) ||
        Math.abs(image[at - step] - image[at + step]) > 0.25 * image[at];
    return [0, 1, 2].some((c) => bends(3 * pixel + c, 3) || bends(3 * pixel + c, 3 * WIDTH));
}

/** @typedef {[name: string, kinds: number[]]} Region Of an image, by the kinds of pixel that page.js tells apart. */

/** Each channel must be within 5 %, in 99 pixels of 100.
 * @param {Float32Array} drawn @param {Float32Array} expected @param {Region} region */
function comparePixels(drawn, expected, [name, kinds]) {
    assert(drawn.every(Number.isFinite), "a pixel is not a number");
    const pixels = [...Array(WIDTH * HEIGHT).keys()].filter((pixel) => kinds.includes(drawn[4 * pixel + 3]));
    const errorAt = (/** @type {number} */ pixel) =>
        Math.max(...[0, 1, 2].map((c) => Math.abs(drawn[4 * pixel + c] / expected[3 * pixel + c] - 1)));
    const isOnOutline = (/** @type {number} */ pixel) =>
        [1, -1, WIDTH, -WIDTH].some((step) => drawn[4 * (pixel + step) + 3] !== drawn[4 * pixel + 3]);
    const errors = pixels
        .filter((pixel) => !isOnEdge(expected, pixel) && !isOnOutline(pixel))
        .map(errorAt)
        .sort((a, b) => a - b);
    assert(errors.length > Math.max(100, pixels.length / 2), `${name} is hardly seen`);
    const [median, high] = [0.5, 0.99].map((rank) => 100 * errors[Math.floor(rank * errors.length)]);
    const verdict = `${name}: median error ${median.toFixed(2)} %, and ${high.toFixed(1)} % at the 99th percentile`;
    assert(high <= 5, verdict);
    console.log(`      ${verdict}`);
}

/** What page.js last drew of the web form at each moment, for the kinds of its pixels. @type {Float32Array[]} */
let webFrames = [];

/** @param {string} form @param {string} name @param {Region[]} regions
 * @param {{moved?: boolean, seconds?: number[], exposure?: number, flags?: string[]}} options */
async function checkImages(form, name, regions, { moved, seconds = MOMENTS, exposure = 1, flags = [] } = {}) {
    await assertNoNewError(open(name));
    const job = { url: `/work/${name}`, form, width: WIDTH, height: HEIGHT, seconds, moved };
    /** @type {string[]} */
    const frames = await browser.page.evaluate(
        async ([module, job]) => (await import(module)).draw(job),
        /** @type {const} */ (["/tests/engines/page.js", job]),
    );
    assert.deepEqual(browser.problems, []);
    if (form === "web") webFrames = frames.map((frame) => floatsIn(Buffer.from(frame, "base64")));
    for (const [i, frame] of frames.entries()) {
        const expected = rendered(seconds[i], flags).map((nits) => nits * exposure);
        for (const region of regions) comparePixels(floatsIn(Buffer.from(frame, "base64")), expected, region);
    }
}

/** The web form by a page of app/: moved, with cloned materials, and with a sky that must not be counted twice.
 * @param {string} name @param {{forceWebGL?: boolean, rightHanded?: boolean}} [more] */
async function checkViewer(name, more) {
    const options = { moved: true, cloned: true, environment: true, bakedShadows: true, antialias: false, ...more };
    const viewer = await openViewer(browser, name, { url: "/work/web.glb", width: WIDTH, height: HEIGHT, ...options });
    for (const seconds of MOMENTS) {
        const { rgb } = await viewer.draw({ seconds, exposure: 0.5 }, join(folder, `yard_${name}_${seconds}.png`));
        const drawn = webFrames[seconds].map((kind, i) => {
            const [x, y] = [(i >> 2) % WIDTH, Math.floor(i / 4 / WIDTH)];
            return i % 4 === 3 ? kind : 2 * rgb[3 * ((HEIGHT - 1 - y) * WIDTH + x) + (i % 4)];
        });
        for (const region of [ALL, BALL]) comparePixels(drawn, rendered(seconds, []), region);
    }
    await viewer.dispose();
}

async function checkWrongLoader() {
    const job = { url: "/work/web.glb", width: WIDTH, height: HEIGHT, antialias: false, wrongLoader: true };
    const viewer = await openViewer(browser, "three_webgpu", job);
    await assert.rejects(
        viewer.draw({ seconds: 0 }, join(folder, "wrong.png")),
        /import loadBake from "luxel.three.webgpu"/,
    );
}

/** gltfpack leaves the mark of a bake, and drops its light. */
async function checkLostLight() {
    execFileSync(
        fileURLToPath(new URL("../../node_modules/.bin/gltfpack", import.meta.url)),
        ["-i", "yard.glb", "-o", "lost.glb"],
        { cwd: folder, stdio: "pipe" },
    );
    for (const name of PAGES.keys()) {
        const job = { url: "/work/lost.glb", width: WIDTH, height: HEIGHT, antialias: false };
        await assert.rejects(openViewer(browser, name, job), /its baked light was lost, when gltfpack/);
    }
}

async function checkPackage() {
    const { version } = installPackage(join(folder, "app"));
    assert.equal(`luxel ${version}`, execFileSync(program, ["--version"], { encoding: "utf8" }).trim());
    buildPages(join(folder, "app"), [...PAGES.keys()]);
    checkTypes(join(folder, "app"), [...PAGES.keys()]);
}

async function checkExposure() {
    luxel("export yard.glb -o form.glb --form unlit --report report.json");
    const { exposure } = JSON.parse(readFileSync(join(folder, "report.json"), "utf8")).export;
    const guess = await browser.page.evaluate(
        async (module) => (await (await import(module)).loadBake("/work/web.glb")).exposure,
        "/engines/three/luxel.js",
    );
    assert(Math.abs(Math.log2(guess / exposure)) < 0.5, `${guess} is over half a stop from ${exposure}`);
}

/** @param {string} flags */
async function checkLook(flags) {
    luxel(`render yard.glb -o look.png ${AS_BAKED} --size ${WIDTH}x${HEIGHT} --report look.json ${flags}`);
    const { frame } = JSON.parse(readFileSync(join(folder, "look.json"), "utf8"));
    const job = { url: "/work/web.glb", form: "web", width: WIDTH, height: HEIGHT, picture: "/work/look.png", frame };
    await browser.page.goto("/tests/engines/page.html");
    const { metered, error } = await browser.page.evaluate(
        async ([module, job]) => (await import(module)).drawWithLook(job),
        /** @type {const} */ (["/tests/engines/page.js", job]),
    );
    assert.deepEqual(browser.problems, []);
    assert(error <= 3, `a quarter of the bytes are off by ${error} or more`);
    if (!flags.includes("--exposure"))
        assert(Math.abs(Math.log2(metered / frame.exposure)) < 0.5, `${metered} is far from ${frame.exposure}`);
}

async function checkExample() {
    const { page, problems } = browser;
    await page.goto("/engines/three/example.html?scene=/work/unlit.glb");
    await page.getByText("has no baked light").waitFor();
    await page.setInputFiles("#file", join(folder, "web.glb"));
    await page.getByText("Drag to look round").waitFor();
    assert.deepEqual(problems, []);
}

for (const path of writeScenes(folder)) await report(`each form of ${basename(path)}`, () => checkForms(path));

const BAKE = "--device cpu --samples 32 --texels-per-meter 12 --page-size 96 --sun -0.5,1,0.35,3";
luxel(
    `bake -o yard.glb ${BAKE} --sky sky.png --sky-rotation 45 --sky-intensity 1.2 --settings settings.json`,
    writeYard(folder),
);
assert(open("yard.glb").json.extensions.LUXEL_lightmap.pages.length >= 2);
luxel("export yard.glb -o web.glb");
luxel("export yard.glb -o lightmap.glb --form lightmap");
luxel("export yard.glb -o unlit.glb --form unlit --detail 2 --exposure 0.25 --tone-map none");

/** @type {Region[]} */
const [ALL, BALL, FLAT] = [
    ["the image", [0, 1, 2, 3]],
    ["the ball", [3]],
    ["what is baked, but for bumps", [1]],
];
const browser = await openBrowser(folder);
await browser.page.goto("/tests/engines/page.html");
// Only an export has its probes' walls, so here the ball stays out of the shed.
await report("three.js draws a baked file", () => checkImages("baked", "yard.glb", [ALL, BALL], { seconds: [0, 0.2] }));
await report("its web form, moved and turned", () => checkImages("web", "web.glb", [ALL, BALL], { moved: true }));
await report("its lightmap form", () => checkImages("lightmap", "lightmap.glb", [FLAT], { seconds: [1] }));
await report("its unlit form", () =>
    checkImages("unlit", "unlit.glb", [FLAT], { seconds: [1], exposure: 0.25, flags: ["--light-scale", "0"] }),
);
await report("the loader meters as the unlit form does", checkExposure);
await report("a page meters and looks as luxel render does", () => checkLook("--white-balance auto"));
await report("with AgX and a white balance", () => checkLook("--exposure 2 --tone-map agx --white-balance 3500,20"));
await report("the example page", checkExample);
await report("the npm package packs, bundles and has its types", checkPackage);
for (const [name, backEnd] of PAGES) await report(`${name}, on ${backEnd}: the yard`, () => checkViewer(name));
await report("three_webgpu, on WebGL 2: the yard", () => checkViewer("three_webgpu", { forceWebGL: true }));
await report("babylon, right-handed: the yard", () => checkViewer("babylon", { rightHanded: true }));
await report("WebGPURenderer says which loader it needs", checkWrongLoader);
await report("a file that has lost its light is refused", checkLostLight);
await checkMultisampling(program, folder, browser);
await checkRoom(program, folder, browser);
await browser.close();
if (!kept) rmSync(folder, { recursive: true });
