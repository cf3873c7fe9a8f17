// Cuts from a buffer view the bytes that no used accessor reads. Exporters often put all meshes in one view, and a view
// may span any file.
#include "formats/gltf/save/references.h"
#include "formats/gltf/save/steps.h"

#include <stdlib.h>

// What an accessor, or its sparse indices or values, reads of a view.
typedef struct Extent {
    json_t *holder; // Has the "bufferView" and "byteOffset".
    uint32_t view;
    size_t offset, count, size, stride; // Of its elements.
    size_t new_offset;
} Extent;

typedef ARRAY(Extent) Extents;

static size_t end_of(const Extent *extent) {
    return extent->offset + (extent->count - 1) * extent->stride + extent->size;
}

// Adds nothing for what is malformed, so that its view stays whole.
static void add_extent(Writer *writer, json_t *holder, uint32_t count, uint32_t size, bool strided, Extents *extents) {
    json_t *offset = json_object_get(holder, "byteOffset");
    Extent extent = {
        holder, index_from(json_object_get(holder, "bufferView")), offset ? index_from(offset) : 0, count, size, size,
        0};
    if (extent.view >= gltf_count(writer->source, "bufferViews") || !count || count > MAX_GLTF_ELEMENTS) return;
    const GltfView *view = &writer->source->views[extent.view];
    if (strided && view->stride) extent.stride = view->stride;
    if (extent.offset != NO_INDEX && end_of(&extent) <= view->bytes.size)
        succeeds(writer, array_push(writer->cx, extents, extent));
}

static void add_accessor_extents(Writer *writer, uint32_t index, Extents *extents) {
    json_t *holder = json_object(), *accessor = item_in(writer, "accessors", index);
    Context cx = context_fork(writer->cx);
    GltfElements elements;
    bool valid = put(writer, holder, "accessor", json_integer(index)) &&
                 gltf_describe_accessor(&cx, writer->source, (Json){holder, holder}, "accessor", &elements);
    json_decref(holder);
    if (!valid) return;
    add_extent(writer, accessor, elements.count, elements.element_size, true, extents);

    json_t *sparse = json_object_get(accessor, "sparse"), *indices = json_object_get(sparse, "indices");
    uint32_t count = index_from(json_object_get(sparse, "count"));
    uint32_t type = index_from(json_object_get(indices, "componentType"));
    add_extent(writer, indices, count,
               type == GLTF_UNSIGNED_BYTE    ? 1
               : type == GLTF_UNSIGNED_SHORT ? 2
                                             : 4,
               false, extents);
    add_extent(writer, json_object_get(sparse, "values"), count, elements.element_size, false, extents);
}

static int compare_extents(const void *a, const void *b) {
    const Extent *left = a, *right = b;
    if (left->view != right->view) return left->view < right->view ? -1 : 1;
    return (left->offset > right->offset) - (left->offset < right->offset);
}

// Closes the gaps between extents by whole units, which keeps them aligned. Returns the view's new size.
static size_t pack_extents(Extent *extents, size_t count, size_t unit, size_t size) {
    size_t removed = 0, end = 0;
    for (Extent *extent = extents; extent < extents + count; extent++) {
        size_t start = extent->offset / unit * unit, extent_end = (end_of(extent) + unit - 1) / unit * unit;
        if (start > end) removed += start - end;
        if (extent_end > end) end = extent_end;
        extent->new_offset = extent->offset - removed;
    }
    return (end < size ? end : size) - removed;
}

static void trim_view(Writer *writer, Extent *extents, size_t count) {
    uint32_t index = extents->view;
    const GltfView *view = &writer->source->views[index];
    json_t *json = item_in(writer, "bufferViews", index);
    bool compressed = view_compression(json);
    if (json_object_size(json_object_get(json, "extensions")) > compressed) return; // Another may read any of it.
    size_t unit = !view->stride ? 4 : view->stride % 4 ? 4 * view->stride : view->stride;
    size_t size = pack_extents(extents, count, unit, view->bytes.size);
    if (size == view->bytes.size && compressed) return; // Padding is not worth the loss of compression.

    OWNED uint8_t *bytes = NEW(writer->cx, uint8_t, size);
    if (!succeeds(writer, bytes)) return;
    for (const Extent *extent = extents; extent < extents + count; extent++) {
        bool packed = extent->stride == extent->size;
        for (size_t i = 0; i < (packed ? 1 : extent->count); i++)
            memcpy(bytes + extent->new_offset + i * extent->stride,
                   view->bytes.at + extent->offset + i * extent->stride, extent->size * (packed ? extent->count : 1));
    }
    if (size == view->bytes.size && !memcmp(bytes, view->bytes.at, size)) return;

    Span trimmed = {bytes, size};
    if (!keep_block(writer, TAKE(bytes))) return;
    unpack_view(writer, index);
    writer->views.at[index] = trimmed;
    for (const Extent *extent = extents; extent < extents + count; extent++)
        if (extent->new_offset != extent->offset)
            put(writer, extent->holder, "byteOffset", json_integer((json_int_t)extent->new_offset));
}

// For each of the source's views, how many references to it will be written.
static void count_users(Writer *writer, const bool *accessor_is_used, uint32_t *users) {
    OWNED References found = {0};
    const char *key;
    json_t *value;
    json_object_foreach(writer->root, key, value) if (strcmp(key, "accessors") != 0)
        find_references(writer, key, value, &found);
    for (uint32_t i = 0; i < gltf_count(writer->source, "accessors"); i++)
        if (accessor_is_used[i]) find_references(writer, "accessors", item_in(writer, "accessors", i), &found);
    for (const Reference *at = found.at; at && at < found.at + found.count; at++)
        if (at->list == LIST_VIEWS && at->evidence != BY_VALUE_ALONE &&
            at->index < gltf_count(writer->source, "bufferViews"))
            users[at->index]++;
}

void trim_views(Writer *writer, const bool *accessor_is_used) {
    OWNED Extents extents = {0};
    OWNED uint32_t *users = NEW(writer->cx, uint32_t, gltf_count(writer->source, "bufferViews"));
    if (!succeeds(writer, users)) return;
    count_users(writer, accessor_is_used, users);
    for (uint32_t i = 0; i < gltf_count(writer->source, "accessors") && !writer->failed; i++)
        if (accessor_is_used[i]) add_accessor_extents(writer, i, &extents);
    if (extents.count) qsort(extents.at, extents.count, sizeof *extents.at, compare_extents);

    for (size_t first = 0, end = 0; first < extents.count && !writer->failed; first = end) {
        while (end < extents.count && extents.at[end].view == extents.at[first].view) end++;
        if (users[extents.at[first].view] == end - first) trim_view(writer, &extents.at[first], end - first);
    }
}
