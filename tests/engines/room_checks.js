// Holds each page of app/ to `luxel render` in the room: by day, by night, and with shadowmasks alone.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { report } from "../lossless/checks.js";
import { compareRoom } from "./compare.js";
import { readPicture } from "./pictures.js";
import { HEIGHT, makeRoom, NIGHT, WIDTH } from "./room.js";
import { openViewer, PAGES } from "./viewers.js";

/**
 * @typedef {import("./pictures.js").Picture} Picture
 * @typedef {Parameters<typeof openViewer>[0]} Browser
 * @typedef {Awaited<ReturnType<typeof openViewer>>} Viewer
 */

// With MSAA, SwiftShader would show the hidden faces between the room's boxes. multisampling.js draws with it.
const JOB = { url: "/work/room/web.glb", width: WIDTH, height: HEIGHT, antialias: false };
// The sun falls only on plain surfaces. A shadowmask's edge spreads over a texel, which is up to four pixels each way.
const SUNLIT = { judged: ["plain"], margin: 4 };
// Two pixels at 1 second, and the green that full sun would add to the second.
const [BALL_UNDERSIDE, BALL_TO_SUN, BALL_IN_SUN] = [[195, 165], [187, 133], 1];
const DAY = { sun: 1, sky: 1, lamps: 1, emissive: 1 };

/** @param {string} folder @param {Viewer} viewer @param {import("./app/job.js").Frame} frame
 * @param {string} name Of the picture that is left in the folder. @param {string} [reference]
 * @param {Parameters<typeof compareRoom>[5]} [options] */
async function checkFrame(folder, viewer, frame, name, reference, options) {
    const drawn = await viewer.draw(frame, join(folder, `${name}.png`));
    const { passes, text } = compareRoom(
        folder,
        frame.seconds,
        drawn,
        join(folder, `${name}_error.png`),
        reference,
        options,
    );
    console.log(text);
    assert(passes, `${name}.png is not as luxel render draws it`);
    return drawn;
}

/** @param {string} folder @param {Browser} browser @param {string} name */
async function checkPage(folder, browser, name) {
    const viewer = await openViewer(browser, name, JOB);
    /** @type {(what: string, check: () => Promise<unknown>) => Promise<void>} */
    const check = (what, check) => report(`${name}, on ${PAGES.get(name)}: ${what}`, async () => void (await check()));
    await check("the room at night", () =>
        checkFrame(folder, viewer, { seconds: 0, weights: NIGHT }, `${name}_night`, "luxel_night.pfm"),
    );
    for (const seconds of [0, 1])
        await check(`the room at ${seconds} s`, () =>
            checkFrame(folder, viewer, { seconds, weights: DAY }, `${name}_${seconds}`),
        );
    await check("it meters the room as luxel render does", async () => {
        const [metered, { exposure }] = [
            await viewer.meter(),
            JSON.parse(readFileSync(join(folder, "room.json"), "utf8")),
        ];
        assert(Math.abs(Math.log2(metered / exposure)) < 0.5, `${metered} is over half a stop from ${exposure}`);
    });
    await check("a wrong group or weight is refused", async () => {
        const path = join(folder, "refused.png");
        await assert.rejects(
            viewer.draw({ seconds: 1, weights: { sun: 0, moon: 1 } }, path),
            /"moon"; the bake has sun, sky/,
        );
        await assert.rejects(viewer.draw({ seconds: 1, weights: { sky: [1, -1, 1] } }, path), /not negative/);
    });
    const atBall = (/** @type {Picture} */ { rgb }, [x, y] = BALL_UNDERSIDE) => rgb[3 * (y * WIDTH + x) + 1];
    const expected = readPicture(join(folder, "luxel_1.pfm"));
    await check("the ball with clearcoat, sheen and anisotropy", async () => {
        const drawn = await viewer.draw({ seconds: 1, layers: true }, join(folder, `${name}_layers.png`));
        const ratio = atBall(drawn) / atBall(expected);
        assert(Math.abs(ratio - 1) < 0.15, `its underside is ${ratio} times as bright as without them`);
    });
    await check("the room with shadowmasks alone", async () => {
        const frame = { seconds: 1, shadowMaps: false };
        const drawn = await checkFrame(folder, viewer, frame, `${name}_shadowmasks`, undefined, SUNLIT);
        // The ball is in the shade, and less than the probes' spacing from the beam.
        const share = (atBall(drawn, BALL_TO_SUN) - atBall(expected, BALL_TO_SUN)) / BALL_IN_SUN;
        assert(share > -0.05 && share < 0.4, `the probes' shadowmask gives the ball ${share} of the sun`);
    });
}

