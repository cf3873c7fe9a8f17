// The commands of a device, as one stream in which each sees the results of all before it.
//
// They are recorded into a ring of batches, each with its own staging memory, so the host runs a little way ahead.
// A batch is one submission, and is timed on the GPU.
#pragma once

#include "device/backend.h"
#include "device/vulkan/driver.h"

#define STREAM_BATCHES 8
#define STAGING_BYTES ((size_t)2 << 20) // For each batch.

typedef struct Batch {
    VkCommandBuffer commands;
    VkFence done;
    bool untimed;
    bool is_continued; // The next batch may overlap it.
    DispatchLoad load;
} Batch;

typedef struct Stream {
    Driver *vk;
    Device *device;
    VkPipelineStageFlags stages; // All that its commands use, and so all that a barrier orders.
    VkAccessFlags reads, writes;
    VkCommandPool pool;
    VkQueryPool timestamps; // The start and the end of each batch.
    uint64_t latest_end;
    MemoryBlock staging;
    Batch batches[STREAM_BATCHES];
    uint32_t current;
    uint64_t submissions, finished;
    bool recording;
    VkDeviceSize staged; // Bytes, in the current batch.
    bool only_fresh;     // Since the last barrier there have been only writes to fresh ranges, and none was freed.
    VkResult failure;    // The first. Work has been dropped, so all that follows fails too.
} Stream;

// `stream` starts as zeros but for its device, and is closed whatever the result.
bool stream_open(Context *cx, Stream *stream, Driver *vk);
void stream_close(Stream *stream);

// Somewhere to record the next command, or null after a failure.
VkCommandBuffer stream_next(Stream *stream);
VkCommandBuffer stream_begin_dispatch(Stream *stream, const Dispatch *dispatch); // The last of its batch.

// Null `data` writes zeros, to a multiple of four bytes. Writes to `fresh` ranges, which have just been allocated,
// need no barriers between them.
VkResult stream_write(Stream *stream, VkBuffer buffer, VkDeviceSize offset, const void *data, size_t size, bool fresh);
VkResult stream_read(Stream *stream, VkBuffer buffer, VkDeviceSize offset, void *data, size_t size); // Waits.

// A range that is freed may be allocated again at once, and its first write must then wait for earlier ones.
static inline void stream_note_free(Stream *stream) { stream->only_fresh = false; }

VkResult stream_submit(Stream *stream);
VkResult stream_submit_untimed(Stream *stream);
VkResult stream_wait(Stream *stream);
VkResult stream_catch_up(Stream *stream, uint32_t unfinished); // Waits for all but the last so many submissions.
bool stream_has_done(Stream *stream, uint64_t submissions);    // That many of its batches. Does not wait.
