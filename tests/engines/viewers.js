// Drives the pages of app/, which package.js has built in the served folder.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { readPicture } from "./pictures.js";

/** Each page's name, and the back end that it must run on. */
export const PAGES = new Map([
    ["three_webgl", "WebGL 2"],
    ["three_webgpu", "WebGPU"],
    ["babylon", "WebGL 2"],
]);

/** @param {Awaited<ReturnType<import("./browser.js").openBrowser>>} browser @param {string} name
 * @param {import("./app/job.js").Job} job */
export async function openViewer({ page, problems }, name, job) {
    problems.length = 0;
    await page.goto("/tests/engines/page.html");
    const viewer = await page.evaluateHandle(
        async ([module, job]) => /** @type {import("./app/job.js").Viewer} */ (await (await import(module)).open(job)),
        /** @type {const} */ ([`/work/app/built/${name}.js`, job]),
    );
    assert.equal(await viewer.evaluate(({ backEnd }) => backEnd), job.forceWebGL ? "WebGL 2" : PAGES.get(name));
    return {
        /** @param {import("./app/job.js").Frame} frame @param {string} path For the PNG. */
        async draw(frame, path) {
            const url = await viewer.evaluate((viewer, frame) => viewer.draw(frame), frame);
            writeFileSync(path, Buffer.from(url.split(",")[1], "base64"));
            assert.deepEqual(problems, []);
            return readPicture(path);
        },
        dispose: () => viewer.evaluate((viewer) => viewer.dispose()),
        meter: () => viewer.evaluate((viewer) => viewer.meter()),
    };
}
