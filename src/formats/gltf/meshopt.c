// meshoptimizer decodes all that it can. Debian 12 has release 0.18, which lacks version 1 of the attribute codec and
// the colour filter. KHR_meshopt_compression allows both, so those two are here, written from its appendices.
#include "formats/gltf/meshopt.h"

#include "base/vector.h"
#include "formats/bytes.h"

#include <meshoptimizer.h>

#define ATTRIBUTES_VERSION_1 0xa1
#define GROUP 16
#define MAX_BLOCK 256
#define MAX_STRIDE 256

// meshoptimizer asserts these.
static bool has_valid_shape(const MeshoptStream *stream) {
    uint32_t stride = stream->stride;
    if (stream->mode != MESHOPT_ATTRIBUTES)
        return (stride == 2 || stride == 4) && stream->filter == MESHOPT_NONE &&
               (stream->mode == MESHOPT_INDICES || stream->count % 3 == 0);
    switch (stream->filter) {
    case MESHOPT_OCTAHEDRAL:
    case MESHOPT_COLOR: return stride == 4 || stride == 8;
    case MESHOPT_QUATERNION: return stride == 8;
    default: return stride && stride % 4 == 0 && stride <= MAX_STRIDE;
    }
}

static unsigned two_bits(const uint8_t *packed, size_t index) { return packed[index / 4] >> 2 * (index % 4) & 3; }

// Sixteen deltas of `bits` each. Short of 8, all ones means that a whole byte follows the packed ones.
static bool unpack_group(Span *in, unsigned bits, uint8_t *deltas) {
    const uint8_t *packed = span_take(in, GROUP * bits / 8);
    unsigned ones = (1u << bits) - 1;
    for (unsigned i = 0; packed && bits && i < GROUP; i++) {
        unsigned bit = i * bits % 8;
        deltas[i] = (uint8_t)(packed[i * bits / 8] >> (bits == 1 ? bit : 8 - bits - bit) & ones);
        if (bits == 8 || deltas[i] != ones) continue;
        const uint8_t *whole = span_take(in, 1);
        if (!whole) return false;
        deltas[i] = *whole;
    }
    return packed != NULL;
}

// The deltas of one byte of each of a block's elements. They start as zeros.
static bool unpack_plane(Span *in, unsigned control, size_t count, uint8_t *deltas) {
    enum { NARROW_GROUPS, WIDE_GROUPS, ZEROS, LITERAL };
    static const uint8_t widths[] = {0, 1, 2, 4, 8};
    if (control == ZEROS) return true;
    size_t groups = (count + GROUP - 1) / GROUP;
    const uint8_t *head = span_take(in, control == LITERAL ? count : (groups + 3) / 4);
    if (!head) return false;
    if (control == LITERAL) return memcpy(deltas, head, count);
    for (size_t i = 0; i < groups; i++)
        if (!unpack_group(in, widths[control + two_bits(head, i)], deltas + i * GROUP)) return false;
    return true;
}

static uint32_t unzigzag(uint32_t code) { return code >> 1 ^ -(code & 1); }

// A channel is four bytes, which change as four numbers, as two, or by a rotated exclusive or.
static uint32_t apply_delta(uint8_t channel, uint32_t previous, uint32_t delta) {
    unsigned mode = channel & 15, turn = channel >> 4;
    if (mode == 2) return previous ^ (delta >> turn | delta << (-turn & 31));
    uint32_t value = 0, bits = 8u << mode, mask = (1u << bits) - 1;
    for (uint32_t shift = 0; shift < 32; shift += bits)
        value |= (((previous >> shift) + unzigzag(delta >> shift & mask)) & mask) << shift;
    return value;
}

static bool decode_block(Span *in, const uint8_t *channels, const uint8_t *previous, size_t count, size_t stride,
                         uint8_t *out) {
    const uint8_t *controls = span_take(in, stride / 4);
    for (size_t at = 0; controls && at < stride; at += 4) {
        uint8_t planes[4][MAX_BLOCK] = {0};
        for (size_t k = 0; k < 4; k++)
            if (!unpack_plane(in, two_bits(controls, at + k), count, planes[k])) return false;
        uint32_t value;
        memcpy(&value, previous + at, 4);
        for (size_t i = 0; i < count; i++) {
            uint32_t delta = planes[0][i] | planes[1][i] << 8 | planes[2][i] << 16 | (uint32_t)planes[3][i] << 24;
            value = apply_delta(channels[at / 4], value, delta);
            memcpy(out + i * stride + at, &value, 4);
        }
    }
    return controls != NULL;
}

