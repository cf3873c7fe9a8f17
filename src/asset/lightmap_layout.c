#include "asset/lightmap_layout.h"

static void mesh_layout_clear(void *object) {
    MeshLayout *layout = object;
    release(layout->mesh);
    mem_free(layout->primitives);
}

MeshLayout *mesh_layout_create(Context *cx, const Mesh *mesh) {
    HELD MeshLayout *layout = ref_counted_create(cx, sizeof(MeshLayout), mesh_layout_clear);
    if (!layout) return NULL;
    layout->mesh = retain(mesh);
    layout->primitives = NEW(cx, PrimitiveLayout, mesh->primitive_count);
    return layout->primitives ? TAKE(layout) : NULL;
}

MeshLayout *mesh_layout_copy(Context *cx, const MeshLayout *source, const Mesh *mesh) {
    MeshLayout *layout = mesh_layout_create(cx, mesh);
    if (layout) memcpy(layout->primitives, source->primitives, mesh->primitive_count * sizeof *source->primitives);
    return layout;
}

static void lightmap_layout_clear(void *object) { mem_free(((LightmapLayout *)object)->pages); }

LightmapLayout *lightmap_layout_create(Context *cx, uint32_t page_count) {
    HELD LightmapLayout *layout = ref_counted_create(cx, sizeof(LightmapLayout), lightmap_layout_clear);
    if (!layout) return NULL;
    layout->page_count = page_count;
    layout->pages = NEW(cx, PageSize, page_count);
    return layout->pages ? TAKE(layout) : NULL;
}

void lightmap_layout_add(LightmapLayout *layout, MeshLayout *mesh) {
    FOR_EACH_RECT(mesh) { rect->index = layout->rect_count++; }
}
