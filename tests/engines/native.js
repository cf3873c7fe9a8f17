// usage: node tests/engines/native.js LUXEL TOOLS [FOLDER], under an X server. run-native starts it.
// Holds Godot's and raylib's pictures of the room and the yard to `luxel render`.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { assertNoNewError, report } from "../lossless/checks.js";
import { Gltf } from "../lossless/gltf.js";
import { compareRoom, isOnEdge } from "./compare.js";
import { readPicture } from "./pictures.js";
import { HEIGHT, makeRoom, WIDTH } from "./room.js";
import { BALL_PATH } from "./room_scene.js";
import { writeYard } from "./yard.js";

/** @typedef {import("./pictures.js").Picture} Picture */

const [program, tools, kept] = process.argv.slice(2);
const here = fileURLToPath(new URL(".", import.meta.url));
const engines = resolve(here, "../../engines");
const folder = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), "luxel-native-"));
const [room, work] = ["room", "native"].map((name) => join(folder, name));
const project = join(work, "project");
rmSync(work, { recursive: true, force: true });
mkdirSync(project, { recursive: true });

const libraries = join(tools, "usr/lib", execFileSync("gcc", ["-print-multiarch"], { encoding: "utf8" }).trim());
const drivers = join(tools, "usr/share/vulkan/icd.d");
const env = {
    ...process.env,
    LIBGL_DRIVERS_PATH: join(libraries, "dri"),
    LIBGL_ALWAYS_SOFTWARE: "1",
    MESA_SHADER_CACHE_DIR: join(tools, "shader-cache"), // Two releases of Mesa cannot share one at the same time.
    VK_DRIVER_FILES: join(drivers, readdirSync(drivers).find((name) => name.startsWith("lvp")) ?? ""),
    CMAKE_PREFIX_PATH: join(tools, "usr"),
    GODOT_SILENCE_ROOT_WARNING: "1",
    XDG_CONFIG_HOME: work, // Godot's own settings.
    XDG_DATA_HOME: work,
};

/** Its exit status, and all that it printed. @param {string} command @param {string[]} args */
function attempt(command, args) {
    const { status, signal, stdout, stderr, error } = spawnSync(command, args, { cwd: work, env, timeout: 900_000 });
    return { status, output: `${stdout}${stderr}${error ?? signal ?? ""}` };
}

/** Godot goes on after an error in a script or a shader, and draw.gd ends by a signal.
 * @param {string} command @param {string[]} args */
function run(command, ...args) {
    const { status, output } = attempt(command, args);
    assert(
        (status === 0 || /^Done$/m.test(output)) && !/ERROR|WARNING: (SHADER|TEXTURE|LUXEL)/.test(output),
        `${command} failed:\n${output}`,
    );
}

/** @param {string} line Split at spaces. @param {string[]} more */
const luxel = (line, ...more) => run(program, ...line.split(" "), ...more, "--device", "cpu", "-q");
const godot = join(tools, "usr/bin/godot");

// ---- The scenes ----

const VIEW = `--size ${WIDTH}x${HEIGHT} --frame-quality medium`;
const SKY = "--sun -0.5,1,0.35,2 --sky sky.png --sky-rotation 45 --sky-intensity 0.8";

/** With what these engines get wrong by themselves: a mirrored normal map, a mirrored ball that is double-sided, and a
 * JPEG texture. */
function writeHarderYard() {
    const path = writeYard(work);
    const json = JSON.parse(readFileSync(path, "utf8"));
    /** @type {(name: string) => any} */
    const node = (name) => json.nodes.find((/** @type {any} */ node) => node.name === name);
    const materialOf = (/** @type {string} */ name) =>
        json.materials[json.meshes[node(name).mesh].primitives[0].material];
    node("ground").scale = node("ball").scale = [-1, 1, 1];
    materialOf("ball").doubleSided = true;
    const uri = `data:image/jpeg;base64,${readFileSync(join(here, "raylib/peach.jpg"), "base64")}`;
    const index = json.textures.push({ source: json.images.push({ uri }) - 1 }) - 1;
    materialOf("crate").pbrMetallicRoughness.baseColorTexture = { index };
    writeFileSync(path, JSON.stringify({ ...json, scene: 0 }));
    return path;
}

