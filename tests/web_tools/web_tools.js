// See `run`.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { RGBA_ASTC_4x4_Format } from "three";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import { assertNoNewError, errorsIn, report } from "../lossless/checks.js";
import { Gltf } from "../lossless/gltf.js";
import { checkBasis, SAMPLES } from "./basis.js";
import { assertSameLight } from "./light.js";
import { writeScene } from "./scene.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const [build, ...sampleFolders] = process.argv.slice(2).map((path) => resolve(path));
const folder = mkdtempSync(join(tmpdir(), "luxel-web-tools-"));
const options = {
    cwd: folder,
    env: { ...process.env, PATH: `${build}:${join(ROOT, "node_modules/.bin")}:${process.env.PATH}` },
    encoding: /** @type {const} */ ("utf8"),
};

/** @param {string} line A command whose words have no spaces. */
function run(line) {
    const [command, ...words] = line.split(" ");
    execFileSync(command, words, { ...options, stdio: "pipe" });
}

/** @param {string} words @param {number} status @returns What it printed to stderr. */
function luxel(words, status = 0) {
    const result = spawnSync("luxel", words.split(" "), options);
    assert.equal(result.status, status, `luxel ${words}: ${result.stderr}`);
    return result.stderr;
}

/** @param {string} name */
const open = (name) => new Gltf(join(folder, name));

const BAKE =
    "--device cpu --samples 4 --texels-per-meter 12 --page-size 96 --probes off --sun 1,2,1,5 --sky 0.2,0.3,0.5";

async function checkTextures() {
    const texture = readFileSync(join(SAMPLES, "etc1s_alpha_mipmaps.ktx2"));
    const known = await errorsIn(open("scene.gltf"));
    for (const name of ["baked", "web", "lightmap", "engine", "light/repacked"])
        await report(`${name}.glb has the KTX2 texture`, async () => {
            const file = open(`${name}.glb`);
            const image = file.json.images[file.json.textures[0].extensions.KHR_texture_basisu.source];
            assert(image.mimeType === "image/ktx2" && file.views[image.bufferView].equals(texture));
            assert(file.json.extensionsRequired.includes("KHR_texture_basisu"));
            await assertNoNewError(file, known);
        });
    await report("the unlit form needs no transcoder", async () => {
        assert(!JSON.stringify(open("unlit.glb").json).includes("KHR_texture_basisu"));
        await assertNoNewError(open("unlit.glb"));
    });
}

async function checkCompressedPage() {
    const { pages, mipLevels } = JSON.parse(readFileSync(join(folder, "light/manifest.json"), "utf8"));
    const loader = Object.assign(new KTX2Loader(), { workerConfig: { astcHDRSupported: true } });
    const file = new Uint8Array(readFileSync(join(folder, "light", pages[0].uri)));
    /** @type {import("three").CompressedTexture} */
    const texture = await new Promise((done, failed) => loader.parse(file.buffer, done, failed));
    assert.equal(texture.format, RGBA_ASTC_4x4_Format);
    assert.deepEqual(
        texture.mipmaps.map(({ data }) => data.byteLength),
        Array.from({ length: mipLevels }, (_, level) => (pages[0].width * pages[0].height) / 4 ** level),
    );
}

// The manual's own lines, which read in.glb and write out.glb.
async function checkDocumentedFlags() {
    const manual = readFileSync(join(ROOT, "docs/compression.md"), "utf8");
    for (const tool of ["gltfpack", "gltf-transform"]) {
        const lines = [...manual.matchAll(new RegExp(`^ {4}(${tool} .*\\b(in|out)\\.glb.*)$`, "gm"))];
        for (const form of ["unlit", "lightmap"])
            await report(`the ${form} form keeps its light through ${tool}`, async () => {
                assert(lines.length > 0, "the manual has no such command");
                copyFileSync(join(folder, `${form}.glb`), join(folder, "in.glb"));
                rmSync(join(folder, "out.glb"), { force: true });
                for (const [, line] of lines) run(line);
                assert(
                    open("out.glb").json.extensionsUsed.some((/** @type {string} */ name) =>
                        /_compression$/.test(name),
                    ),
                );
                assertSameLight(open("in.glb"), open("out.glb"));
            });
    }
}

async function checkRefusals() {
    const changes = [
        ["baked", "gltfpack -i FILE -o changed.glb"],
        ["baked", "gltfpack -i FILE -o changed.glb -noq -kn -km -ke -kv"],
        ["web", "gltfpack -i FILE -o changed.glb -cc -mi -si 0.5"],
        ["engine", "gltfpack -i FILE -o changed.glb -ke"],
        ["baked", "gltf-transform copy FILE changed.glb"],
        ["baked", "gltf-transform draco FILE changed.glb"],
        ["web", "gltf-transform optimize FILE changed.glb"],
    ];
    for (const [name, line] of changes)
        await report(`refused after ${line.replace("FILE", `${name}.glb`)}`, async () => {
            run(line.replace("FILE", `${name}.glb`));
            const cause = /its baked light was lost, when (gltfpack|glTF-Transform) \S+ dropped LUXEL_/;
            assert.match(luxel("render changed.glb -o changed.png --device cpu", 1), cause);
            assert.match(luxel("export changed.glb -o again.glb", 1), cause);
            assert.match(luxel(`bake changed.glb -o again.glb ${BAKE}`), cause);
            assert.doesNotMatch(luxel("export again.glb -o again_web.glb"), /lost/);
        });
}

await checkBasis(join(build, "tests/decode_image"), folder, sampleFolders);
writeScene(folder, join(SAMPLES, "etc1s_alpha_mipmaps.ktx2"));
luxel(`bake scene.gltf -o baked.glb ${BAKE}`);
for (const form of ["web", "lightmap", "unlit", "engine"]) luxel(`export baked.glb -o ${form}.glb --form ${form}`);
luxel("export baked.glb -o light --form pages --page-format astc");
await checkTextures();
await report("three.js reads an ASTC page and its levels", checkCompressedPage);
await checkDocumentedFlags();
await checkRefusals();
if (process.exitCode) console.log(`The files are in ${folder}`);
else rmSync(folder, { recursive: true });
