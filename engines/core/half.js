// Half floats, as their 16 bits.

export const HALF_ONE = 0x3c00;
const LARGEST = 65504;
const float = new Float32Array(1);
const bits = new Uint32Array(float.buffer);

const VALUES = Float32Array.from({ length: 1 << 16 }, (_, half) => {
    const [exponent, fraction] = [(half >> 10) & 31, half & 1023];
    return (half >> 15 ? -1 : 1) * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
});

/** @param {number} half */
export const fromHalf = (half) => VALUES[half];

/** Of a value that is not negative. One that is too large becomes the largest. @param {number} value */
export function toHalf(value) {
    float[0] = Math.min(value, LARGEST) * 2 ** -112; // This leaves a float with a half's exponent, subnormals too.
    return (bits[0] + 0x1000) >> 13;
}
