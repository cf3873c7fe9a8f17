// usage: node tests/engines/room.js LUXEL FOLDER
// Bakes the room of room_scene.js, exports it, and draws what engines are held to. compare.js reads the folder.
//
//     room.glb                     The bake, with a camera and the ball's clip.
//     web.glb, lightmap.glb, pages Its exports.
//     room.json                    The pictures' size, the ball's place at each moment, and Luxel's exposure.
//     luxel_N.pfm, luxel_N.png     What `luxel render` draws at N seconds. The PNG is plain sRGB, with no tone map.
//     luxel_night.pfm, .png        The same at 0 seconds, with room.json's `night` as the light groups' weights.
//     regions_N.pfm                Which region each pixel shows.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { readPicture, writePng } from "./pictures.js";
import { BALL_PATH, writeRoom } from "./room_scene.js";

export const [WIDTH, HEIGHT] = [300, 200];
export const NIGHT = { sun: [0, 0, 0], sky: [0.35, 0.45, 0.8], lamps: [1.5, 1.5, 1.5], emissive: [0.3, 0.8, 3] };

/** @param {string} program @param {string} folder */
export function makeRoom(program, folder) {
    mkdirSync(folder, { recursive: true });
    /** @param {string} line Split at spaces. */
    const luxel = (line) => execFileSync(program, [...line.split(" "), "--device", "cpu", "-q"], { cwd: folder });
    writeRoom(folder, "source");
    writeRoom(folder, "regions", true);
    luxel("bake source.gltf -o room.glb --sky 0.6,0.75,0.95 --samples 32 --texels-per-meter 12 --light-groups");
    luxel("export room.glb -o web.glb");
    luxel("export room.glb -o lightmap.glb --form lightmap --short-indices");
    luxel("export room.glb -o pages --form pages");
    // At medium quality a frame shows the bake as it is, and traces shadows and reflections.
    const view = `--size ${WIDTH}x${HEIGHT} --frame-quality medium`;
    /** @param {string} name @param {string} flags */
    function render(name, flags) {
        luxel(`render room.glb -o ${name}.pfm ${view} --samples 96 ${flags}`);
        writePng(join(folder, `${name}.png`), readPicture(join(folder, `${name}.pfm`)));
    }
    for (const seconds of BALL_PATH.keys()) {
        render(`luxel_${seconds}`, `--clip-time ${seconds}`);
        luxel(`render regions.gltf -o regions_${seconds}.pfm ${view} --clip-time ${seconds} --samples 1 --sky 0,0,0`);
    }
    const weights = Object.entries(NIGHT).map(([name, rgb]) => `--group-weight ${name}=${rgb}`);
    render("luxel_night", `--clip-time 0 ${weights.join(" ")}`);
    luxel(`render room.glb -o metered.png ${view} --clip-time 1 --samples 1 --report metered.json`);
    const { exposure } = JSON.parse(readFileSync(join(folder, "metered.json"), "utf8")).frame;
    const moments = BALL_PATH.map((ball, seconds) => ({ seconds, ball }));
    writeFileSync(
        join(folder, "room.json"),
        JSON.stringify({ width: WIDTH, height: HEIGHT, moments, night: NIGHT, exposure }),
    );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) makeRoom(resolve(process.argv[2]), resolve(process.argv[3]));