if (!existsSync(join(room, "room.json"))) makeRoom(program, room);
luxel("export ../room/room.glb -o project/room.glb --form engine --short-indices");
luxel(
    `bake -o baked.glb --samples 16 --texels-per-meter 12 --page-size 96 --settings settings.json ${SKY}`,
    writeHarderYard(),
);
luxel(`render baked.glb -o yard.pfm ${VIEW} --samples 1 --clip-time 0`);
luxel("export baked.glb -o project/yard.glb --form engine --short-indices");

/** @param {number} seconds @param {string} [reference] */
const isRoom = (seconds, reference) => (/** @type {string} */ path) => {
    const { passes, text } = compareRoom(
        room,
        seconds,
        readPicture(path),
        path.replace(/\.png$/, "_error.png"),
        reference,
    );
    console.log(text);
    assert(passes, `${path} is not as luxel render draws it`);
};

/** Away from edges, `least` of the pixels must be within 5 %.
 * @param {Picture} drawn @param {Picture} expected @param {number} least */
function assertClose(drawn, expected, least) {
    const pixels = [...Array(WIDTH * HEIGHT).keys()].filter((pixel) => !isOnEdge(expected, pixel));
    const isClose = (/** @type {number} */ at) => Math.abs(drawn.rgb[at] / Math.min(expected.rgb[at], 1) - 1) <= 0.05;
    const share = pixels.filter((pixel) => [0, 1, 2].every((c) => isClose(3 * pixel + c))).length / pixels.length;
    console.log(`      ${(100 * share).toFixed(1)} % of ${pixels.length} pixels within 5 %`);
    assert(share >= least && pixels.length > (WIDTH * HEIGHT) / 2, "it is not as luxel render draws it");
}

/** No object of the yard is small enough to be wrong unnoticed. @param {string} path */
const isYard = (path) => assertClose(readPicture(path), readPicture(join(work, "yard.pfm")), 0.99);

/** A shadowmask's edges are as soft as its texels, and the ball is within the probes' spacing of the sunbeam. Unmasked,
 * the sun would light half of the room, and add about 1 to the ball. @param {string} path */
function isMaskedRoom(path) {
    const [drawn, expected] = [path, join(room, "luxel_1.pfm")].map(readPicture);
    assertClose(drawn, expected, 0.9);
    const facingSun = 3 * (133 * WIDTH + 187) + 1;
    const added = drawn.rgb[facingSun] - expected.rgb[facingSun];
    assert(added > -0.05 && added < 0.4, `the probes' shadowmask lets the sun add ${added} to the ball`);
}

/** The steps of godot/draw.gd and raylib/draw.c that lead to each picture.
 * @param {string} levels The folder that has them. @param {boolean} isGodot
 * @returns {[name: string, about: string, steps: string[], check: (path: string) => void][]} */
function pictures(levels, isGodot) {
    const night = Object.entries(JSON.parse(readFileSync(join(room, "room.json"), "utf8")).night).map(
        ([group, rgb]) => `${group}=${rgb}`,
    );
    const [moved, move] = [`ball@${BALL_PATH[1]}`, isGodot ? ["move-level"] : []];
    return [
        ["0", "the room", [`${levels}room.glb`], isRoom(0)],
        ["1", "the room, once its ball has moved", [moved], isRoom(1)],
        ["own", "a ball of the game's own", [...move, "own-ball", moved], isRoom(1)],
        ["mask", "the sun's shadows from its shadowmask alone", ["no-shadow-maps"], isMaskedRoom],
        ["night", "light groups, dimmed and tinted", [`${levels}room.glb`, ...night], isRoom(0, "luxel_night.pfm")],
        ["yard", "the yard", [`${levels}yard.glb`], isYard],
    ];
}

