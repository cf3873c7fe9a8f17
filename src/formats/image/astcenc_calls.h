// astcenc, whose interface is C++ and can throw, made safe to call from C.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct astcenc_context AstcEncoder;

// For HDR blocks of 4 x 4 texels. Null for want of memory.
AstcEncoder *astc_encoder_create(uint32_t threads);
void astc_encoder_destroy(AstcEncoder *encoder);

// To be called once for each thread, at once or in turn, with the same image of RGBA half floats. Returns null, or what
// went wrong.
const char *astc_encoder_run(AstcEncoder *encoder, uint32_t thread, void *halves, uint32_t width, uint32_t height,
                             uint8_t *blocks);

#ifdef __cplusplus
}
#endif
