// The reflection probes' prefiltered radiance, with box projection.
import * as TSL from "three/tsl";
import { GOLDEN_ANGLE, LOBE } from "../../core/glsl.js";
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

/** @typedef {{rotation: Node, least: Node, most: Node, at: Node, levelOf: (level: Node, direction: Node) => Node}} Box
 * With the shaded point, in its own space. */

/** What a ray meets, blurred as by GGX's alpha. @param {Box} box @param {Node} way @param {Node} alpha */
function project({ rotation, least, most, at, levelOf }, way, alpha) {
    const t = mix(least, most, step(0, way)).sub(at).abs().div(way.abs().max(1e-6)).toVar();
    const reach = t.x.min(t.y, t.z).toVar();
    const hit = turn(rotation, at.add(way.mul(reach.add(1e-6))).toVar());
    const level = alpha.mul(reach).div(hit.length()).min(1).sqrt().mul(5).toVar();
    const low = int(level.min(4)).toVar();
    return mix(levelOf(low, hit), levelOf(low.add(1).toVar(), hit), level.sub(float(low)));
}

/** The mean of a few rays through GGX's visible normals.
 * @param {Box} box @param {Node} toEye @param {Node} normal @param {Node} alpha */
function gatherLobe(box, toEye, normal, alpha) {
    const across = normal
        .cross(vec3(...LOBE.axis))
        .normalize()
        .toVar();
    const along = across.cross(normal).toVar();
    const v = vec3(toEye.dot(along), toEye.dot(across), toEye.dot(normal).max(0.02)).toVar();
    const stretched = vec3(v.xy.mul(alpha), v.z).normalize().toVar();
    const sum = vec4(0).toVar();
    Loop({ end: LOBE.rays, start: 0, name: "ray" }, (/** @type {{ray: Node}} */ { ray }) => {
        const z = float(ray).add(0.5).div(LOBE.rays).mul(stretched.z.add(1)).oneMinus().toVar();
        const angle = float(ray).mul(GOLDEN_ANGLE).toVar();
        const cap = vec3(vec2(angle.cos(), angle.sin()).mul(z.mul(z).oneMinus().sqrt()), z)
            .add(stretched)
            .toVar();
        const h = vec3(cap.xy.mul(alpha), cap.z).normalize().toVar();
        const l = v.negate().reflect(h).toVar();
        const up = l.z.max(1e-6).toVar();
        const unmasked = up.div(up.add(mix(up.mul(up), 1, alpha.mul(alpha)).sqrt()));
        const blur = h.xy.dot(h.xy).div(alpha).add(h.z.mul(h.z, alpha)).mul(LOBE.blur);
        const way = along.mul(l.x).add(across.mul(l.y), normal.mul(l.z.abs())).toVar();
        sum.addAssign(vec4(project(box, way, blur), 1).mul(unmasked));
    });
    return sum.rgb.div(sum.w);
}

/** @param {import("./common.js").Shared} shared @param {import("./common.js").Point} point
 * @param {Node} baked Its light.
 * @param {{toEye: Node, normal: Node, roughness: Node}} lobe In the bake's space. */
export function readReflections(shared, { position, normal }, baked, lobe) {
    const { probes, reflections } = shared.lighting;
    if (!probes || !reflections) return baked;
    const [texel, levelOf] = [tableReader(shared), levelReader(shared, reflections)];
    const [alpha, sum, left] = [lobe.roughness.pow2().max(1e-3).toVar(), vec3(0).toVar(), float(1).toVar()];
    Loop({ end: probes.boxCount, start: 0, name: "probe" }, (/** @type {{probe: Node}} */ { probe }) => {
        const [origin, rotation, least, most, fade] = [0, 1, 2, 3, 4].map((k) =>
            texel(probe.mul(5).add(probes.firstBox + k)).toVar(),
        );
        const back = vec4(rotation.xyz.negate(), rotation.w).toVar();
        const at = turn(back, position.sub(origin.xyz));
        const bias = turn(back, normal).mul(origin.w).toVar();
        const beyond = (/** @type {Node} */ point) => {
            const fades = least.xyz
                .sub(point)
                .div(fade.xyz)
                .max(point.sub(most.xyz).div(vec3(least.w, most.w, fade.w)))
                .toVar();
            return fades.x.max(fades.y, fades.z);
        };
        const weight = beyond(at.add(bias)).oneMinus().max(beyond(at).mul(-16)).saturate().toVar();
        If(probe.equal(probes.boxCount - 1), () => void weight.assign(1));
        If(weight.greaterThan(0), () => {
            at.assign(at.clamp(least.xyz, most.xyz));
            const box = { rotation, least: least.xyz, most: most.xyz, at, levelOf: levelOf.bind(null, probe) };
            const light = gatherLobe(box, turn(back, lobe.toEye), turn(back, lobe.normal), alpha);
            const dimming = luminance(baked)
                .mul(4)
                .div(luminance(box.levelOf(int(5), normal)).max(1e-20))
                .min(1);
            sum.addAssign(light.mul(dimming, weight, left));
            left.mulAssign(weight.oneMinus());
        });
        If(left.equal(0), () => void Break());
    });
    return sum;
}
