#include "accel/blas_index.h"

// Instances are merged too when their mesh is as cheap to copy as to refer to, or their copies are few in all.
enum { TINY_TRIANGLES = 16, FEW_COPIED_TRIANGLES = 4096 };

bool blas_number(Context *cx, BlasIndex *index, const AccelInstance *instance, uint32_t *number) {
    uint64_t key = hash_u64(pointer_key(instance->positions)) ^ pointer_key(instance->indices);
    while (index->blases.count && (*number = map_get(&index->number_by_hash, key)) != MAP_ABSENT) {
        if (has_shape(instance, &index->blases.at[*number])) return true;
        key++;
    }
    *number = (uint32_t)index->blases.count;
    return map_put(cx, &index->number_by_hash, key, *number) &&
           array_push(cx, &index->blases, (Shape){instance->positions, instance->indices, instance->triangle_count});
}

void blas_index_free(BlasIndex *index) {
    array_free(&index->blases);
    map_free(&index->number_by_hash);
}

static bool worth_merging(const AccelInstance *instance, uint32_t uses) {
    uint64_t copied = (uint64_t)instance->triangle_count * (uses - 1);
    return !instance->movable && (instance->triangle_count <= TINY_TRIANGLES || copied <= FEW_COPIED_TRIANGLES);
}

bool can_be_hit(const AccelInstance *instance) {
    Affine inverse;
    return instance->triangle_count && (instance->mask & 0xffu) && affine_invert(&instance->world_from_local, &inverse);
}

bool *choose_merged(Context *cx, const AccelInstance *instances, uint32_t instance_count) {
    SCOPED(blas_index_free) BlasIndex index = {0};
    OWNED uint32_t *blases = NEW(cx, uint32_t, instance_count);
    OWNED uint32_t *uses = blases ? NEW(cx, uint32_t, instance_count) : NULL;
    OWNED bool *merged = uses ? NEW(cx, bool, instance_count) : NULL;
    if (!merged) return NULL;
    for (uint32_t i = 0; i < instance_count; i++) {
        if (!blas_number(cx, &index, &instances[i], &blases[i])) return NULL;
        uses[blases[i]]++;
    }
    for (uint32_t i = 0; i < instance_count; i++) merged[i] = worth_merging(&instances[i], uses[blases[i]]);
    return TAKE(merged);
}
