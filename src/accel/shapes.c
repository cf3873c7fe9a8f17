#include "accel/shapes.h"

#include "base/map.h"

// Instances are merged too when their shape is as cheap to copy as to refer to, or their copies are few in all.
enum { TINY_TRIANGLES = 16, FEW_COPIED_TRIANGLES = 4096 };

static bool same_shape(const TracedPart *a, const TracedPart *b) {
    return a->positions == b->positions && a->indices == b->indices && a->triangle_count == b->triangle_count;
}

// Finds the first part of the same shape as part `index`, which may be that part itself.
static bool find_first_use(Context *cx, Map *seen, const TracedPart *parts, uint32_t index, uint32_t *first) {
    const TracedPart *part = &parts[index];
    uint64_t key = hash_u64(pointer_key(part->positions)) ^ pointer_key(part->indices);
    for (; (*first = map_get(seen, key)) != MAP_ABSENT; key++)
        if (same_shape(part, &parts[*first])) return true;
    *first = index;
    return map_put(cx, seen, key, index);
}

static bool worth_merging(const TracedPart *part, uint32_t uses) {
    uint64_t copied = (uint64_t)part->triangle_count * (uses - 1);
    return !part->movable && (part->triangle_count <= TINY_TRIANGLES || copied <= FEW_COPIED_TRIANGLES);
}

static bool can_be_hit(const TracedPart *part) {
    Affine inverse;
    return part->triangle_count && (part->mask & 0xffu) && affine_invert(&part->world_from_local, &inverse);
}

bool shapes_find(Context *cx, const TracedPart *parts, uint32_t part_count, Shapes *shapes) {
    OWNED Map seen = {0};
    OWNED struct {
        uint32_t first;
        uint32_t count, shape; // Kept by the first use.
    } *uses = mem_alloc(cx, part_count, sizeof *uses);
    if (!uses || !(shapes->of_part = NEW(cx, uint32_t, part_count))) return false;

    for (uint32_t i = 0; i < part_count; i++) {
        if (!find_first_use(cx, &seen, parts, i, &uses[i].first)) return false;
        uses[uses[i].first].count++;
        uses[i].shape = PART_ABSENT;
    }
    for (uint32_t i = 0; i < part_count; i++) {
        __auto_type first = &uses[uses[i].first];
        if (!can_be_hit(&parts[i])) {
            shapes->of_part[i] = PART_ABSENT;
        } else if (worth_merging(&parts[i], first->count)) {
            shapes->of_part[i] = PART_MERGED;
        } else {
            if (first->shape == PART_ABSENT) {
                first->shape = (uint32_t)shapes->first_part.count;
                if (!array_push(cx, &shapes->first_part, i)) return false;
            }
            shapes->of_part[i] = first->shape;
        }
    }
    return true;
}

void shapes_free(Shapes *shapes) {
    mem_free(TAKE(shapes->of_part));
    array_free(&shapes->first_part);
}