/** @param {string} engine @param {string[]} command @param {ReturnType<typeof pictures>} wanted */
async function checkPictures(engine, [command, ...args], wanted) {
    const pathOf = (/** @type {string} */ name) => join(room, `${engine}_${name}.png`);
    for (const [name] of wanted) rmSync(pathOf(name), { force: true });
    await report(`${engine} runs`, async () =>
        run(command, ...args, ...wanted.flatMap(([name, , steps]) => [...steps, pathOf(name)])),
    );
    for (const [name, about, , check] of wanted) await report(`${engine}: ${about}`, async () => check(pathOf(name)));
}

await report("the engine form is valid glTF", async () => {
    for (const name of ["room.glb", "yard.glb"]) await assertNoNewError(new Gltf(join(project, name)));
});

// ---- raylib ----

const flags = readFileSync(join(tools, "link-flags"), "utf8").trim();
await report("raylib's example is built, and runs", async () => {
    const strict = "-Wall -Wextra -Wno-missing-field-initializers -Wno-unused-function -Werror";
    run("cmake", "-S", join(engines, "raylib"), "-B", "raylib", "-G", "Ninja", `-DCMAKE_C_FLAGS=${flags} ${strict}`);
    run("cmake", "--build", "raylib");
    run("raylib/example", "project/room.glb", "1", "example.png");
    const { rgb } = readPicture(join(work, "example.png"));
    const middle = rgb.sort()[rgb.length / 2];
    assert(middle > 0.1 && middle < 0.4, `its own exposure takes the room's middle tone to ${middle}`);
    const sources = [join(here, "raylib/draw.c"), `-I${join(engines, "raylib")}`, "raylib/libluxel_raylib.a"];
    run("gcc", ...`${flags} ${strict}`.split(" "), ...sources, "-o", "draw", "-lraylib", "-ljansson", "-lzstd", "-lm");
});
await checkPictures("raylib", ["./draw", engines, `${WIDTH}`, `${HEIGHT}`], pictures("project/", false));

// ---- Godot ----

await report("the add-on's copy of the GLSL files is current", async () => {
    const text = (/** @type {string} */ name) => readFileSync(join(engines, name), "utf8");
    const joined = ["probes", "reflections", "shading"].map((name) => text(`luxel_${name}.glsl`)).join("");
    const copy = "godot/addons/luxel/shaders/common.gdshaderinc";
    assert(text(copy) === joined, `in engines, run: cat luxel_{probes,reflections,shading}.glsl >${copy}`);
});

await report("Godot's editor imports an export", async () => {
    for (const source of [join(engines, "godot"), join(here, "godot")]) cpSync(source, project, { recursive: true });
    run(godot, "--headless", "--path", project, "--import");
});
for (const method of ["gl_compatibility", "forward_plus"]) {
    const window = ["--rendering-method", method, "--resolution", `${WIDTH}x${HEIGHT}`, "--audio-driver", "Dummy"];
    const command = [godot, "--path", project, ...window, "--script", "draw.gd", "--"];
    const wanted = pictures("res://", true);
    if (method === "gl_compatibility")
        // Loading is the same in both, and this one is far quicker here.
        wanted.push([
            "loaded",
            "the yard, loaded by a game and moved",
            [join(project, "yard.glb"), "move-level"],
            isYard,
        ]);
    await checkPictures(`godot_${method}`, command, wanted);
}

await report("both say what to do with a file of another form", async () => {
    assert.match(attempt("raylib/example", ["baked.glb"]).output, /luxel export --form engine/);
    const script = ["--headless", "--path", project, "--script", "draw.gd", "--", join(work, "baked.glb")];
    assert.match(attempt(godot, script).output, /luxel export --form engine/);
});

if (!kept) rmSync(folder, { recursive: true });
