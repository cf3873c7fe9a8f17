// Holds each page of app/ to `luxel render`, in the room.
import assert from "node:assert/strict";
import { join } from "node:path";
import { report } from "../lossless/checks.js";
import { compareRoom } from "./compare.js";
import { HEIGHT, makeRoom, WIDTH } from "./room.js";
import { openViewer, PAGES } from "./viewers.js";

/** @param {string} program @param {string} served @param {Parameters<typeof openViewer>[0]} browser */
export async function checkRoom(program, served, browser) {
    const folder = join(served, "room");
    makeRoom(program, folder);
    const job = { url: "/work/room/web.glb", width: WIDTH, height: HEIGHT, antialias: true };

    /** @param {Awaited<ReturnType<typeof openViewer>>} viewer @param {import("./app/job.js").Frame} frame
     * @param {string} name Of the picture that is left in the folder. */
    async function check(viewer, frame, name) {
        const drawn = await viewer.draw(frame, join(folder, `${name}.png`));
        const { passes, text } = compareRoom(folder, frame.seconds, drawn, join(folder, `${name}_error.png`));
        console.log(text);
        assert(passes, `${name}.png is not as luxel render draws it`);
    }
    for (const [name, backEnd] of PAGES) {
        const viewer = await openViewer(browser, name, job);
        for (const seconds of [0, 1])
            await report(`${name}, on ${backEnd}: the room at ${seconds} s`, () =>
                check(viewer, { seconds }, `${name}_${seconds}`),
            );
    }
}
