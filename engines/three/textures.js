// The core's arrays as three's textures, each made when it is first asked for.
import * as THREE from "three";

/** @typedef {import("../core/images.js").Image & {depth?: number}} Texels */

export class Textures {
    /** @type {Map<Texels, THREE.Texture>} */
    #made = new Map();

    /** @param {Texels} image */
    of(image) {
        const known = this.#made.get(image);
        if (known) return known;
        const { width, height, depth, texels } = image;
        const texture = depth
            ? new THREE.DataArrayTexture(texels, width, height, depth)
            : new THREE.DataTexture(texels, width, height);
        texture.type = [THREE.UnsignedByteType, THREE.HalfFloatType, THREE.FloatType][
            Math.log2(texels.BYTES_PER_ELEMENT)
        ];
        texture.minFilter = texture.magFilter =
            texels instanceof Float32Array ? THREE.NearestFilter : THREE.LinearFilter;
        texture.needsUpdate = true;
        this.#made.set(image, texture);
        return texture;
    }

    dispose() {
        for (const texture of this.#made.values()) texture.dispose();
    }
}
