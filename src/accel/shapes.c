#include "accel/shapes.h"

// Instances are merged too when their shape is as cheap to copy as to refer to, or their copies are few in all.
enum { TINY_TRIANGLES = 16, FEW_COPIED_TRIANGLES = 4096 };

static bool has_shape(const TracedPart *part, const Shape *shape) {
    return part->positions == shape->positions && part->indices == shape->indices &&
           part->triangle_count == shape->triangle_count;
}

bool shape_number(Context *cx, ShapeIndex *index, const TracedPart *part, uint32_t *number) {
    uint64_t key = hash_u64(pointer_key(part->positions)) ^ pointer_key(part->indices);
    while (index->shapes.count && (*number = map_get(&index->number_by_hash, key)) != MAP_ABSENT) {
        if (has_shape(part, &index->shapes.at[*number])) return true;
        key++;
    }
    *number = (uint32_t)index->shapes.count;
    return map_put(cx, &index->number_by_hash, key, *number) &&
           array_push(cx, &index->shapes, (Shape){part->positions, part->indices, part->triangle_count});
}

void shape_index_free(ShapeIndex *index) {
    array_free(&index->shapes);
    map_free(&index->number_by_hash);
}

static bool worth_merging(const TracedPart *part, uint32_t uses) {
    uint64_t copied = (uint64_t)part->triangle_count * (uses - 1);
    return !part->movable && (part->triangle_count <= TINY_TRIANGLES || copied <= FEW_COPIED_TRIANGLES);
}

bool can_be_hit(const TracedPart *part) {
    Affine inverse;
    return part->triangle_count && (part->mask & 0xffu) && affine_invert(&part->world_from_local, &inverse);
}

bool *choose_merged(Context *cx, const TracedPart *parts, uint32_t part_count) {
    SCOPED(shape_index_free) ShapeIndex index = {0};
    OWNED uint32_t *shapes = NEW(cx, uint32_t, part_count);
    OWNED uint32_t *uses = shapes ? NEW(cx, uint32_t, part_count) : NULL;
    OWNED bool *merged = uses ? NEW(cx, bool, part_count) : NULL;
    if (!merged) return NULL;
    for (uint32_t i = 0; i < part_count; i++) {
        if (!shape_number(cx, &index, &parts[i], &shapes[i])) return NULL;
        uses[shapes[i]]++;
    }
    for (uint32_t i = 0; i < part_count; i++) merged[i] = worth_merging(&parts[i], uses[shapes[i]]);
    return TAKE(merged);
}
