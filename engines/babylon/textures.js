// The core's arrays as Babylon.js's textures, each made when it is first asked for.
import { Constants } from "@babylonjs/core/Engines/constants.js";
import "@babylonjs/core/Engines/Extensions/engine.rawTexture.js";
import { RawTexture } from "@babylonjs/core/Materials/Textures/rawTexture.js";
import { RawTexture2DArray } from "@babylonjs/core/Materials/Textures/rawTexture2DArray.js";

/** @typedef {import("../core/images.js").Image & {depth?: number}} Texels */

const TYPES = [Constants.TEXTURETYPE_UNSIGNED_BYTE, Constants.TEXTURETYPE_HALF_FLOAT, Constants.TEXTURETYPE_FLOAT];

export class Textures {
    /** @type {Map<Texels, RawTexture | RawTexture2DArray>} */
    #made = new Map();
    #scene;

    /** @param {import("@babylonjs/core/scene.js").Scene} scene */
    constructor(scene) {
        this.#scene = scene;
    }

    /** @param {Texels} image */
    of(image) {
        const known = this.#made.get(image);
        if (known) return known;
        const { width, height, depth, texels } = image;
        const filter =
            texels instanceof Float32Array
                ? Constants.TEXTURE_NEAREST_SAMPLINGMODE
                : Constants.TEXTURE_BILINEAR_SAMPLINGMODE;
        const rest = /** @type {const} */ ([
            Constants.TEXTUREFORMAT_RGBA,
            this.#scene,
            false,
            false,
            filter,
            TYPES[Math.log2(texels.BYTES_PER_ELEMENT)],
        ]);
        const texture = depth
            ? new RawTexture2DArray(texels, width, height, depth, ...rest)
            : new RawTexture(texels, width, height, ...rest);
        texture.wrapU = texture.wrapV = Constants.TEXTURE_CLAMP_ADDRESSMODE;
        texture.anisotropicFilteringLevel = 1; // It would mix charts.
        texture.gammaSpace = false;
        this.#made.set(image, texture);
        return texture;
    }

    dispose() {
        for (const texture of this.#made.values()) texture.dispose();
    }
}
