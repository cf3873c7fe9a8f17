#include "device/vulkan/stream.h"

static bool succeeds(Stream *stream, VkResult result) {
    if (!stream->failure) stream->failure = result;
    return !stream->failure;
}

bool stream_open(Context *cx, Stream *stream, Driver *vk) {
    stream->vk = vk;
    stream->stages = VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    stream->reads = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_SHADER_READ_BIT;
    stream->writes = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT;
    if (vk->has_ray_queries) {
        stream->stages |= VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
        stream->reads |= VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR;
        stream->writes |= VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR;
    }
    if (vk->runs_other_work) stream->stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT; // It may still be reading a frame.
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = vk->queue_family,
    };
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2 * STREAM_BATCHES};
    bool ok = succeeds(stream, vk->table.vkCreateCommandPool(vk->device, &pool, NULL, &stream->pool)) &&
              succeeds(stream, vk->table.vkCreateQueryPool(vk->device, &queries, NULL, &stream->timestamps));
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = stream->pool, .commandBufferCount = 1};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    for (Batch *batch = stream->batches; ok && batch < stream->batches + STREAM_BATCHES; batch++)
        ok = succeeds(stream, vk->table.vkAllocateCommandBuffers(vk->device, &commands, &batch->commands)) &&
             succeeds(stream, vk->table.vkCreateFence(vk->device, &fence, NULL, &batch->done));
    return driver_check(cx, vk, stream->failure, "make command buffers") &&
           block_create(cx, vk, STREAM_BATCHES * STAGING_BYTES, true, &stream->staging);
}

void stream_close(Stream *stream) {
    Driver *vk = stream->vk;
    if (!vk) return;
    vk->table.vkQueueWaitIdle(vk->queue);
    for (int i = 0; i < STREAM_BATCHES; i++) vk->table.vkDestroyFence(vk->device, stream->batches[i].done, NULL);
    vk->table.vkDestroyQueryPool(vk->device, stream->timestamps, NULL);
    vk->table.vkDestroyCommandPool(vk->device, stream->pool, NULL);
    block_destroy(vk, &stream->staging);
}

static void add_barrier(Stream *stream, VkPipelineStageFlags next_stages, VkAccessFlags next_access) {
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = stream->writes, .dstAccessMask = next_access};
    stream->vk->table.vkCmdPipelineBarrier(stream->batches[stream->current].commands, stream->stages, next_stages, 0, 1,
                                           &barrier, 0, NULL, 0, NULL);
}

// A batch's time runs from when the one before it ended, if it had to wait for that.
static bool read_time(Stream *stream, uint32_t index) {
    Driver *vk = stream->vk;
    uint64_t stamps[2];
    if (!succeeds(stream,
                  vk->table.vkGetQueryPoolResults(vk->device, stream->timestamps, 2 * index, 2, sizeof stamps, stamps,
                                                  sizeof *stamps, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT)))
        return false;
    uint64_t mask = UINT64_MAX >> (64 - vk->timestamp_bits); // The clock wraps round.
    double ticks = fmin((double)((stamps[1] - stamps[0]) & mask), (double)((stamps[1] - stream->latest_end) & mask));
    stream->latest_end = stamps[1];
    const Batch *batch = &stream->batches[index];
    if (!batch->untimed)
        dispatch_timed(stream->device, &batch->load, 1e-9 * vk->properties.limits.timestampPeriod * fmax(ticks, 1));
    return true;
}

VkResult stream_catch_up(Stream *stream, uint32_t unfinished) {
    Driver *vk = stream->vk;
    while (!stream->failure && stream->finished + unfinished < stream->submissions) {
        uint32_t index = stream->finished++ % STREAM_BATCHES;
        if (succeeds(stream,
                     vk->table.vkWaitForFences(vk->device, 1, &stream->batches[index].done, VK_TRUE, UINT64_MAX)))
            read_time(stream, index);
    }
    return stream->failure;
}

static bool begin_batch(Stream *stream, Batch *batch) {
    Driver *vk = stream->vk;
    if (stream_catch_up(stream, STREAM_BATCHES - 1) ||
        !succeeds(stream, vk->table.vkResetFences(vk->device, 1, &batch->done)))
        return false;
    *batch = (Batch){.commands = batch->commands, .done = batch->done};
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    stream->recording = succeeds(stream, vk->table.vkBeginCommandBuffer(batch->commands, &info));
    if (!stream->recording) return false;
    vk->table.vkResetQueryPool(vk->device, stream->timestamps, 2 * stream->current, 2);
    vk->table.vkCmdWriteTimestamp(batch->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, stream->timestamps,
                                  2 * stream->current);
    return true;
}

