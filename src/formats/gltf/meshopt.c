#include "formats/gltf/meshopt.h"

#include <meshoptimizer.h>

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
    default: return stride && stride % 4 == 0 && stride <= 256;
    }
}

static bool decode(const MeshoptStream *stream, uint8_t *out) {
    Span in = stream->bytes;
    switch (stream->mode) {
    case MESHOPT_TRIANGLES: return !meshopt_decodeIndexBuffer(out, stream->count, stream->stride, in.at, in.size);
    case MESHOPT_INDICES: return !meshopt_decodeIndexSequence(out, stream->count, stream->stride, in.at, in.size);
    default: return !meshopt_decodeVertexBuffer(out, stream->count, stream->stride, in.at, in.size);
    }
}

uint8_t *meshopt_stream_decode(Context *cx, const MeshoptStream *stream) {
    if (!has_valid_shape(stream) || stream->filter == MESHOPT_COLOR) {
        error_set(cx, LX_ERROR_BAD_FILE, "a count of %u and a stride of %u do not suit its mode and filter",
                  stream->count, stream->stride);
        return NULL;
    }
    OWNED uint8_t *out = mem_alloc(cx, stream->count, stream->stride);
    if (!out) return NULL;
    if (!decode(stream, out)) {
        error_set(cx, LX_ERROR_BAD_FILE, "the compressed data is damaged");
        return NULL;
    }
    if (stream->filter == MESHOPT_OCTAHEDRAL) meshopt_decodeFilterOct(out, stream->count, stream->stride);
    if (stream->filter == MESHOPT_QUATERNION) meshopt_decodeFilterQuat(out, stream->count, stream->stride);
    if (stream->filter == MESHOPT_EXPONENTIAL) meshopt_decodeFilterExp(out, stream->count, stream->stride);
    return TAKE(out);
}
