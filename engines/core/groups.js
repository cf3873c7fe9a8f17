// Light groups. Baked light is a sum of terms, each the light of one group times that group's weight.

export const MAX_GROUPS = 16;

/**
 * @typedef {number | ArrayLike<number>} Weight A factor, or one each for red, green and blue.
 * @typedef {Float32Array} Rgb
 */

export class LightGroups {
    /** @type {Rgb[]} */
    #weights;

    /** @param {string[]} names */
    constructor(names) {
        this.names = names;
        this.#weights = names.map(() => Float32Array.of(1, 1, 1));
    }

    /** A group's weight, which set() changes in place. What is in no group keeps a weight of 1.
     * @param {number | string | undefined} group An index or a name. @returns {Rgb} */
    weightOf(group = -1) {
        return this.#weights[typeof group === "string" ? this.names.indexOf(group) : group] ?? Float32Array.of(1, 1, 1);
    }

    /** Changes all of the weights that are given, or none. @param {Record<string, Weight>} weights */
    set(weights) {
        const checked = Object.entries(weights).map(([name, weight]) => {
            const known = this.names.join(", ") || "none, so bake it with --light-groups";
            if (!this.names.includes(name))
                throw new Error(`Luxel: no light group is named "${name}"; the bake has ${known}`);
            const rgb = typeof weight === "number" ? [weight, weight, weight] : Array.from(weight);
            if (rgb.length !== 3 || !rgb.every((part) => part >= 0 && part < Infinity))
                throw new Error(`Luxel: the weight of "${name}" must be one number or three, and not negative`);
            return { name, rgb };
        });
        for (const { name, rgb } of checked) this.weightOf(name).set(rgb);
    }

    /** The groups of a page or a volume that are not black. One that has none is its own only term.
     * @template {{scale?: number}} Part @param {Part & {groups?: (Part | null)[]}} whole
     * @returns {{part: Part, scale: number, weight: Rgb}[]} */
    termsOf(whole) {
        /** @type {(part: Part, group?: number) => {part: Part, scale: number, weight: Rgb}} */
        const term = (part, group) => ({ part, scale: part.scale ?? 1, weight: this.weightOf(group) });
        const terms = (whole.groups ?? []).flatMap((part, group) => (part ? [term(part, group)] : []));
        return terms.length ? terms : [term(whole)];
    }
}
