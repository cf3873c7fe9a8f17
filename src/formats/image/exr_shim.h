// The calls of tinyexr that can throw, made safe to call from C.
#pragma once

#include <stdbool.h>
#include <tinyexr.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ExrResult { EXR_DONE, EXR_FAILED, EXR_OUT_OF_MEMORY } ExrResult;

ExrResult exr_shim_load(EXRImage *image, const EXRHeader *header, const unsigned char *file, size_t size);

// `*file` is for free().
ExrResult exr_shim_save(const EXRImage *image, const EXRHeader *header, unsigned char **file, size_t *size);

#ifdef __cplusplus
}
#endif
