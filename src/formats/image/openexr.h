// The OpenEXR library, for C. No exception leaves it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ExrStatus { EXR_OK, EXR_DAMAGED, EXR_UNSUPPORTED, EXR_OUT_OF_MEMORY } ExrStatus;

typedef struct ExrResult {
    ExrStatus status;
    char message[200];
    uint32_t width, height; // Of the image that was read.
    bool grey;              // It has luminance alone, which is read as red.
} ExrResult;

// Reads the colour of the first part that has any, as RGBA floats in rows `stride` bytes apart. With no `pixels` it
// reads only the size.
ExrResult openexr_read(const uint8_t *file, size_t size, void *pixels, size_t stride);

// Stores bytes at an offset that is within the file so far, or at its end. False if there is no memory.
typedef bool ExrWrite(void *user, size_t offset, const void *data, size_t size);

// Writes packed RGBA floats without loss.
ExrResult openexr_write(const float *pixels, uint32_t width, uint32_t height, ExrWrite *write, void *user);

#ifdef __cplusplus
}
#endif
