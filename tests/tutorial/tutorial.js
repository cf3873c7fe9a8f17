// Follows docs/tutorial.md in a folder: it runs the `sh` blocks, saves the `html` block, and opens the page in Chromium.
// The page must look like the image from `luxel render`. Its screenshot is left as web.png.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openBrowser } from "../engines/browser.js";

const MOST_MEAN_DIFFERENCE = 15; // Levels of 255. The two are exposed differently.

const folder = process.argv[2];
const manual = readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");
/** @param {string} language */
const blocks = (language) => [...manual.matchAll(RegExp("^```" + language + "\n(.*?)^```", "gms"))].map((at) => at[1]);

/** Runs in the page. @param {string[]} urls Of two images. */
async function meanDifference(urls) {
    const [first, second] = await Promise.all(
        urls.map(async (url) => {
            const image = await createImageBitmap(await (await fetch(url)).blob());
            const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
            context?.drawImage(image, 0, 0);
            return context?.getImageData(0, 0, image.width, image.height).data.filter((_, at) => at % 4 < 3) ?? [];
        }),
    );
    return [...first].reduce((sum, level, at) => sum + Math.abs(level - second[at]), 0) / first.length;
}

const commands = blocks("sh");
const serve = commands.pop(); // It runs until it is stopped.
execFileSync("bash", ["-euxc", commands.join("")], { cwd: folder, stdio: "inherit" });
writeFileSync(join(folder, "index.html"), blocks("html")[0]);

const env = { ...process.env, PYTHONUNBUFFERED: "1" };
const server = spawn("bash", ["-c", `exec ${serve}`], { cwd: folder, env, stdio: ["ignore", "pipe", "inherit"] });
const { page, problems, close } = await openBrowser(folder);
try {
    await Promise.race([once(server.stdout, "data"), server.exitCode ?? once(server, "exit")]);
    assert.equal(server.exitCode, null, "the tutorial's server did not start");
    await page.setViewportSize({ width: 640, height: 360 });
    await page.goto(manual.match(/<(http:.*?)>/)?.[1] ?? "");
    await Promise.race([page.waitForSelector("canvas"), page.waitForEvent("pageerror")]);
    await page.screenshot({ path: join(folder, "web.png") });
    assert.deepEqual(problems, []);
    const [baked, unbaked] = [
        await page.evaluate(meanDifference, ["web.png", "baked.png"]),
        await page.evaluate(meanDifference, ["web.png", "before.png"]),
    ];
    console.log(
        `The page is ${baked.toFixed(1)} levels from the baked room, and ${unbaked.toFixed(1)} from the unbaked.`,
    );
    assert(baked < MOST_MEAN_DIFFERENCE && unbaked > MOST_MEAN_DIFFERENCE);
} finally {
    server.kill();
    await close();
}
