// Holds Luxel's decoders of ETC1S and UASTC to the transcoder that three.js ships, byte for byte.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { report } from "../lossless/checks.js";

export const SAMPLES = fileURLToPath(new URL("../fuzz/basis", import.meta.url));
const UASTC = readFileSync(join(SAMPLES, "uastc.ktx2"));

// It is a CommonJS script in a package of ES modules, so Node cannot import it.
async function loadTranscoder() {
    const path = fileURLToPath(import.meta.resolve("three/examples/jsm/libs/basis/basis_transcoder.js"));
    const script = new Function("require", "__dirname", `${readFileSync(path, "utf8")}; return BASIS;`);
    const basis = await script(createRequire(path), dirname(path))();
    basis.initializeBasis();
    return basis;
}

/** The largest level as RGBA, or null if the transcoder refuses it. @param {any} basis @param {Buffer} bytes */
function transcode(basis, bytes) {
    const RGBA32 = 13;
    const file = new basis.KTX2File(bytes);
    const pixels = Buffer.alloc(4 * file.getWidth() * file.getHeight());
    const done = file.startTranscoding() && file.transcodeImage(pixels, 0, 0, 0, RGBA32, 0, -1, -1);
    file.close();
    file.delete();
    return done ? pixels : null;
}

/** A UASTC file of these blocks, side by side. @param {Buffer[]} blocks */
function uastcFile(blocks) {
    const header = UASTC.subarray(0, Number(UASTC.readBigUInt64LE(80)));
    header.writeUInt32LE(4 * blocks.length, 20);
    header.writeUInt32LE(4, 24);
    for (const at of [88, 96]) header.writeBigUInt64LE(BigInt(16 * blocks.length), at);
    return Buffer.concat([header, ...blocks]);
}

/** @param {string} decoder @param {string} folder Takes its files. @param {string[]} more Folders of KTX2 files. */
export async function checkBasis(decoder, folder, more) {
    const basis = await loadTranscoder();
    /** @param {string} path */
    const decode = (path) => execFileSync(decoder, [path], { maxBuffer: 2 ** 30, stdio: "pipe" });
    /** @param {string} path */
    const assertSame = (path) => {
        const expected = transcode(basis, readFileSync(path));
        const actual = decode(path);
        assert.equal(actual.length, expected?.length);
        const wrong = actual.findIndex((value, i) => value !== expected?.[i]);
        assert.equal(wrong, -1, `pixel ${wrong >> 2} has ${actual[wrong]}, and not ${expected?.[wrong]}`);
    };

    for (const samples of [SAMPLES, ...more]) {
        const names = readdirSync(samples).filter((name) => name.endsWith(".ktx2"));
        assert(names.length > 0, `${samples} has no KTX2 file`);
        for (const name of names)
            await report(`${basename(samples)}/${name}`, async () => assertSame(join(samples, name)));
    }

    // An encoder leaves most modes and patterns out of a small image. Here each has about 15 blocks, or more.
    await report("random UASTC blocks", async () => {
        const random = Array.from({ length: 2 ** 15 }, (_, i) => createHash("md5").update(`${i}`).digest());
        const valid = random.filter((block) => transcode(basis, uastcFile([block])));
        const path = join(folder, "random.ktx2");
        assert(valid.length > 0.9 * random.length);
        for (let first = 0; first < valid.length; first += 4096) {
            writeFileSync(path, uastcFile(valid.slice(first, first + 4096)));
            assertSame(path);
        }
    });
}
