#include "gpu_scene/box_tree.h"

#define DEEPEST_EVEN_SPLIT 24 // Past this, halving the list keeps the tree shallow whatever the boxes are.

static vec3 twice_centre(const BoxNode *box) { return unpack3(box->low) + unpack3(box->high); }

// Moves the boxes on the low side of their centres' longest axis to the front, and counts them.
static uint32_t partition(BoxNode *boxes, uint32_t count) {
    Bounds centres = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) centres = bounds_add(centres, twice_centre(&boxes[i]));
    vec3 size = centres.max - centres.min, middle = (centres.min + centres.max) * 0.5f;
    int axis = size[0] >= largest(size) ? 0 : size[1] >= size[2] ? 1 : 2;
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        BoxNode box = boxes[i];
        if (twice_centre(&box)[axis] >= middle[axis]) continue;
        boxes[i] = boxes[below];
        boxes[below++] = box;
    }
    return below;
}

// NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST_EVEN_SPLIT + 32 deep
static void build(BoxNode *boxes, uint32_t count, BoxNode *nodes, uint32_t at, int depth) {
    nodes[at] = boxes[0];
    nodes[at].after = at + 2 * count - 1;
    if (count == 1) return;
    uint32_t below = depth < DEEPEST_EVEN_SPLIT ? partition(boxes, count) : 0;
    if (below == 0 || below == count) below = count / 2;
    build(boxes, below, nodes, at + 1, depth + 1);
    build(boxes + below, count - below, nodes, at + 2 * below, depth + 1);
    const BoxNode *first = &nodes[at + 1], *second = &nodes[at + 2 * below];
    nodes[at].low = pack3(min3(unpack3(first->low), unpack3(second->low)));
    nodes[at].high = pack3(max3(unpack3(first->high), unpack3(second->high)));
    nodes[at].item = NONE;
}

bool scene_send_box_tree(Context *cx, GpuScene *scene, Buffer *buffer, void *member) {
    SceneStore *store = scene->store;
    size_t count = store->boxes.count, size = count ? 2 * count - 1 : 0;
    store->boxes.count = 0;
    if (!array_reserve(cx, &store->boxes, count + size)) return false;
    if (!count) return scene_send(cx, scene, NULL, 0, buffer, member);
    build(store->boxes.at, (uint32_t)count, store->boxes.at + count, 0, 0);
    return scene_send(cx, scene, store->boxes.at + count, size * sizeof(BoxNode), buffer, member);
}
