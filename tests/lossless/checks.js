// Khronos' validator, and the reporting of a check.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

/** @typedef {import("./gltf.js").Gltf} Gltf */

const validator = createRequire(import.meta.url)("gltf-validator");

/** What Khronos' validator calls errors, by code and kind of place. @param {Gltf} gltf */
export async function errorsIn(gltf) {
    const report = await validator.validateBytes(new Uint8Array(gltf.file), {
        maxIssues: 0,
        externalResourceFunction: async (/** @type {string} */ uri) => new Uint8Array(gltf.resource(uri)),
    });
    /** @type {{severity: number, code: string, pointer?: string, message: string}[]} */
    const messages = report.issues.messages;
    const errors = messages.filter(({ severity }) => severity === 0);
    return new Map(
        errors.map(({ code, pointer = "", message }) => [
            code + pointer.replace(/\/\d+/g, ""),
            `${pointer}: ${message}`,
        ]),
    );
}

/** @param {Gltf} output @param {Map<string, string>} known */
export async function assertNoNewError(output, known = new Map()) {
    for (const [kind, message] of await errorsIn(output)) assert(known.has(kind), `the validator says: ${message}`);
}

/** @param {string} name @param {() => Promise<void>} check */
export async function report(name, check) {
    try {
        await check();
        console.log(`ok    ${name}`);
    } catch (error) {
        console.log(`FAIL  ${name}: ${/** @type {Error} */ (error).message}`);
        process.exitCode = 1;
    }
}
