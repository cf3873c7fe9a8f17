// Part of the example: an evening, made of one bake's light groups.
import { Color, MathUtils } from "three";

const [SUNSET, DUSK, MOONLIGHT] = [new Color(1, 0.45, 0.15), new Color(1, 0.6, 0.5), new Color(0.25, 0.4, 1)];

/** Returns a function that sets an hour from 12 to 24. The sun reddens and sets, and the sky turns dark blue. All other
 * groups are lamps, which come on at dusk, one after another.
 * @param {import("./luxel.js").Bake} bake @param {() => number} meter Gives the exposure that the view needs. */
export function dayToNight(bake, meter) {
    const isLamp = (/** @type {string} */ name) => name !== "sun" && name !== "sky";
    /** @param {(name: string, index: number) => number | Color} weightOf */
    const setWeights = (weightOf) =>
        bake.setGroupWeights(Object.fromEntries(bake.groups.map((name, i) => [name, weightOf(name, i)])));

    // A real sky is thousands of times as bright as lamps, so the night's is measured against them.
    const [bySky, byLamps] = [(/** @type {string} */ name) => name === "sky", isLamp].map((isOn) => {
        setWeights((name) => Number(isOn(name)));
        return meter();
    });
    const nightSky = 0.05 * Math.min(bySky / byLamps, 1);

    return (/** @type {number} */ hour) => {
        const after = (/** @type {number} */ from, /** @type {number} */ to) => MathUtils.smoothstep(hour, from, to);
        const sun = new Color().lerp(SUNSET, after(15, 19)).multiplyScalar(1 - after(17, 19.5));
        const sky = new Color().lerp(DUSK, after(16, 19)).lerp(MOONLIGHT, after(19, 21));
        sky.multiplyScalar(nightSky ** after(17, 22));
        setWeights((name, i) => {
            const on = 18.5 + i / bake.groups.length;
            return isLamp(name) ? after(on, on + 0.1) : name === "sun" ? sun : sky;
        });
    };
}
