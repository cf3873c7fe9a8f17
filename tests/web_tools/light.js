// Reads the light of an unlit or lightmap export at points on its triangles, however a tool has arranged those.
import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { Matrix4, Quaternion, Triangle, Vector2, Vector3 } from "three";

/** @typedef {import("../lossless/gltf.js").Gltf} Gltf */
/** @typedef {{image: PNG, set: number, factor: number}} Page */
/** @typedef {{triangle: Triangle, centre: Vector3, normal: Vector3, uvs: Vector2[], page: Page}} Face */

/** As the manual tells an engine to find it. @param {Gltf} file @param {any} material @returns {Page} */
function pageOf(file, material) {
    const lightmap = material.extras?.MOZ_lightmap;
    const unlit = material.extensions?.KHR_materials_unlit && material.pbrMetallicRoughness.baseColorTexture;
    assert(lightmap || unlit, "a material has no light");
    const image = unlit
        ? file.json.images[file.json.textures[unlit.index].source]
        : file.list("images").find((at) => at.name === `luxel_page_${lightmap.page}` && at.mimeType === "image/png");
    assert(image, "a page is gone");
    return {
        image: PNG.sync.read(file.views[image.bufferView]),
        set: (unlit ?? lightmap).texCoord ?? 0,
        factor: lightmap?.intensity ?? 1,
    };
}

/** @param {Gltf} file */
function facesOf(file) {
    /** @type {Face[]} */
    const faces = [];
    /** @param {any} node @param {Matrix4} parent */
    const visit = (node, parent) => {
        const { translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] } = node;
        const local = new Matrix4().compose(
            new Vector3(...translation),
            new Quaternion(...rotation),
            new Vector3(...scale),
        );
        const world = parent.clone().multiply(node.matrix ? local.fromArray(node.matrix) : local);
        for (const child of node.children ?? []) visit(file.json.nodes[child], world);
        for (const primitive of file.json.meshes[node.mesh]?.primitives ?? []) {
            const page = pageOf(file, file.json.materials[primitive.material]);
            const { columns, indices } = file.vertices(primitive);
            const [positions, uvs] = ["POSITION", `TEXCOORD_${page.set}`].map((name) => columns.get(name)?.values);
            assert(positions && uvs, "the lightmap's UVs are gone");
            for (let i = 0; i < indices.length; i += 3) {
                const corners = [...indices.subarray(i, i + 3)];
                const triangle = new Triangle(
                    ...corners.map((at) => new Vector3().fromArray(positions, 3 * at).applyMatrix4(world)),
                );
                if (triangle.getArea() < 1e-3) continue; // Rounding may close a sliver.
                const [centre, normal] = [triangle.getMidpoint(new Vector3()), triangle.getNormal(new Vector3())];
                faces.push({
                    triangle,
                    centre,
                    normal,
                    uvs: corners.map((at) => new Vector2().fromArray(uvs, 2 * at)),
                    page,
                });
            }
        }
    };
    for (const root of file.json.scenes[0].nodes) visit(file.json.nodes[root], new Matrix4());
    return faces;
}

/** A bilinear fetch, from 0 to 255, at the point with these weights of the corners. @param {Face} face @param {number[]} weights */
function lightAt({ uvs, page: { image } }, weights) {
    const uv = uvs.reduce((sum, corner, i) => sum.addScaledVector(corner, weights[i]), new Vector2());
    const [x, y] = [uv.x * image.width - 0.5, uv.y * image.height - 0.5];
    const light = [0, 0, 0];
    for (const column of [Math.floor(x), Math.floor(x) + 1])
        for (const row of [Math.floor(y), Math.floor(y) + 1]) {
            const at =
                Math.min(Math.max(row, 0), image.height - 1) * image.width +
                Math.min(Math.max(column, 0), image.width - 1);
            const weight = (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
            for (let c = 0; c < 3; c++) light[c] += weight * image.data[4 * at + c];
        }
    return light;
}

/** Every triangle must be there, and within a level of 255 at its corners and its centre. @param {Gltf} before @param {Gltf} after */
export function assertSameLight(before, after) {
    const [faces, changed] = [before, after].map(facesOf);
    assert(faces.length > 500 && before.list("images").some(({ name }) => name === "luxel_page_1"));
    for (const face of faces.filter(({ triangle }) => triangle.getArea() > 2e-3)) {
        const match = changed.find(
            ({ centre, normal }) => centre.distanceTo(face.centre) < 2e-3 && normal.dot(face.normal) > 0.9,
        );
        assert(match, `the triangle at ${face.centre.toArray()} is gone`);
        assert(Math.abs(match.page.factor / face.page.factor - 1) < 1e-6);
        const { a, b, c } = face.triangle;
        const corners = [a, b, c];
        const order = [match.triangle.a, match.triangle.b, match.triangle.c].map((corner) =>
            corners.findIndex((other) => other.distanceTo(corner) < 2e-3),
        );
        const shift = Math.max(...order.map((from, i) => match.uvs[i].distanceTo(face.uvs[from])));
        assert(shift < 1 / 256 / 4096, `a UV has moved by ${shift}, which a GPU would show on a large page`);
        for (const weights of [
            [1, 0, 0],
            [0, 1, 0],
            [0, 0, 1],
            [1 / 3, 1 / 3, 1 / 3],
        ]) {
            const actual = lightAt(
                match,
                order.map((i) => weights[i]),
            );
            const error = Math.max(...lightAt(face, weights).map((value, i) => Math.abs(value - actual[i])));
            assert(error <= 1, `the light at ${face.centre.toArray()} is off by ${error} levels`);
        }
    }
}
