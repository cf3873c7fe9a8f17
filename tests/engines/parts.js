// What the test scenes are made of: three.js's shapes as glTF primitives, and small images.
import { PNG } from "pngjs";

/** @param {number} side @param {(x: number, y: number) => number[]} rgbAt */
export function png(side, rgbAt) {
    const image = new PNG({ width: side, height: side });
    for (let i = 0; i < side * side; i++) image.data.set([...rgbAt(i % side, Math.floor(i / side)), 255], 4 * i);
    return PNG.sync.write(image, { colorType: 2 });
}

/** A glTF image that holds a file. @param {Buffer} file */
export const embedded = (file) => ({ uri: `data:image/png;base64,${file.toString("base64")}` });

/** @param {import("../lossless/scenes.js").Builder} builder @param {import("three").BufferGeometry} geometry
 * @param {number | undefined} material @param {boolean} tangents Without them, each engine makes its own. */
export function primitive(builder, geometry, material, tangents) {
    const rowsOf = (/** @type {ArrayLike<number>} */ array, /** @type {number} */ width) =>
        Array.from({ length: array.length / width }, (_, i) =>
            Array.from({ length: width }, (_, k) => array[i * width + k]),
        );
    const accessor = (/** @type {string} */ name) => {
        const { array, itemSize } = geometry.attributes[name];
        return builder.accessor(rowsOf(array, itemSize), { vertices: true });
    };
    if (tangents) geometry.computeTangents();
    const [POSITION, NORMAL, TEXCOORD_0] = ["position", "normal", "uv"].map(accessor);
    const attributes = { POSITION, NORMAL, ...(tangents && { TANGENT: accessor("tangent") }), TEXCOORD_0 };
    return {
        attributes,
        indices: builder.accessor(rowsOf(geometry.index?.array ?? [], 1), { componentType: 5123 }),
        material,
    };
}
