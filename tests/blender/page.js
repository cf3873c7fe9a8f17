// Opens the page that the extension has exported to a folder, and holds it to `luxel.png` there.
// Its screenshot is left as page.png.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { openBrowser } from "../engines/browser.js";

const MOST_MEAN_DIFFERENCE = 15; // Levels of 255, once each channel's mean is matched: Luxel also balances white.

/** Red, green and blue. @param {PNG} image */
const channelsOf = (image) => [0, 1, 2].map((channel) => [...image.data].filter((_, at) => at % 4 === channel));
/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

const folder = process.argv[2];
const reference = PNG.sync.read(readFileSync(join(folder, "luxel.png")));
const { page, problems, close } = await openBrowser(folder);
try {
    await page.setViewportSize({ width: reference.width, height: reference.height });
    page.on("request", (request) => assert.match(request.url(), /\/work\/|^(data|blob):/, "it is not self-contained"));
    await page.goto("/work/index.html");
    await Promise.race([page.waitForSelector("canvas"), page.waitForEvent("pageerror")]);
    const shown = channelsOf(PNG.sync.read(await page.screenshot({ path: join(folder, "page.png") })));
    assert.deepEqual(problems, []);
    const differences = channelsOf(reference).map((expected, channel) => {
        const gain = mean(expected) / mean(shown[channel]);
        assert(gain > 2 / 3 && gain < 3 / 2, `the page is exposed ${(1 / gain).toFixed(2)} times as Luxel's image is`);
        return mean(expected.map((level, at) => Math.abs(level - gain * shown[channel][at])));
    });
    console.log(`The exported page is ${mean(differences).toFixed(1)} levels from Luxel's image.`);
    assert(mean(differences) < MOST_MEAN_DIFFERENCE);
} finally {
    await close();
}
