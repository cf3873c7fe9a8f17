// Gives a baked file the new pages, UVs and rectangles. All else in it stays.
#include "export/repack/steps.h"

#include "formats/gltf/lighting.h"
#include "formats/gltf/save/steps.h"

#include <stdio.h>

static vec2 block_size(const UvLayout *layout) { return vec2(layout->block.width, layout->block.height); }

static json_t *layout_uvs(Writer *writer, const Repack *repack, UvLayout *layout) {
    if (layout->accessor != NO_INDEX) return new_index(writer, layout->accessor);
    const Geometry *geometry = layout->geometry;
    OWNED Float2 *uvs = NEW(writer->cx, Float2, geometry->vertex_count);
    for (uint32_t i = 0; uvs && i < geometry->vertex_count; i++) {
        if (layout->vertex_charts[i] == NO_INDEX) continue;
        vec2 texel = unpack2(geometry->lightmap_uvs[i]) * layout->scale + layout->offset +
                     chart_shift(repack, &layout->charts.at[layout->vertex_charts[i]]);
        uvs[i] = pack2(texel / (block_size(layout) * (float)cell_side(repack)));
    }
    json_t *accessor = add_vertex_floats(writer, uvs, geometry->vertex_count, 2);
    layout->accessor = index_from(accessor);
    return accessor;
}

// Returns the layout of its sides, or null if it now has none.
static UvLayout *rewrite_entry(Writer *writer, const Repack *repack, const PrimitiveLayout *primitive, json_t *entry) {
    static const char *const KEYS[SIDES][2] = {{"darkFront", "front"}, {"darkBack", "back"}};
    UvLayout *layout = NULL;
    for (int side = 0; side < SIDES; side++) {
        const AtlasRect *rect = &primitive->sides[side];
        for (int lit = 0; lit < 2; lit++) json_object_del(entry, KEYS[side][lit]);
        if (!has_place(rect)) continue;
        CopyIndex index = repack->copy_by_rect[rect->index];
        if (!repack->layouts.at[index.layout].charts.count) continue;
        layout = &repack->layouts.at[index.layout];
        Place place = layout->copies.at[index.copy].place;
        vec2 page = vec2((float)repack->pages.at[place.bin].width, (float)repack->pages.at[place.bin].height);
        vec2 scale = block_size(layout) / page, offset = vec2(place.x, place.y) / page;
        json_t *json = object_in(writer, entry, KEYS[side][rect_is_lit(repack->lighting, rect)]);
        put(writer, json, "page", json_integer(place.bin));
        put(writer, json, "scale", new_floats((float[]){scale[0], scale[1]}, 2));
        put(writer, json, "offset", new_floats((float[]){offset[0], offset[1]}, 2));
    }
    return layout;
}

typedef struct Meshes {
    Map by_layouts; // From a mesh and its primitives' layouts to the mesh that has their UVs.
    Map rewritten;  // Has each mesh of the source that has been given new UVs.
} Meshes;

// Nodes that shared a mesh still do, unless their lightmaps differ in size.
static void rewrite_node(Writer *writer, const Repack *repack, const ModelNode *node, Meshes *meshes) {
    json_t *json = item_in(writer, "nodes", node->source_node);
    json_t *entries = json_object_get(extension_in(writer, json, LIGHTMAP_EXTENSION), "primitives");
    uint32_t source = index_from(json_object_get(json, "mesh")), count = node->mesh->primitive_count;
    OWNED UvLayout **layouts = NEW(writer->cx, UvLayout *, count);
    if (!succeeds(writer, layouts)) return;
    for (uint32_t i = 0; i < count; i++)
        layouts[i] = rewrite_entry(writer, repack, &node->lightmap->layout->primitives[i],
                                   json_array_get(entries, node->mesh->primitives[i].slot));

    uint64_t key = hash_bytes(source, layouts, count * sizeof(UvLayout *));
    uint32_t index = map_get(&meshes->by_layouts, key);
    if (index == MAP_ABSENT) {
        bool taken = map_get(&meshes->rewritten, source) != MAP_ABSENT;
        index = taken ? count_in(writer, "meshes") : source;
        if (taken)
            json_decref(add_item(writer, "meshes", json_deep_copy(gltf_item(writer->source, "meshes", source).value)));
        json_t *primitives = json_object_get(item_in(writer, "meshes", index), "primitives");
        for (uint32_t i = 0; i < count; i++) {
            uint32_t slot = node->mesh->primitives[i].slot;
            json_t *set = json_object_get(json_array_get(entries, slot), "texCoord");
            char name[24];
            snprintf(name, sizeof name, "TEXCOORD_%u", set ? index_from(set) : 1);
            if (layouts[i])
                put(writer, json_object_get(json_array_get(primitives, slot), "attributes"), name,
                    layout_uvs(writer, repack, layouts[i]));
        }
        succeeds(writer, map_put(writer->cx, &meshes->by_layouts, key, index) &&
                             (taken || map_put(writer->cx, &meshes->rewritten, source, 0)));
    }
    put(writer, json, "mesh", new_index(writer, index));
}

static void free_meshes(Meshes *meshes) {
    map_free(&meshes->by_layouts);
    map_free(&meshes->rewritten);
}

void rewrite_document(Writer *writer, Repack *repack, const BakedLighting *lighting) {
    const ModelAsset *model = repack->model;
    SCOPED(free_meshes) Meshes meshes = {0};
    OWNED bool *moved = writer->failed ? NULL : NEW(writer->cx, bool, count_in(writer, "nodes"));
    if (!succeeds(writer, moved)) return;
    for (const ModelNode *node = model->nodes.at; node && node < model->nodes.at + model->nodes.count; node++) {
        if (!node->lightmap || writer->failed) continue;
        rewrite_node(writer, repack, node, &meshes);
        moved[node->source_node] = true;
    }

    // The layout is no longer one that a later bake would know, and a node that no scene shows has no place in it.
    for (uint32_t i = 0; i < count_in(writer, "nodes"); i++) {
        json_t *extension =
            json_object_get(json_object_get(item_in(writer, "nodes", i), "extensions"), LIGHTMAP_EXTENSION);
        json_object_del(extension, "provenance");
        if (!moved[i]) json_object_del(extension, "primitives");
    }
    json_t *root = extension_in(writer, writer->root, LIGHTMAP_EXTENSION);
    json_array_clear(list_in(writer, root, "pages"));
    write_pages(writer, root, lighting);
    sweep(writer);
}
