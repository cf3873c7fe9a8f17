// Decoders of compressed blocks that share no code with Luxel: the Vulkan driver's for BC6H, and astcenc's command.
#pragma once

#include "support/test.h"

#include "asset/image.h"
#include "formats/ktx2.h"

// A new image of floats. astcenc's files go into the folder `scratch`.
Image *decode_blocks(Context *cx, Ktx2Format format, Span blocks, uint32_t width, uint32_t height, const char *scratch);
