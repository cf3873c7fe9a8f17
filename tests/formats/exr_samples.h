// OpenEXR files of the kinds that other programs write.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EXR_NONE, EXR_RLE, EXR_ZIPS, EXR_ZIP, EXR_PIZ, EXR_PXR24, EXR_B44, EXR_B44A, EXR_DWAA, EXR_DWAB };

typedef struct ExrSample {
    const char *channels; // Their names, between spaces. The nth holds n times the values, as halves.
    int compression;
    bool tiled;
    bool after_depth_part; // The file has two parts, and the first has no colour.
} ExrSample;

// The result is for free(). Its data window does not begin at (0, 0).
void *exr_sample(ExrSample sample, int width, int height, const float *values, size_t *size);

#ifdef __cplusplus
}
#endif
