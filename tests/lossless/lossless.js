// Bakes glTF files with the command, and checks that each output is valid and has lost nothing.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { assertNoNewError, errorsIn, report } from "./checks.js";
import { compare } from "./compare.js";
import { Gltf } from "./gltf.js";
import { writeCrossing, writeScenes } from "./scenes.js";
import { Surface } from "./surface.js";

const [luxel, ...given] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "luxel-lossless-"));
const CHEAP = ["--device", "cpu", "--quiet", "--samples", "0", "--denoise", "off"];

/** @param {string} path @param {string[]} flags */
function bake(path, ...flags) {
    const output = join(folder, "baked.glb");
    execFileSync(luxel, ["bake", path, "-o", output, ...CHEAP, ...flags], { stdio: "pipe" });
    return new Gltf(output);
}

/** @param {any} json */
function isLarge({ meshes = [], accessors = [] }) {
    let indices = 0;
    for (const mesh of meshes) for (const piece of mesh.primitives) indices += accessors[piece.indices]?.count ?? 0;
    return indices > 300000;
}

/** In a large file, rays of no length spare a long search for the sides that light can reach. @param {string} path */
async function checkFile(path) {
    const input = new Gltf(path);
    const output = bake(path, "--max-texels", "20000", ...(isLarge(input.json) ? ["--ray-max", "1e-9"] : []));
    compare(input, output);
    await assertNoNewError(output, await errorsIn(input));
}

/** Small pages cut its triangles. Baking the result, and then that, loses nothing either. @param {string} path */
async function checkOwnFile(path) {
    const input = new Gltf(path);
    await assertNoNewError(input);
    let output = input;
    for (const density of ["4", "7", "1"]) {
        output = bake(output.path, "--page-size", "64", "--texels-per-meter", density);
        assert(output.json.meshes[output.json.nodes[1].mesh].primitives.length > 1, "no primitive was split");
        compare(input, output);
        for (const unused of [output.json.meshes[4], output.json.textures[2], output.json.images[2]])
            assert.equal(unused.name, "LUXEL_unused");
        await assertNoNewError(output);
    }
    await assertNoNewError(bake(path, "--scale", "0.5", "--max-texels", "20000"));
}

/** The comparison must notice each of these. @type {((output: Gltf, piece: any) => unknown)[]} */
const LOSSES = [
    ({ json }) => delete json.nodes[0].extras.none,
    ({ json }) => json.nodes[0].children.reverse(),
    ({ json }) => json.nodes[8].children.pop(),
    ({ json }) => json.meshes[json.nodes[3].mesh].primitives.shift(),
    ({ json, views }) => views[json.extensions.ACME_physics.blob][0]++,
    ({ json, views }) => views[json.images[0].bufferView][0]++,
    ({ json, views }) => views[json.accessors[json.animations[0].samplers[0].output].bufferView][0]++,
    (_, piece) => delete piece.attributes.COLOR_1,
    ({ json }, piece) => (json.accessors[piece.indices].count -= 3),
    ({ json, views }, piece) => views[json.accessors[piece.indices].bufferView].swap16().subarray(0, 6).reverse(),
    ({ json, views }, piece) => views[json.accessors[piece.attributes._WEAR].bufferView].writeFloatLE(-7),
];

/** @param {string} path */
async function checkComparison(path) {
    const { path: baked } = bake(path, "--max-texels", "20000");
    for (const lose of LOSSES) {
        const output = new Gltf(baked);
        lose(output, output.json.meshes[output.json.nodes[2].mesh].primitives[0]);
        assert.throws(() => compare(new Gltf(path), output), Error, `it misses ${lose}`);
    }
    const output = new Gltf(baked);
    const { attributes } = output.json.meshes[output.json.nodes[2].mesh].primitives[0];
    output.views[output.json.accessors[attributes.NORMAL].bufferView].writeFloatLE(2);
    await assert.rejects(assertNoNewError(output), /validator says/);
}

/** The same for the parts of cut triangles. `at` is where the indices of one start, and `vertex` is its new corner.
 * @type {((part: {indices: Float64Array, at: number, vertex: number, values: (name: string) => Float64Array}) => unknown)[]} */
const PART_LOSSES = [
    ({ indices, at }) => indices.fill(indices[at], at, at + 3),
    ({ indices, at }) => indices.subarray(at, at + 3).reverse(),
    ({ indices, at }) => indices.copyWithin((at + 3) % indices.length, at, at + 3),
    ({ values, vertex }) => (values("POSITION")[3 * vertex + 2] += 1e-5),
    ({ values, vertex }) => (values("NORMAL")[3 * vertex] += 1e-3),
    ({ values, vertex }) => (values("_WEAR")[vertex] += 0.01),
];

/** Damages each part that has a new corner, in each way. @param {string} path */
async function checkCutComparison(path) {
    const [input, output] = [new Gltf(path), bake(path, "--texels-per-meter", "32")];
    compare(input, output);
    const whole = input.vertices(input.json.meshes[0].primitives[0]);
    const read = () => output.vertices(output.json.meshes[output.json.nodes[0].mesh].primitives[0]);
    const valuesOf = (/** @type {typeof whole} */ { columns }, /** @type {string} */ name) =>
        columns.get(name)?.values ?? assert.fail(`${name} is lost`);
    const [cut, old] = [read(), valuesOf(whole, "_WEAR")];
    const fresh = [...cut.indices.keys()].filter((i) => !old.includes(valuesOf(cut, "_WEAR")[cut.indices[i]]));
    assert(fresh.length > 0, "no triangle was cut");
    for (const corner of fresh)
        for (const lose of PART_LOSSES) {
            const [piece, surface] = [read(), new Surface(whole, 4)];
            const { indices } = piece;
            lose({
                indices,
                at: corner - (corner % 3),
                vertex: indices[corner],
                values: (name) => valuesOf(piece, name),
            });
            const check = () => (surface.find(piece), assert.equal(surface.missing.size, 0));
            assert.throws(check, assert.AssertionError, `it misses ${lose}`);
        }
}

async function checkDemo() {
    const flags = ["--device", "cpu", "--quiet", "--quality", "draft", "--size", "16x16"];
    execFileSync(luxel, ["demo", "-o", join(folder, "demo"), ...flags], { stdio: "pipe" });
    await assertNoNewError(new Gltf(join(folder, "demo.glb")));
}

/** @param {string} path A file or a folder. */
function gltfFilesIn(path) {
    if (!statSync(path).isDirectory()) return [path];
    const names = readdirSync(path, { recursive: true, encoding: "utf8" });
    const files = names.filter((name) => /\.gl(b|tf)$/i.test(name)).sort();
    assert(files.length > 0, `${path} has no glTF file`);
    return files.map((name) => join(path, name));
}

const own = writeScenes(folder);
for (const path of own) await report(basename(path), () => checkOwnFile(path));
await report("the checks notice damage", () => checkComparison(own[0]));
await report("the checks notice damage to cut triangles", () => checkCutComparison(writeCrossing(folder)));
await report("the demo, a world built in code", checkDemo);
for (const path of given.flatMap(gltfFilesIn)) await report(path, () => checkFile(path));
rmSync(folder, { recursive: true });
