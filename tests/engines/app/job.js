// What each page of this folder is asked to do. They import the package by its name, as users do.

/**
 * @typedef {object} Job
 * @property {string} url
 * @property {number} width
 * @property {number} height
 * @property {boolean} antialias
 * @property {boolean} [moved] The scene is moved and turned.
 * @property {boolean} [cloned] Each material is replaced by its clone, and the ball's by one of the page's own.
 * @property {boolean} [environment] The scene has the sky as its environment map.
 * @property {boolean} [bakedShadows] The baked lights have shadow maps, for the ball.
 * @property {boolean} [rightHanded] For Babylon.js.
 * @property {boolean} [forceWebGL] For WebGPURenderer.
 * @property {boolean} [wrongLoader] It is given a bake that was loaded for WebGLRenderer.
 *
 * @typedef {object} Frame
 * @property {number} seconds
 * @property {number} [exposure]
 * @property {Record<string, number | number[]>} [weights]
 * @property {boolean} [layers] From now on, the ball has a thin clearcoat, a faint sheen and anisotropy.
 * @property {boolean} [shadowMaps] True by default.
 *
 * @typedef {object} Viewer
 * @property {string} backEnd
 * @property {(frame: Frame) => Promise<string>} draw Gives the canvas as the URL of a PNG, with no tone map.
 * @property {() => Promise<number>} meter
 * @property {() => void} dispose
 */

export {};
