// The reflection probes' prefiltered radiance, with box projection.
import * as TSL from "three/tsl";
import { luminance, sumOf, tableReader, termsReader } from "./common.js";

/** @typedef {import("./common.js").Node} Node */

/** @type {Record<string, Node>} */
const { Break, float, If, int, Loop, mix, select, step, vec2, vec3, vec4 } = TSL;

/** @param {Node} q A quaternion. @param {Node} v */
const turn = (q, v) => v.add(q.xyz.cross(q.xyz.cross(v).add(v.mul(q.w))).mul(2)).toVar();

/** Makes a sampler of a probe's octahedral maps. @param {import("./common.js").Shared} shared
 * @param {import("../../core/pages.js").Page & {size: number}} image
 * @returns {(probe: Node, level: Node, direction: Node) => Node} */
function levelReader(shared, image) {
    const { size, light } = image;
    const columns = Math.floor(light.width / (1.5 * size));
    const terms = termsReader(shared, image);
    return (probe, level, d) => {
        const upper = d.xz.div(d.abs().dot(vec3(1))).toVar();
        const folded = mix(upper.yx.abs().oneMinus().mul(step(0, upper).mul(2).sub(1)), upper, step(0, d.y));
        const small = vec3(float(level.bitAnd(1)).add(4), float(level.shiftRight(1)).add(1), 1).mul(0.25);
        const place = select(level.equal(0), vec3(0, 0, 1), select(level.equal(1), vec3(1, 0, 0.5), small))
            .mul(size)
            .toVar();
        const corner = vec2(float(probe.mod(columns)).mul(1.5), float(probe.div(columns)))
            .mul(size)
            .add(place.xy, 0.5);
        const texel = corner.add(folded.mul(0.5).add(0.5).mul(place.z.sub(1)));
        return sumOf(terms(texel.div(vec2(light.width, light.height)).toVar()));
    };
}

/** @param {import("./common.js").Shared} shared @param {import("./common.js").Point} point @param {Node} baked Its light.
 * @param {Node} direction In the bake's space. @param {Node} roughness */
export function readReflections(shared, { position, normal }, baked, direction, roughness) {
    const { probes, reflections } = shared.lighting;
    if (!probes || !reflections) return baked;
    const [texel, levelOf] = [tableReader(shared), levelReader(shared, reflections)];
    const [r, level] = [direction.normalize().toVar(), roughness.mul(5).toVar()];
    const [low, sum, left] = [int(level.min(4)).toVar(), vec3(0).toVar(), float(1).toVar()];
    Loop({ end: probes.boxCount, start: 0, name: "box" }, (/** @type {{box: Node}} */ { box }) => {
        const [origin, rotation, least, most, fade] = [0, 1, 2, 3, 4].map((k) =>
            texel(box.mul(5).add(probes.firstBox + k)).toVar(),
        );
        const back = vec4(rotation.xyz.negate(), rotation.w).toVar();
        const at = turn(back, position.sub(origin.xyz));
        const off = at.add(turn(back, normal).mul(origin.w)).toVar();
        const beyond = least.xyz
            .sub(off)
            .div(fade.xyz)
            .max(off.sub(most.xyz).div(vec3(least.w, most.w, fade.w)))
            .toVar();
        const weight = beyond.x.max(beyond.y, beyond.z).oneMinus().saturate().toVar();
        If(box.equal(probes.boxCount - 1), () => void weight.assign(1));
        If(weight.greaterThan(0), () => {
            at.assign(at.clamp(least.xyz, most.xyz));
            const way = turn(back, r);
            const t = mix(least.xyz, most.xyz, step(0, way)).sub(at).abs().div(way.abs().max(1e-6)).toVar();
            const hit = turn(rotation, at.add(way.mul(t.x.min(t.y, t.z))).toVar());
            const d = mix(hit.add(r.mul(1e-6)).normalize(), r, roughness.mul(roughness)).toVar();
            const light = mix(levelOf(box, low, d), levelOf(box, low.add(1).toVar(), d), level.sub(float(low)));
            const dimming = luminance(baked)
                .mul(4)
                .div(luminance(levelOf(box, int(5), normal)).max(1e-20))
                .min(1);
            sum.addAssign(light.mul(dimming, weight, left));
            left.mulAssign(weight.oneMinus());
        });
        If(left.equal(0), () => void Break());
    });
    return sum;
}
