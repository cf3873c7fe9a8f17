// Headless Chromium, and a server on loopback that gives it the project's files and those of one folder.
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FIND_CHROMIUM = "command -v chromium-headless-shell || command -v chromium"; // The first is far lighter.
const TYPES = new Map([
    [".html", "text/html"],
    [".js", "text/javascript"],
]);

/** `folder` is served as /work. `problems` gathers the page's errors. @param {string} folder */
export async function openBrowser(folder) {
    const server = createServer(async (request, response) => {
        const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
        const path = pathname.startsWith("/work/") ? join(folder, pathname.slice(6)) : join(ROOT, pathname);
        const body = await readFile(path).catch(() => null);
        response.writeHead(body ? 200 : 404, {
            "content-type": TYPES.get(extname(path)) ?? "application/octet-stream",
        });
        response.end(body);
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

    const browser = await chromium.launch({
        executablePath: process.env.CHROMIUM ?? execSync(FIND_CHROMIUM, { encoding: "utf8" }).trim(),
        args: [
            "--use-angle=swiftshader",
            "--enable-unsafe-swiftshader",
            "--enable-unsafe-webgpu",
            "--use-webgpu-adapter=swiftshader",
            "--enable-features=Vulkan",
            "--use-vulkan=swiftshader",
            "--disable-quic",
        ],
    });
    const page = await browser.newPage({ baseURL: `http://127.0.0.1:${port}`, viewport: { width: 240, height: 160 } });
    page.setDefaultTimeout(300_000);
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    // Nothing may come from another site, as Babylon.js's decoders do by default.
    await page.route(
        ({ protocol, hostname }) => protocol.startsWith("http") && hostname !== "127.0.0.1",
        (route) => (problems.push(`asked for ${route.request().url()}`), route.abort()),
    );
    return { page, problems, close: () => browser.close().finally(() => server.close()) };
}