/** Babylon.js can shade only so many lights, and the sun must stay among them.
 * @param {string} program @param {string} folder @param {Browser} browser */
async function checkManyLamps(program, folder, browser) {
    const json = JSON.parse(readFileSync(join(folder, "source.gltf"), "utf8"));
    const light = json.extensions.KHR_lights_punctual.lights.push({ type: "point", intensity: 0.001 }) - 1;
    for (let i = 0; i < 30; i++) {
        json.scenes[0].nodes.unshift(json.nodes.length);
        json.nodes.push({ translation: [i / 20, 2, 1], extensions: { KHR_lights_punctual: { light } } });
    }
    writeFileSync(join(folder, "lamps.gltf"), JSON.stringify(json));
    const flags = "--sky 0.6,0.75,0.95 --samples 4 --texels-per-meter 4 --reflections off --device cpu -q";
    execFileSync(program, `bake lamps.gltf -o lamps.glb ${flags}`.split(" "), { cwd: folder });
    const viewer = await openViewer(browser, "babylon", { ...JOB, url: "/work/room/lamps.glb" });
    const pictures = [
        await viewer.draw({ seconds: 0 }, join(folder, "lamps.png")),
        readPicture(join(folder, "luxel_0.pfm")),
    ];
    const [drawn, expected] = pictures.map(({ rgb }) => rgb[3 * (175 * WIDTH + 100) + 1]);
    assert(Math.abs(drawn / expected - 1) < 0.15, `the sunlit floor is ${drawn}, and not ${expected}`);
}

/** At noon the window is brighter than the panel is, and at midnight it is dark beside it.
 * @param {string} folder @param {Browser} browser */
async function checkDayToNight(folder, { page, problems }) {
    problems.length = 0;
    await page.setViewportSize({ width: WIDTH, height: HEIGHT });
    // The page draws only when told to. Its own loop would keep a software rasteriser busy, and a screenshot waiting.
    await page.addInitScript(() => {
        if (!location.search.includes("/room/")) return;
        globalThis.requestAnimationFrame = (draw) => Number(Reflect.set(globalThis, "drawFrame", () => draw(0)));
    });
    await page.goto(`/engines/three/example.html?scene=${JOB.url}`);
    await page.waitForFunction(() => "drawFrame" in globalThis, null, { polling: 100 });
    for (const hour of ["12", "24"]) {
        await page.getByLabel("Hour").fill(hour);
        await page.evaluate(() => Reflect.get(globalThis, "drawFrame")());
        const path = join(folder, `example_${hour}.png`);
        await page.screenshot({ path, style: "form { display: none }" });
        const { rgb } = readPicture(path);
        const [glass, panel] = [15, WIDTH - 15].map((x) => rgb[3 * (52 * WIDTH + x) + 1]);
        assert(
            hour === "12" ? glass > 4 * panel : panel > 4 * glass,
            `at ${hour}, the window is ${glass} and the panel ${panel}`,
        );
    }
    assert.deepEqual(problems, []);
}

/** @param {string} program @param {string} served @param {Browser} browser */
export async function checkRoom(program, served, browser) {
    const folder = join(served, "room");
    makeRoom(program, folder);
    for (const name of PAGES.keys()) await checkPage(folder, browser, name);
    await report("babylon keeps the sun among 32 lights", () => checkManyLamps(program, folder, browser));
    await report("the example goes from day to night", () => checkDayToNight(folder, browser));
}
