#include "accel/deformed_index.h"

#include "shaders/layout/dialect.h"

// `instance` is null for one that has gone.
static void take_back(DeformedIndex *index, uint32_t number, const AccelInstance *instance) {
    uint32_t held = map_get(&index->copy_by_instance, number);
    if (held == MAP_ABSENT) return;
    TreeCopy *copy = &index->copies.at[held];
    if (instance && instance->deformed.stamp && has_shape(instance, &index->meshes.blases.at[copy->mesh])) return;
    map_remove(&index->copy_by_instance, number);
    copy->next_vacant = index->first_vacant.at[copy->mesh];
    index->first_vacant.at[copy->mesh] = held;
}

void deformed_index_begin(DeformedIndex *index, const InstanceChanges *changes) {
    if (!index->copy_by_instance.count) return;
    for (uint32_t i = 0; i < changes->gone_count; i++) take_back(index, changes->gone[i], NULL);
    for (uint32_t i = 0; i < changes->dynamic_count; i++)
        take_back(index, changes->dynamic[i], &changes->instances[changes->dynamic[i]]);
}

bool deformed_index_take(Context *cx, DeformedIndex *index, const AccelInstance *instance, uint32_t number,
                         uint32_t *copy) {
    *copy = map_get(&index->copy_by_instance, number);
    if (*copy != MAP_ABSENT) return true;
    uint32_t mesh;
    if (!blas_number(cx, &index->meshes, instance, &mesh) ||
        (mesh == index->first_vacant.count && !array_push(cx, &index->first_vacant, NONE)))
        return false;
    uint32_t *vacant = &index->first_vacant.at[mesh];
    if (*vacant == NONE) {
        if (!array_push(cx, &index->copies, (TreeCopy){mesh, NONE, 0})) return false;
        *vacant = (uint32_t)index->copies.count - 1;
    }
    *copy = *vacant;
    *vacant = index->copies.at[*copy].next_vacant;
    return map_put(cx, &index->copy_by_instance, number, *copy);
}

void deformed_index_free(DeformedIndex *index) {
    blas_index_free(&index->meshes);
    array_free(&index->first_vacant);
    array_free(&index->copies);
    map_free(&index->copy_by_instance);
}
