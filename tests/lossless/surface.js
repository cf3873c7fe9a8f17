// Whether baked primitives are the surface that they came from: every triangle there once, whole or in parts, wound the
// same way, and with the same value of every attribute at every point.
import assert from "node:assert/strict";

/** @typedef {import("./gltf.js").Column} Column */
/** @typedef {{columns: Map<string, Column>, indices: Float64Array}} Vertices */
/** @typedef {{corners: number[], covered: number}} Triangle `covered` is the share of its area that has been found. */

const TOLERANCE = 2e-5;
const ROTATIONS = [0, 1, 2].map((turn) => [0, 1, 2].map((k) => [0, 1, 2].map((i) => Number(i === (k + turn) % 3))));

/** @param {Float64Array} at @param {number} mode */
function triangles(at, mode) {
    const count = Math.max(mode === 4 ? Math.floor(at.length / 3) : at.length - 2, 0);
    return Array.from({ length: count }, (_, i) => {
        if (mode === 5) return [at[i], at[i + 1 + (i % 2)], at[i + 2 - (i % 2)]];
        return mode === 6 ? [at[i + 1], at[i + 2], at[0]] : [at[3 * i], at[3 * i + 1], at[3 * i + 2]];
    });
}

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: number[], b: number[]) => number[]} */
const minus = (a, b) => a.map((value, k) => value - b[k]);
/** @type {(a: number[], b: number[]) => number[]} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @param {Vertices} vertices @param {number[]} corners */
function points(vertices, corners) {
    const { values } = /** @type {Column} */ (vertices.columns.get("POSITION"));
    return corners.map((i) => [values[3 * i], values[3 * i + 1], values[3 * i + 2]]);
}

/** A hash that is the same for any order of the corners. @param {number[][]} corners */
function keyOf(corners) {
    const along = corners.map(([x, y, z]) => x + Math.PI * y + Math.E * z);
    return Math.min(...along) + Math.SQRT2 * Math.max(...along);
}

/** The barycentric weights of a point's foot on a triangle. @param {number[][]} triangle @param {number[]} point */
function weightsOf([a, b, c], point) {
    const normal = cross(minus(b, a), minus(c, a));
    const edges = [minus(c, b), minus(a, c), minus(b, a)];
    return [b, c, a].map((from, i) => dot(cross(edges[i], minus(point, from)), normal) / dot(normal, normal));
}

/** @param {string} name @param {Column} from @param {number[]} corners @param {number[]} weights
 * @param {Column} to @param {number} vertex */
function agrees(name, from, corners, weights, to, vertex) {
    const { width } = from;
    const value = (/** @type {number} */ corner, /** @type {number} */ k) => from.values[corner * width + k];
    const copies = (/** @type {number} */ corner) =>
        to.values.subarray(vertex * width, (vertex + 1) * width).every((found, k) => found === value(corner, k));
    if (weights.includes(1) && copies(corners[weights.indexOf(1)])) return true;
    // What has no values in between comes from a nearest corner.
    if (/^(JOINTS|WEIGHTS)_/.test(name) || (from.step === 1 && !/^(POSITION|TEXCOORD_)/.test(name)))
        return corners.some((corner, i) => weights[i] > Math.max(...weights) - 1e-3 && copies(corner));

    let wanted = Array.from({ length: width }, (_, k) =>
        corners.reduce((sum, at, i) => sum + weights[i] * value(at, k), 0),
    );
    if (/^(NORMAL|TANGENT)$/.test(name) && !weights.includes(1)) {
        const length = Math.sqrt(dot(wanted, wanted));
        wanted = wanted.map((part, k) => (k < 3 ? part / length : Math.sign(part)));
    }
    const size = Math.max(...corners.flatMap((at) => wanted.map((_, k) => Math.abs(value(at, k)))));
    const slack = TOLERANCE * size + (to.step < 1 ? 1.01 * to.step : 0);
    return wanted.every((part, k) => Math.abs(part - to.values[vertex * width + k]) <= slack);
}

export class Surface {
    /** @param {Vertices} vertices @param {number} mode */
    constructor(vertices, mode) {
        this.vertices = vertices;
        /** @type {Set<Triangle>} */
        this.missing = new Set(triangles(vertices.indices, mode).map((corners) => ({ corners, covered: 0 })));
        /** @type {Map<number, Triangle[]>} */
        this.byCorners = new Map();
        for (const triangle of this.missing) {
            const key = keyOf(points(vertices, triangle.corners));
            this.byCorners.set(key, [...(this.byCorners.get(key) ?? []), triangle]);
        }
    }

    /** @param {Triangle} triangle @param {number[][]} weights @param {Vertices} piece @param {number[]} corners */
    #cover(triangle, weights, piece, corners) {
        const share = dot(weights[0], cross(weights[1], weights[2]));
        if (!(share > -1e-6 && triangle.covered + share < 1 + 1e-3 && weights.flat().every((w) => w > -1e-3)))
            return false;
        for (const [name, from] of this.vertices.columns) {
            const to = /** @type {Column} */ (piece.columns.get(name));
            if (!corners.every((at, i) => agrees(name, from, triangle.corners, weights[i], to, at))) return false;
        }
        triangle.covered += share;
        if (triangle.covered > 1 - 1e-5) this.missing.delete(triangle);
        return true;
    }

    /** Ticks off a list of triangles, whose columns have the surface's names. @param {Vertices} piece */
    find(piece) {
        const parts = triangles(piece.indices, 4).filter((corners) => {
            const twins = this.byCorners.get(keyOf(points(piece, corners))) ?? [];
            return !twins.some((twin) => ROTATIONS.some((weights) => this.#cover(twin, weights, piece, corners)));
        });
        const candidates = parts.length ? [...this.missing] : [];
        for (const corners of parts) {
            const places = points(piece, corners);
            const found = candidates.some((triangle) => {
                const whole = points(this.vertices, triangle.corners);
                const weights = places.map((place) => weightsOf(whole, place));
                return this.#cover(triangle, weights, piece, corners);
            });
            assert(found, `the input has no triangle like the one at ${places.join("; ")}`);
        }
    }
}
