// Runs Khronos' validator on the files that the test of random worlds saves.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assertNoNewError, report } from "./checks.js";
import { Gltf } from "./gltf.js";

const folder = mkdtempSync(join(tmpdir(), "luxel-saved-"));
execFileSync(process.argv[2], { env: { ...process.env, LUXEL_TEST_SAVE_FOLDER: folder }, stdio: "pipe" });
const names = readdirSync(folder).sort();
assert(names.length > 0, "the test saved no file");
for (const name of names) await report(name, () => assertNoNewError(new Gltf(join(folder, name))));
rmSync(folder, { recursive: true });
