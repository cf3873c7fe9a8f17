// The light probes' light and shadowmasks. ../../luxel_probes.glsl explains the steps.
import * as TSL from "three/tsl";
import { luminance, sumOf, tableReader } from "./common.js";

/** @typedef {import("./common.js").Node} Node */

/** @type {Record<string, Node>} */
const { array, Break, float, If, int, ivec3, Loop, select, vec3, vec4 } = TSL;

/** @param {Node} lobe @param {Node} offset @param {Node} normal */
function lobeCorrection(lobe, offset, normal) {
    const sharpness = lobe.xyz.length().clamp(0.5, 1).toVar();
    const [spread, cosAngle, cosine] = [sharpness.oneMinus(), sharpness.mul(2).sub(1), lobe.xyz.dot(normal)];
    const meanSquare = cosine.mul(cosine, cosAngle).div(sharpness).add(sharpness.mul(cosAngle).oneMinus().div(3));
    const inHarmonics = cosine.mul(0.5).add(3 / 32, meanSquare.mul(15 / 32));

    const aimed = lobe.xyz.div(sharpness).sub(offset.mul(lobe.w)).toVar();
    const squared = aimed.dot(aimed).add(1e-6).toVar();
    const penumbra = spread.sqrt().mul(1.7).toVar();
    const toward = aimed.dot(normal).mul(sharpness).div(squared.sqrt()).toVar();
    const absolute = select(
        toward.abs().lessThan(penumbra),
        toward.mul(toward).div(penumbra).add(penumbra).mul(0.5),
        toward.abs(),
    );
    const falloff = spread.mul(4).add(1).div(spread.mul(4).add(squared)).min(4);
    return falloff.mul(0.5, toward.add(absolute)).sub(inHarmonics);
}

/** @param {Node} normal @returns {Node[]} */
const harmonicsOf = ({ x, y, z }) =>
    [
        float(0.2820948),
        ...[y, z, x].map((part) => part.mul(0.4886025)),
        x.mul(y, 1.0925484),
        y.mul(z, 1.0925484),
        z.mul(z, 3).sub(1).mul(0.3153916),
        x.mul(z, 1.0925484),
        x.mul(x).sub(y.mul(y)).mul(0.5462742),
    ].map((value) => value.toVar());

/** The cells that hold a point of the cube, from the root down, and the depth of the last.
 * @param {(address: Node) => Node} texel @param {Node} inside */
function descend(texel, inside) {
    const [cells, depth] = [array("int", 25).toVar(), int(0).toVar()];
    cells.element(0).assign(6);
    Loop(depth.lessThan(24), () => {
        const children = int(texel(cells.element(depth).add(2)).x).toVar();
        If(children.equal(0), () => void Break());
        const upper = ivec3(inside.mul(float(depth).exp2()).fract().mul(2)).toVar();
        depth.addAssign(1);
        cells.element(depth).assign(children.add(upper.x.add(upper.y.mul(2), upper.z.mul(4)).mul(3)));
    });
    return { cells, depth };
}

/** @param {(address: Node) => Node} texel @param {Node} probe @param {Node[]} harmonics @param {Node} point
 * @param {Node} normal */
function lightOf(texel, probe, harmonics, point, normal) {
    const light = sumOf(harmonics.map((value, k) => texel(probe.add(k)).rgb.mul(value))).toVar();
    const lobes = int(texel(probe.add(15)).w).toVar();
    If(lobes.notEqual(0), () => {
        const offset = point.sub(texel(lobes).xyz).toVar();
        Loop({ end: 4, start: 0, name: "lobe" }, (/** @type {{lobe: Node}} */ { lobe }) => {
            const at = lobes.add(lobe.mul(2)).toVar();
            light.addAssign(texel(at.add(2)).rgb.mul(lobeCorrection(texel(at.add(1)).toVar(), offset, normal)));
        });
    });
    return light.max(0).toVar();
}

/** @param {import("./common.js").Shared} shared @param {import("./common.js").Point} at @param {number} maskCount
 * @returns {import("./common.js").Baked} */
export function readProbes(shared, { position, normal }, maskCount) {
    const texel = tableReader(shared);
    const point = vec3(...[0, 1, 2].map((row) => texel(int(row)).dot(vec4(position, 1)))).toVar();
    const inside = point.clamp(0, 0.9999999).toVar();
    const { cells, depth } = descend(texel, inside);
    const stepped = vec4(point.add(normal.mul(float(depth).negate().exp2().mul(0.02))), 1).toVar();
    const harmonics = harmonicsOf(normal);

    const [sum, darkest, share] = [vec4(0).toVar(), vec4(0, 0, 0, 3e38).toVar(), float(1).toVar()];
    const masks = Array.from({ length: maskCount }, () => vec4(0).toVar());
    Loop(depth.greaterThanEqual(0).and(share.greaterThan(0).or(sum.w.equal(0))), () => {
        const [within, lacking] = [inside.mul(float(depth).exp2()).fract().toVar(), float(0).toVar()];
        Loop({ end: 8, start: 0, name: "corner" }, (/** @type {{corner: Node}} */ { corner }) => {
            const near = within
                .add(vec3(...[0, 1, 2].map((axis) => float(corner.shiftRight(axis).bitAnd(1)))))
                .sub(1)
                .abs()
                .toVar();
            const weight = share.mul(near.x, near.y, near.z).toVar();
            const probe = int(
                texel(cells.element(depth).add(corner.shiftRight(2)))
                    .toVar()
                    .element(corner.bitAnd(3)),
            ).toVar();
            If(probe.equal(0), () => void lacking.addAssign(weight)).Else(() => {
                const light = lightOf(texel, probe, harmonics, point, normal);
                const walls = [9, 10, 11, 12, 13, 14].map((k) => texel(probe.add(k)).dot(stepped));
                weight.assign(weight.add(share.mul(1e-4)).mul(walls.reduce((a, b) => a.min(b)).saturate()));
                sum.addAssign(vec4(light, 1).mul(weight));
                masks.forEach((mask, k) => mask.addAssign(texel(int(texel(probe).w).add(k)).mul(weight)));
                If(luminance(light).lessThan(darkest.w), () => void darkest.assign(vec4(light, luminance(light))));
            });
        });
        share.assign(lacking);
        depth.subAssign(1);
    });
    for (const mask of masks) mask.divAssign(sum.w.add(1e-7));
    return { light: sum.rgb.add(darkest.rgb.mul(1e-7)).div(sum.w.add(1e-7)).toVar(), masks };
}
