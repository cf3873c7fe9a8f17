// Transfers of many batches. One thread copies far more slowly than the bus does, so all threads fill or empty half of
// the stream's staging memory while the GPU works on the other half.
#pragma once

#include "device/vulkan/stream.h"

static inline bool is_large_transfer(const Stream *stream, size_t size) {
    return size >= STREAM_BATCHES / 2 * STAGING_BYTES && !stream->device->pacer.admit;
}

// As stream_write() and stream_read().
VkResult stream_write_large(Context *cx, Stream *stream, VkBuffer buffer, VkDeviceSize offset, const void *data,
                            size_t size);
VkResult stream_read_large(Context *cx, Stream *stream, VkBuffer buffer, VkDeviceSize offset, void *data, size_t size);
