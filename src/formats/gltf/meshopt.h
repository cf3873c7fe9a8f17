// The codecs and filters of EXT_meshopt_compression and KHR_meshopt_compression.
#pragma once

#include "base/file.h"

typedef enum MeshoptMode { MESHOPT_ATTRIBUTES, MESHOPT_TRIANGLES, MESHOPT_INDICES } MeshoptMode;
#define MESHOPT_MODES "ATTRIBUTES, TRIANGLES, INDICES"

typedef enum MeshoptFilter {
    MESHOPT_NONE,
    MESHOPT_OCTAHEDRAL,
    MESHOPT_QUATERNION,
    MESHOPT_EXPONENTIAL,
    MESHOPT_COLOR
} MeshoptFilter;
#define MESHOPT_FILTERS "NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL, COLOR"

typedef struct MeshoptStream {
    Span bytes;
    uint32_t count, stride;
    MeshoptMode mode;
    MeshoptFilter filter;
} MeshoptStream;

// A new block of `count` times `stride` bytes.
uint8_t *meshopt_stream_decode(Context *cx, const MeshoptStream *stream);