static bool decode_version_1(const MeshoptStream *stream, uint8_t *out) {
    const uint32_t stride = stream->stride, tail = stride + stride / 4, padded_tail = maxu(tail, 24);
    if (stream->bytes.size < 1 + padded_tail) return false;
    Span in = {stream->bytes.at + 1, stream->bytes.size - 1 - padded_tail};
    const uint8_t *previous = stream->bytes.at + stream->bytes.size - tail, *channels = previous + stride;
    for (size_t i = 0; i < stride / 4; i++)
        if (channels[i] > 1 && (channels[i] & 15) != 2) return false;

    uint32_t block = minu(8192 / stride / GROUP * GROUP, MAX_BLOCK);
    for (uint32_t left = stream->count; left;) {
        uint32_t count = minu(left, block);
        if (!decode_block(&in, channels, previous, count, stride, out)) return false;
        out += count * stride;
        previous = out - stride;
        left -= count;
    }
    return in.size == 0;
}

// From YCoCg and an alpha whose top bit marks how many bits each has, to RGBA that fills its components.
static void filter_colors(uint8_t *data, size_t count, size_t stride) {
    size_t size = stride / 4;
    int sign = size == 1 ? 0x80 : 0x8000, full = 2 * sign - 1;
    for (uint8_t *color = data; color < data + count * stride; color += stride) {
        int in[4];
        for (size_t k = 0; k < 4; k++) in[k] = size == 1 ? color[k] : color[2 * k] | color[2 * k + 1] << 8;
        int luma = in[0], orange = (in[1] ^ sign) - sign, green = (in[2] ^ sign) - sign;
        int most = (int)(UINT32_MAX >> __builtin_clz((unsigned)in[3] | 1)), alpha = in[3] & most >> 1;
        int rgba[4] = {luma + orange - green, luma + green, luma - orange - green, alpha << 1 | (alpha & 1)};
        for (size_t k = 0; k < 4; k++) {
            int value = (int)((float)clampi(rgba[k], 0, most) * ((float)full / (float)most) + 0.5f);
            for (size_t byte = 0; byte < size; byte++) color[k * size + byte] = (uint8_t)(value >> 8 * byte);
        }
    }
}

static bool decode(const MeshoptStream *stream, uint8_t *out) {
    Span in = stream->bytes;
    switch (stream->mode) {
    case MESHOPT_TRIANGLES: return !meshopt_decodeIndexBuffer(out, stream->count, stream->stride, in.at, in.size);
    case MESHOPT_INDICES: return !meshopt_decodeIndexSequence(out, stream->count, stream->stride, in.at, in.size);
    default:
        if (in.size && in.at[0] == ATTRIBUTES_VERSION_1) return decode_version_1(stream, out);
        return !meshopt_decodeVertexBuffer(out, stream->count, stream->stride, in.at, in.size);
    }
}

// No stream can hold more than this: two bits for each byte of a block's first element, or a byte for a triangle.
static bool could_hold(const MeshoptStream *stream) {
    size_t most_ratio = stream->mode == MESHOPT_ATTRIBUTES ? 4 * MAX_BLOCK : 3 * sizeof(uint32_t);
    return (size_t)stream->count * stream->stride <= most_ratio * stream->bytes.size;
}

uint8_t *meshopt_stream_decode(Context *cx, const MeshoptStream *stream) {
    if (!has_valid_shape(stream) || !could_hold(stream)) {
        error_set(cx, LX_ERROR_BAD_FILE, "%u elements of %u bytes do not suit its mode, filter and length",
                  stream->count, stream->stride);
        return NULL;
    }
    OWNED uint8_t *out = mem_alloc_raw(cx, stream->count, stream->stride);
    if (!out) return NULL;
    if (!decode(stream, out)) {
        error_set(cx, LX_ERROR_BAD_FILE, "the compressed data is damaged");
        return NULL;
    }
    if (stream->filter == MESHOPT_OCTAHEDRAL) meshopt_decodeFilterOct(out, stream->count, stream->stride);
    if (stream->filter == MESHOPT_QUATERNION) meshopt_decodeFilterQuat(out, stream->count, stream->stride);
    if (stream->filter == MESHOPT_EXPONENTIAL) meshopt_decodeFilterExp(out, stream->count, stream->stride);
    if (stream->filter == MESHOPT_COLOR) filter_colors(out, stream->count, stream->stride);
    return TAKE(out);
}
