#include "gpu_scene/upload_queue.h"

#define BUFFER_COST_BYTES ((size_t)16 << 10) // Making one takes about as long as sending this many.

// An update may send the same array meanwhile, so it is looked for at each step.
static bool send_next(Context *cx, UploadQueue *queue, GpuScene *scene, size_t *budget) {
    Upload upload = queue->uploads.at[queue->next];
    AssetCache *cache = &scene->store->asset_cache;
    Buffer *partial = &queue->partial;
    if (asset_cache_find(cache, upload.asset, pointer_key(upload.data))) {
        buffer_free(partial);
    } else if (!partial->device && upload.size <= *budget) {
        *budget -= smaller_size(upload.size + BUFFER_COST_BYTES, *budget);
        if (!scene_borrow(cx, scene, upload.asset, upload.data, upload.size, &(void *){0})) return false;
    } else {
        if ((!partial->device && !buffer_create(cx, scene->device, upload.size, partial)) ||
            !buffer_write_some(cx, partial, 0, (Span){upload.data, upload.size}, &queue->sent_bytes, budget))
            return false;
        if (queue->sent_bytes < upload.size) return true;
        Buffer whole = *partial;
        *partial = (Buffer){0};
        if (!asset_cache_add(cx, cache, upload.asset, pointer_key(upload.data), whole)) return false;
    }
    queue->sent_bytes = 0;
    queue->next++;
    return true;
}

bool upload_queue_step(Context *cx, UploadQueue *queue, GpuScene *scene, size_t *budget) {
    while (*budget && !upload_queue_is_done(queue))
        if (!send_next(cx, queue, scene, budget)) return false;
    return true;
}

void upload_queue_free(UploadQueue *queue) {
    array_free(&queue->uploads);
    buffer_free(&queue->partial);
    *queue = (UploadQueue){0};
}
