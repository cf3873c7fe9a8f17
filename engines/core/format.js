// The parts of a baked file that a page needs. Luxel's docs/file-format.md describes them.

/**
 * @typedef {{bufferView: number}} Stored
 * @typedef {Stored & {scale?: number, direction?: Stored}} StoredLight
 * @typedef {StoredLight & {groups?: (StoredLight | null)[], shadowmasks?: Stored[]}} StoredPage
 * @typedef {{points: Stored, lobes?: Stored, scale?: number}} StoredProbeLight
 *
 * @typedef {object} ReflectionProbe
 * @property {number[]} position
 * @property {number[]} rotation
 * @property {number[]} min
 * @property {number[]} max
 * @property {number[]} fadeMin
 * @property {number[]} fadeMax
 * @property {number} normalBias
 *
 * @typedef {object} StoredVolume
 * @property {number[]} origin
 * @property {number} size
 * @property {Stored} cells
 * @property {Stored} [walls]
 * @property {Stored[]} [shadowmasks]
 * @property {(StoredProbeLight | null)[]} [groups]
 * @property {StoredPage & {size: number, probes: ReflectionProbe[]}} [reflections]
 *
 * @typedef {object} Environment
 * @property {number[]} [skyNits]
 * @property {Stored} [skyImage]
 * @property {number} [skyIntensity]
 * @property {number} [skyRotationDegrees]
 * @property {number[]} [towardSun]
 * @property {number[]} [sunColor]
 * @property {number} [sunLux]
 * @property {string} [sunMode]
 *
 * @typedef {object} RootExtension
 * @property {number} version
 * @property {StoredPage[]} [pages]
 * @property {StoredVolume & StoredProbeLight} [probes]
 * @property {Environment} [environment]
 * @property {number[]} [matrix]
 * @property {number[]} [bakedLights]
 * @property {number} [lightScale]
 * @property {number} [sunShadowmaskChannel]
 * @property {{name: string}[]} [lightGroups]
 *
 * @typedef {{page: number, scale?: number[], offset?: number[]}} Side
 *
 * @typedef {object} NodeExtension
 * @property {({texCoord?: number, front?: Side, back?: Side} | null)[]} [primitives]
 * @property {boolean} [castShadows]
 * @property {boolean} [receiveShadows]
 * @property {boolean} [lightShadows]
 * @property {number} [shadowmaskChannel]
 * @property {number} [lightGroup]
 * @property {number} [emissionGroup]
 *
 * @typedef {object} Source A glTF file that an engine has opened.
 * @property {string} name For messages.
 * @property {any} json
 * @property {(bufferView: number) => Promise<Uint8Array>} view A buffer view's bytes, with meshopt undone.
 * @property {(frame: Uint8Array, size: number) => Uint8Array} inflate Decodes Zstandard.
 */

export const NAME = "LUXEL_lightmap";

/** The root's extension, of a file that can be lit. @param {Source} source @returns {RootExtension} */
export function rootExtension({ name, json }) {
    const extension = json.extensions?.[NAME];
    if (!extension && json.asset?.extras?.luxel_light === NAME)
        throw new Error(
            `${name}: its baked light was lost, when ${json.asset.generator ?? "another program"} dropped ${NAME}; ` +
                "run such a tool before the bake, or bake this file again",
        );
    if (!extension?.pages?.length && !extension?.probes)
        throw new Error(`${name}: has no baked light; load what luxel bake wrote, or its web form`);
    if (extension.version !== 1) throw new Error(`${name}: has ${NAME} version ${extension.version}, and this reads 1`);
    return extension;
}

/** A view's bytes in a buffer of their own, which any typed array may span. @param {Source} source
 * @param {Stored} stored */
export const bufferOf = async (source, stored) => (await source.view(stored.bufferView)).slice().buffer;
