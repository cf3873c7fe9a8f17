// Passes each .glb that it is given through Khronos' validator.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const validator = createRequire(import.meta.url)("gltf-validator");

for (const path of process.argv.slice(2)) {
    const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(path)));
    assert.equal(issues.numErrors, 0, `${path}: ${JSON.stringify(issues.messages, null, 1)}`);
}
