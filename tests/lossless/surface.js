// Whether baked primitives are the surface that they came from: every triangle there once, whole or in parts, wound the
// same way, and with the same value of every attribute at every point.
import assert from "node:assert/strict";

/** @typedef {import("./gltf.js").Column} Column */
/** @typedef {{columns: Map<string, Column>, indices: Float64Array}} Vertices */

const TOLERANCE = 2e-5;
const ROUNDING = 2 ** -22; // How far floats may put a new vertex from its place, as a share of the largest coordinate.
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
/** @type {(a: number[], b: number[]) => number} */
const distance = (a, b) => Math.hypot(...minus(a, b));
/** @type {(places: number[][]) => number[][][]} */
const edgesOf = (places) => places.map((place, i) => [place, places[(i + 1) % 3]]);
/** @type {(places: number[][]) => number} */
const perimeterOf = (places) => edgesOf(places).reduce((sum, [a, b]) => sum + distance(a, b), 0);
/** As long as the triangle's area. @type {(places: number[][]) => number[]} */
const normalOf = ([a, b, c]) => cross(minus(b, a), minus(c, a)).map((part) => part / 2);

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

/** The weights of the points nearest to `point` on each edge. @param {number[][]} triangle @param {number[]} point */
function weightsOnEdges(triangle, point) {
    return edgesOf(triangle).map(([a, b], edge) => {
        const span = minus(b, a);
        const along = Math.min(Math.max(dot(minus(point, a), span) / dot(span, span) || 0, 0), 1);
        return [0, 1, 2].map((i) => [1 - along, along, 0][(i + 3 - edge) % 3]);
    });
}

/** @param {string} name @param {Column} from @param {number[]} corners @param {number[]} weights
 * @param {number} error Of the weights. @param {Column} to @param {number} vertex */
function agrees(name, from, corners, weights, error, to, vertex) {
    const { width } = from;
    const value = (/** @type {number} */ corner, /** @type {number} */ k) => from.values[corner * width + k];
    const copies = (/** @type {number} */ corner) =>
        to.values.subarray(vertex * width, (vertex + 1) * width).every((found, k) => found === value(corner, k));
    if (weights.includes(1) && copies(corners[weights.indexOf(1)])) return true;
    // What has no values in between comes from a nearest corner.
    if (/^(JOINTS|WEIGHTS)_/.test(name) || (from.step === 1 && !/^(POSITION|TEXCOORD_)/.test(name)))
        return corners.some((corner, i) => weights[i] > Math.max(...weights) - 1e-3 - error && copies(corner));

    let wanted = Array.from({ length: width }, (_, k) =>
        corners.reduce((sum, at, i) => sum + weights[i] * value(at, k), 0),
    );
    if (/^(NORMAL|TANGENT)$/.test(name) && !weights.includes(1)) {
        const length = Math.sqrt(dot(wanted, wanted));
        wanted = wanted.map((part, k) => (k < 3 ? part / length : Math.sign(part)));
    }
    const size = Math.max(...corners.flatMap((at) => wanted.map((_, k) => Math.abs(value(at, k)))));
    const slack = TOLERANCE * size + (to.step < 1 ? 1.01 * to.step : 0);
    return wanted.every((part, k) => {
        const values = corners.map((at) => value(at, k));
        const range = Math.max(...values) - Math.min(...values);
        return Math.abs(part - to.values[vertex * width + k]) <= slack + error * range;
    });
}

/** A triangle of the input that is not in the output as a whole, and the parts of it that have been found. */
class CutTriangle {
    covered = 0;
    hasParts = false;
    /** The edges that parts still to be found must have, to meet those found so far. @type {string[]} */
    wanted = [];

    /** @param {Vertices} vertices @param {number[]} corners */
    constructor(vertices, corners) {
        this.corners = corners;
        this.places = points(vertices, corners);
        this.normal = normalOf(this.places);
        this.area = Math.hypot(...this.normal);
        this.rounding = ROUNDING * Math.max(...this.places.flat().map(Math.abs));
        this.areaError = this.rounding * perimeterOf(this.places);
        this.weightError = Math.min(this.areaError / (2 * this.area) || 0, 1);
        this.min = [0, 1, 2].map((k) => Math.min(...this.places.map((place) => place[k])) - this.rounding);
        this.max = [0, 1, 2].map((k) => Math.max(...this.places.map((place) => place[k])) + this.rounding);
    }

    /** @param {number[]} point */
    boxHolds(point) {
        return point.every((part, k) => part >= this.min[k] && part <= this.max[k]);
    }

