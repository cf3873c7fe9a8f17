#include "bake/unwrap/clearance.h"

#define SPACING_TEXELS 2.0f // How near two points must be for their fetches to share a texel.
#define SLACK 1.6f          // Marks may be this many times as far apart on the surface, and this many texels more.

void clearance_reset(Clearance *clearance, float texel) {
    map_free(&clearance->mark_of_node);
    clearance->marks.count = 0;
    clearance->texel = texel;
}

void clearance_free(Clearance *clearance) {
    map_free(&clearance->mark_of_node);
    array_free(&clearance->marks);
}

static int count_marks(const Clearance *clearance, Mark from, Mark to) {
    return 1 + (int)minf(larger_of(to.uv - from.uv) / (SPACING_TEXELS * clearance->texel), 1 << 16);
}

static Mark mark_between(Mark from, Mark to, int index, int count) {
    float along = (float)(index + 1) / (float)count;
    return (Mark){from.point + (to.point - from.point) * along, from.uv + (to.uv - from.uv) * along};
}

// One of the four nodes round a mark.
static uint64_t node_key(const Clearance *clearance, Mark mark, uint32_t corner) {
    vec2 cell = mark.uv / (SPACING_TEXELS * clearance->texel);
    uint64_t x = (uint64_t)clampf(cell[0] + 0x1p17f, 0, 0x1p18f), y = (uint64_t)clampf(cell[1] + 0x1p17f, 0, 0x1p18f);
    return (x + corner % 2) << 32 | (y + corner / 2);
}

bool clearance_allows(const Clearance *clearance, Mark from, Mark to) {
    for (int i = 0, count = count_marks(clearance, from, to); i < count; i++) {
        Mark mark = mark_between(from, to, i, count);
        for (uint32_t corner = 0; corner < 4; corner++) {
            uint32_t index = map_get(&clearance->mark_of_node, node_key(clearance, mark, corner));
            if (index == MAP_ABSENT) continue;
            Mark other = clearance->marks.at[index];
            if (length(mark.point - other.point) > SLACK * (length2(mark.uv - other.uv) + clearance->texel))
                return false;
        }
    }
    return true;
}

bool clearance_add(Context *cx, Clearance *clearance, Mark from, Mark to) {
    for (int i = 0, count = count_marks(clearance, from, to); i < count; i++) {
        Mark mark = mark_between(from, to, i, count);
        uint32_t index = (uint32_t)clearance->marks.count;
        for (uint32_t corner = 0; corner < 4; corner++) {
            uint64_t key = node_key(clearance, mark, corner);
            if (map_get(&clearance->mark_of_node, key) != MAP_ABSENT) continue;
            if (index == clearance->marks.count && !array_push(cx, &clearance->marks, mark)) return false;
            if (!map_put(cx, &clearance->mark_of_node, key, index)) return false;
        }
    }
    return true;
}
