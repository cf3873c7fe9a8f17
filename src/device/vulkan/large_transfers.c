#include "device/vulkan/large_transfers.h"

#include "base/pool.h"

#define BATCHES_A_PART (STREAM_BATCHES / 2)
#define PART_BYTES (BATCHES_A_PART * STAGING_BYTES)
#define BYTES_A_JOB (STAGING_BYTES / 4)

// Some of a transfer, in the staging memory of consecutive batches.
typedef struct Part {
    Stream *stream;
    bool is_write;
    uint8_t *data;
    VkDeviceSize offset; // In the buffer.
    size_t size;
    uint32_t first_batch;
} Part;

// The part of `whole` that starts at `done`, in the batches that come next. Past the end it is empty.
static Part next_part(const Part *whole, size_t done) {
    done = smaller_size(done, whole->size);
    return (Part){whole->stream,
                  whole->is_write,
                  whole->data + done,
                  whole->offset + done,
                  smaller_size(whole->size - done, PART_BYTES),
                  whole->stream->current};
}

static uint32_t count_of(size_t size, size_t each) { return (uint32_t)((size + each - 1) / each); }

static VkDeviceSize staged_at(const Part *part, size_t at) {
    return (part->first_batch * STAGING_BYTES + at) % (STREAM_BATCHES * STAGING_BYTES);
}

static bool copy_job(Context *cx, void *user, size_t index) {
    (void)cx;
    const Part *part = user;
    size_t at = index * BYTES_A_JOB, size = smaller_size(part->size - at, BYTES_A_JOB);
    uint8_t *staged = part->stream->staging.mapped + staged_at(part, at);
    memcpy(part->is_write ? staged : part->data + at, part->is_write ? part->data + at : staged, size);
    return true;
}

static void copy_on_host(Context *cx, Part *part) {
    parallel_for(cx, count_of(part->size, BYTES_A_JOB), copy_job, part);
}

static void copy_on_device(const Part *part, VkBuffer buffer) {
    Stream *stream = part->stream;
    VkCommandBuffer commands;
    for (size_t at = 0; at < part->size && (commands = stream_next(stream)); at += STAGING_BYTES) {
        VkBufferCopy copy = {staged_at(part, at), part->offset + at, smaller_size(part->size - at, STAGING_BYTES)};
        VkBuffer from = stream->staging.buffer, to = buffer;
        if (!part->is_write) {
            SWAP(from, to);
            SWAP(copy.srcOffset, copy.dstOffset);
        }
        stream->vk->table.vkCmdCopyBuffer(commands, from, to, 1, &copy);
        stream_submit(stream);
    }
}

VkResult stream_write_large(Context *cx, Stream *stream, VkBuffer buffer, VkDeviceSize offset, const void *data,
                            size_t size) {
    const Part whole = {stream, true, (uint8_t *)data, offset, size, 0};
    stream_submit(stream);
    for (size_t done = 0; done < size && !stream_catch_up(stream, BATCHES_A_PART); done += PART_BYTES) {
        Part part = next_part(&whole, done);
        copy_on_host(cx, &part);
        copy_on_device(&part, buffer);
    }
    return stream->failure;
}

VkResult stream_read_large(Context *cx, Stream *stream, VkBuffer buffer, VkDeviceSize offset, void *data, size_t size) {
    const Part whole = {stream, false, data, offset, size, 0};
    stream_submit(stream);
    Part arriving = next_part(&whole, 0);
    copy_on_device(&arriving, buffer);
    for (size_t done = PART_BYTES; arriving.size; done += PART_BYTES) {
        Part next = next_part(&whole, done);
        copy_on_device(&next, buffer);
        if (stream_catch_up(stream, count_of(next.size, STAGING_BYTES))) break;
        copy_on_host(cx, &arriving);
        arriving = next;
    }
    return stream->failure;
}