    /** @param {number[]} point @param {number[]} weights */
    #isAt(point, weights) {
        const place = point.map((_, k) => this.places.reduce((sum, corner, i) => sum + weights[i] * corner[k], 0));
        return weights.every((weight) => weight >= 0) && distance(place, point) <= this.rounding;
    }

    /** The weights that the point may have. None if it is off the triangle. @param {number[]} point */
    locate(point) {
        const nearest = [weightsOf(this.places, point), ...weightsOnEdges(this.places, point)];
        return nearest.filter((weights) => this.#isAt(point, weights));
    }

    /** Negative if the part is wound the other way. @param {number[][]} part */
    #areaOf(part) {
        return dot(normalOf(part), this.normal) / this.area || 0;
    }

    /** @param {number[][]} part */
    hasRoomFor(part) {
        const area = this.#areaOf(part);
        return area >= -this.rounding * perimeterOf(part) && this.covered + area <= this.area + this.areaError;
    }

    /** @param {number[][]} part */
    add(part) {
        this.covered += this.#areaOf(part);
        this.hasParts = true;
        for (const [a, b] of edgesOf(part).filter((edge) => !this.#isOnBorder(edge))) {
            const at = this.wanted.indexOf(String([a, b]));
            if (at >= 0) this.wanted.splice(at, 1);
            else this.wanted.push(String([b, a]));
        }
    }

    /** @param {number[][]} edge */
    #isOnBorder(edge) {
        const nearest = edge.map((end) => weightsOnEdges(this.places, end));
        return [0, 1, 2].some((side) => edge.every((end, i) => this.#isAt(end, nearest[i][side])));
    }

    /** Whether the parts add up to its area, and meet edge to edge everywhere but on its border. */
    isCovered() {
        return this.hasParts && this.covered >= this.area - this.areaError && !this.wanted.length;
    }
}

/** @typedef {{places: number[][], edges: string[], fits: CutTriangle[]}} Part */

/** @param {Part} part @param {CutTriangle | undefined} triangle */
function give(part, triangle) {
    assert(triangle?.hasRoomFor(part.places), `the input has no triangle like the one at ${part.places.join("; ")}`);
    triangle?.add(part.places);
}

/** A part fits several triangles where they overlap, or where it is a sliver on their edge. It goes to one whose parts it
 * meets. Failing that, it goes to one without area, to one without parts, or to the smallest. @param {Part[]} parts */
function shareOut(parts) {
    const left = new Set(parts.filter(({ fits }) => fits.length > 1));
    for (const part of parts) if (!left.has(part)) give(part, part.fits[0]);
    const rank = (/** @type {CutTriangle} */ { area, areaError, hasParts }) =>
        2 * Number(area > areaError) + Number(hasParts);
    while (left.size) {
        const count = left.size;
        for (const part of left) {
            const met = part.fits.find(
                (triangle) =>
                    part.edges.some((edge) => triangle.wanted.includes(edge)) && triangle.hasRoomFor(part.places),
            );
            if (met && left.delete(part)) give(part, met);
        }
        if (left.size < count) continue;
        const [part] = left;
        left.delete(part);
        const roomy = part.fits.filter((triangle) => triangle.hasRoomFor(part.places));
        give(part, roomy.sort((a, b) => rank(a) - rank(b) || a.area - b.area)[0]);
    }
}

export class Surface {
    /** @type {Map<number[], CutTriangle>} */
    #cut = new Map();

    /** @param {Vertices} vertices @param {number} mode */
    constructor(vertices, mode) {
        this.vertices = vertices;
        /** The corners of each triangle that has not been found in full. */
        this.missing = new Set(triangles(vertices.indices, mode));
        /** @type {Map<number, number[][]>} */
        this.byCorners = new Map();
        for (const corners of this.missing) {
            const key = keyOf(points(vertices, corners));
            this.byCorners.set(key, [...(this.byCorners.get(key) ?? []), corners]);
        }
    }

    /** Whether a vertex has every attribute of a point on a triangle.
     * @param {number[]} triangle @param {number[]} weights @param {number} error
     * @param {Vertices} piece @param {number} vertex */
    #matches(triangle, weights, error, piece, vertex) {
        return [...this.vertices.columns].every(([name, from]) =>
            agrees(name, from, triangle, weights, error, /** @type {Column} */ (piece.columns.get(name)), vertex),
        );
    }

    /** @param {Vertices} piece @param {number[]} corners */
    #findWhole(piece, corners) {
        const twin = this.byCorners
            .get(keyOf(points(piece, corners)))
            ?.find(
                (twin) =>
                    this.missing.has(twin) &&
                    !this.#cut.get(twin)?.hasParts &&
                    ROTATIONS.some((weights) =>
                        corners.every((at, i) => this.#matches(twin, weights[i], 0, piece, at)),
                    ),
            );
        return twin && this.missing.delete(twin);
    }

    /** @param {CutTriangle[]} candidates @param {Vertices} piece @param {number[]} corners @returns {Part} */
    #locatePart(candidates, piece, corners) {
        const places = points(piece, corners);
        const fits = candidates.filter(
            (triangle) =>
                places.every((place) => triangle.boxHolds(place)) &&
                corners.every((at, i) =>
                    triangle
                        .locate(places[i])
                        .some((weights) => this.#matches(triangle.corners, weights, triangle.weightError, piece, at)),
                ),
        );
        return { places, edges: edgesOf(places).map(String), fits };
    }

    /** Ticks off a list of triangles, whose columns have the surface's names. @param {Vertices} piece */
    find(piece) {
        const parts = triangles(piece.indices, 4).filter((corners) => !this.#findWhole(piece, corners));
        if (!parts.length) return;
        for (const corners of this.missing)
            if (!this.#cut.has(corners)) this.#cut.set(corners, new CutTriangle(this.vertices, corners));
        const candidates = [...this.#cut.values()].filter(
            ({ corners, hasParts }) => hasParts || this.missing.has(corners),
        );
        shareOut(parts.map((corners) => this.#locatePart(candidates, piece, corners)));
        for (const triangle of candidates) this.missing[triangle.isCovered() ? "delete" : "add"](triangle.corners);
    }
}
