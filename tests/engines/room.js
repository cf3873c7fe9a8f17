// usage: node tests/engines/room.js LUXEL FOLDER
// Bakes the room of room_scene.js, exports it, and draws what engines are held to. compare.js reads the folder.
//
//     room.glb                     The bake, with a camera and the ball's clip.
//     web.glb, lightmap.glb, pages Its exports.
//     room.json                    The pictures' size, and the ball's place at each moment.
//     luxel_N.pfm, luxel_N.png     What `luxel render` draws at N seconds. The PNG is plain sRGB, with no tone map.
//     regions_N.pfm                Which region each pixel shows.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readPicture, writePng } from "./pictures.js";
import { BALL_PATH, writeRoom } from "./room_scene.js";

export const [WIDTH, HEIGHT] = [300, 200];

/** @param {string} program @param {string} folder */
export function makeRoom(program, folder) {
    mkdirSync(folder, { recursive: true });
    /** @param {string} line Split at spaces. */
    const luxel = (line) => execFileSync(program, [...line.split(" "), "--device", "cpu", "-q"], { cwd: folder });
    writeRoom(folder, "source");
    writeRoom(folder, "regions", true);
    luxel("bake source.gltf -o room.glb --sky 0.6,0.75,0.95 --samples 32 --texels-per-meter 12");
    luxel("export room.glb -o web.glb");
    luxel("export room.glb -o lightmap.glb --form lightmap --short-indices");
    luxel("export room.glb -o pages --form pages");
    for (const seconds of BALL_PATH.keys()) {
        // At medium quality a frame shows the bake as it is, and traces shadows and reflections.
        const view = `--size ${WIDTH}x${HEIGHT} --clip-time ${seconds} --frame-quality medium`;
        luxel(`render room.glb -o luxel_${seconds}.pfm ${view} --samples 128`);
        luxel(`render regions.gltf -o regions_${seconds}.pfm ${view} --samples 1 --sky 0,0,0`);
        writePng(join(folder, `luxel_${seconds}.png`), readPicture(join(folder, `luxel_${seconds}.pfm`)));
    }
    const moments = BALL_PATH.map((ball, seconds) => ({ seconds, ball }));
    writeFileSync(join(folder, "room.json"), JSON.stringify({ width: WIDTH, height: HEIGHT, moments }));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) makeRoom(resolve(process.argv[2]), resolve(process.argv[3]));
