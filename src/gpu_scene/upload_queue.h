// Assets' arrays on their way to the asset cache, a budget of bytes at a time.
#pragma once

#include "gpu_scene/store.h"

// All zeros is an empty one. Its owner keeps the assets alive.
typedef struct UploadQueue {
    Uploads uploads;
    size_t next, sent_bytes;
    Buffer partial; // For the next upload, if that takes several steps.
} UploadQueue;

static inline bool upload_queue_is_done(const UploadQueue *queue) { return queue->next == queue->uploads.count; }

// Takes the bytes that it sends from `*budget`. If any is left, the queue is done.
bool upload_queue_step(Context *cx, UploadQueue *queue, GpuScene *scene, size_t *budget);
void upload_queue_free(UploadQueue *queue);
