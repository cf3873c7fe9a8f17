// Packs the npm package, and builds the pages of app/ from that tarball, as a user's bundler would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Installs the package in `app`, beside only what it says that it needs. Returns its package.json.
 * @param {string} app */
export function installPackage(app) {
    const home = join(app, "node_modules", "luxel");
    rmSync(app, { recursive: true, force: true });
    mkdirSync(home, { recursive: true });
    const name = execFileSync("npm", ["pack", "--silent", "--pack-destination", app], {
        cwd: join(ROOT, "engines"),
        encoding: "utf8",
    });
    execFileSync("tar", ["-xf", join(app, name.trim()), "--strip-components=1"], { cwd: home });
    const manifest = JSON.parse(readFileSync(join(home, "package.json"), "utf8"));
    for (const needed of Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })) {
        const link = join(app, "node_modules", needed);
        mkdirSync(dirname(link), { recursive: true });
        symlinkSync(join(ROOT, "node_modules", needed), link);
    }
    cpSync(new URL("app", import.meta.url), app, { recursive: true });
    writeFileSync(join(app, "package.json"), '{"type": "module"}');
    return manifest;
}

/** Into `app`/built. @param {string} app @param {string[]} names */
export function buildPages(app, names) {
    const entryPoints = names.map((name) => join(app, `${name}.js`));
    buildSync({
        entryPoints,
        outdir: join(app, "built"),
        bundle: true,
        splitting: true,
        format: "esm",
        absWorkingDir: app,
    });
}

/** The pages must pass the type checker with the package's declarations, and so must its errors be found.
 * @param {string} app @param {string[]} names */
export function checkTypes(app, names) {
    const misuse = ["three", "three/webgpu", "babylon"].map(
        (entry, i) =>
            `import * as e${i} from "luxel/${entry}";\n// @ts-expect-error\n(bake: e${i}.Bake) => bake.setGroupWeights({ sun: true });\n`,
    );
    writeFileSync(join(app, "misuse.ts"), misuse.join(""));
    const flags = "--noEmit --strict --allowJs --checkJs --skipLibCheck --module nodenext --target es2022".split(" ");
    try {
        const files = ["misuse.ts", ...names.map((name) => `${name}.js`)];
        execFileSync(join(ROOT, "node_modules/.bin/tsc"), [...flags, ...files], { cwd: app, encoding: "utf8" });
    } catch (error) {
        assert.fail(/** @type {{stdout: string}} */ (error).stdout);
    }
}