static VkCommandBuffer next_command(Stream *stream, bool fresh) {
    Batch *batch = &stream->batches[stream->current];
    if (stream->failure || (!stream->recording && !begin_batch(stream, batch))) return NULL;
    if (!fresh || !stream->only_fresh) add_barrier(stream, stream->stages, stream->reads | stream->writes);
    stream->only_fresh = fresh;
    return batch->commands;
}

VkCommandBuffer stream_next(Stream *stream) { return next_command(stream, false); }

VkCommandBuffer stream_begin_dispatch(Stream *stream, const Dispatch *dispatch) {
    Batch *batch = &stream->batches[stream->current];
    bool overlaps = dispatch->continues && !stream->recording;
    if (overlaps ? stream->failure || !begin_batch(stream, batch) : !stream_next(stream)) return NULL;
    stream->only_fresh = false;
    batch->load = dispatch->load;
    batch->is_continued = dispatch->is_continued;
    return batch->commands;
}

VkResult stream_submit(Stream *stream) {
    if (stream->failure || !stream->recording) return stream->failure;
    Driver *vk = stream->vk;
    Batch *batch = &stream->batches[stream->current];
    if (!batch->is_continued) add_barrier(stream, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    vk->table.vkCmdWriteTimestamp(batch->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stream->timestamps,
                                  2 * stream->current + 1);
    VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &batch->commands};
    if (succeeds(stream, vk->table.vkEndCommandBuffer(batch->commands)))
        succeeds(stream, vk->table.vkQueueSubmit(vk->queue, 1, &info, batch->done));
    stream->current = ++stream->submissions % STREAM_BATCHES;
    stream->recording = false;
    stream->staged = 0;
    return stream->failure;
}

VkResult stream_submit_untimed(Stream *stream) {
    stream->batches[stream->current].untimed = true;
    return stream_submit(stream);
}

VkResult stream_wait(Stream *stream) {
    stream_submit(stream);
    succeeds(stream, stream->vk->table.vkQueueWaitIdle(stream->vk->queue));
    return stream_catch_up(stream, 0);
}

bool stream_has_done(Stream *stream, uint64_t submissions) {
    if (submissions <= stream->finished || stream->failure) return true;
    VkResult result = stream->vk->table.vkGetFenceStatus(stream->vk->device,
                                                         stream->batches[(submissions - 1) % STREAM_BATCHES].done);
    return result != VK_NOT_READY && succeeds(stream, result);
}

// Claims staging memory for as much of `size` as one batch takes, and sets `size` to that. Returns its offset.
static VkDeviceSize stage(Stream *stream, size_t *size) {
    if (*size > STAGING_BYTES) *size = STAGING_BYTES;
    if (stream->staged + *size > STAGING_BYTES) stream_submit(stream);
    Pacer pacer = stream->device->pacer;
    if (pacer.admit) pacer.admit(pacer.user, *size);
    VkDeviceSize offset = stream->current * STAGING_BYTES + stream->staged;
    stream->staged += (*size + 15) / 16 * 16;
    return offset;
}

VkResult stream_write(Stream *stream, VkBuffer buffer, VkDeviceSize offset, const void *data, size_t size, bool fresh) {
    if (!data) {
        VkCommandBuffer commands = next_command(stream, fresh);
        if (commands) stream->vk->table.vkCmdFillBuffer(commands, buffer, offset, size, 0);
        return stream->failure;
    }
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        VkDeviceSize staged_at = stage(stream, &piece);
        VkCommandBuffer commands = next_command(stream, fresh);
        if (!commands) break;
        memcpy(stream->staging.mapped + staged_at, (const uint8_t *)data + done, piece);
        VkBufferCopy copy = {staged_at, offset + done, piece};
        stream->vk->table.vkCmdCopyBuffer(commands, stream->staging.buffer, buffer, 1, &copy);
    }
    return stream->failure;
}

VkResult stream_read(Stream *stream, VkBuffer buffer, VkDeviceSize offset, void *data, size_t size) {
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        VkDeviceSize staged_at = stage(stream, &piece);
        VkCommandBuffer commands = stream_next(stream);
        if (!commands) break;
        VkBufferCopy copy = {offset + done, staged_at, piece};
        stream->vk->table.vkCmdCopyBuffer(commands, buffer, stream->staging.buffer, 1, &copy);
        if (stream_submit(stream) || stream_catch_up(stream, 0)) break; // A fence answers sooner than an idle queue.
        memcpy((uint8_t *)data + done, stream->staging.mapped + staged_at, piece);
    }
    return stream->failure;
}
