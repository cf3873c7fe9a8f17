// Meshes, written anew. A primitive is cut into pieces once, however many nodes draw it; each node's copy shares their
// accessors, and adds its own UVs and material.
#include "export/steps.h"

#include "export/cache_order.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/save/parts.h"

#include <stdio.h>
#include <stdlib.h>

#define VARIANTS "KHR_materials_variants"

typedef struct Piece {
    json_t *json;       // Owned. A primitive with no material.
    uint32_t *vertices; // Owned: the source's number for each of its own.
    uint32_t vertex_count;
    bool last; // Of its primitive.
} Piece;

typedef struct Meshes {
    Export *job;
    Writer *writer;
    ARRAY(Piece) pieces;
    json_t *first_piece_by_recipe;
} Meshes;

// One side of a primitive, as a node shows it.
typedef struct Showing {
    const Geometry *geometry;
    const AtlasRect *rect;        // Null where it keeps its material and UVs.
    uint32_t uv_set, uv_accessor; // The lightmap's.
    bool one_sided, flipped;
} Showing;

static void meshes_free(Meshes *meshes) {
    for (size_t i = 0; i < meshes->pieces.count; i++) {
        json_decref(meshes->pieces.at[i].json);
        mem_free(meshes->pieces.at[i].vertices);
    }
    array_free(&meshes->pieces);
    json_decref(meshes->first_piece_by_recipe);
}

// ---- Cutting ----

// A back has the opposite normal, and to keep its normal map, the opposite tangent and handedness.
static void negate_directions(Writer *writer, json_t *attributes) {
    static const char *const NAMES[] = {"NORMAL", "TANGENT"};
    for (size_t k = 0; k < COUNT_OF(NAMES) && !writer->failed; k++) {
        if (!json_object_get(attributes, NAMES[k])) continue;
        Column column = column_at(writer, json_object_get(attributes, NAMES[k]));
        json_object_del(column.accessor, "min");
        json_object_del(column.accessor, "max");
        size_t size = (size_t)column.count * column.stride;
        float *floats = (float *)column.data;
        int16_t *shorts = (int16_t *)column.data;
        int8_t *bytes = (int8_t *)column.data;
        if (column.component_type == GLTF_FLOAT)
            for (size_t i = 0; i < size / sizeof *floats; i++) floats[i] = -floats[i];
        else if (column.component_type == GLTF_SHORT)
            for (size_t i = 0; i < size / sizeof *shorts; i++) shorts[i] = (int16_t)mini(-shorts[i], INT16_MAX);
        else
            for (size_t i = 0; i < size; i++) bytes[i] = (int8_t)mini(-bytes[i], INT8_MAX);
    }
}

static void add_piece(Meshes *meshes, const GltfPrimitive *source, Geometry *geometry, bool flipped, bool last) {
    Writer *writer = meshes->writer;
    OWNED uint32_t *vertices = NEW(writer->cx, uint32_t, geometry->vertex_count);
    if (!succeeds(writer, vertices && array_reserve(writer->cx, &meshes->pieces, meshes->pieces.count + 1))) return;
    for (uint32_t i = 0; i < geometry->vertex_count; i++) vertices[i] = geometry->origins[i].vertices[0];
    json_t *json = resample_primitive(writer, source, geometry, NULL, NO_INDEX);
    json_t *targets = json_object_get(json, "targets");
    for (size_t i = 0; flipped && i <= json_array_size(targets); i++)
        negate_directions(writer, i ? json_array_get(targets, i - 1) : json_object_get(json, "attributes"));
    meshes->pieces.at[meshes->pieces.count++] = (Piece){json, TAKE(vertices), geometry->vertex_count, last};
}

// Vertices are numbered in the order of their first use, which also suits compression.
static void cut(Meshes *meshes, const GltfPrimitive *source, bool flipped, bool keeps_order) {
    Writer *writer = meshes->writer;
    size_t count = gltf_triangle_count(source);
    OWNED uint32_t *indices = NEW(writer->cx, uint32_t, 3 * count);
    OWNED uint32_t *numbers = NEW(writer->cx, uint32_t, source->vertex_count); // In this piece, from 1.
    OWNED VertexOrigin *origins = NEW(writer->cx, VertexOrigin, source->vertex_count);
    if (!succeeds(writer, indices && numbers && origins)) return;
    gltf_list_triangles(source, indices);
    if (!succeeds(writer, keeps_order || order_triangles(indices, 3 * count, source->vertex_count) ||
                              fail(writer->cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, ordering triangles")))
        return;

    bool limited = lights_materials(meshes->job) && meshes->job->options->short_indices;
    Geometry piece = {.indices = indices, .origins = origins};
    for (size_t i = 0; i < count && !writer->failed; i++) {
        uint32_t *corners = indices + 3 * i;
        const uint32_t vertices[] = {corners[0], corners[flipped ? 2 : 1], corners[flipped ? 1 : 2]};
        for (int k = 0; k < 3; k++) {
            if (!numbers[vertices[k]]) {
                origins[piece.vertex_count] = (VertexOrigin){{vertices[k]}, {1}};
                numbers[vertices[k]] = ++piece.vertex_count;
            }
            corners[k] = numbers[vertices[k]] - 1;
        }
        piece.triangle_count++;
        if (i + 1 < count && !(limited && piece.vertex_count + 3 > UINT16_MAX)) continue;
        add_piece(meshes, source, &piece, flipped, i + 1 == count);
        for (uint32_t k = 0; k < piece.vertex_count; k++) numbers[origins[k].vertices[0]] = 0;
        piece = (Geometry){.indices = corners + 3, .origins = origins};
    }
}

// ---- Primitives ----

static bool is_uv_set(const char *name) { return starts_with(name, "TEXCOORD_"); }

// Of the UV sets that share an accessor, as those that a bake filled in do.
static const char *first_set_with(json_t *attributes, const json_t *accessor) {
    const char *name;
    json_t *other;
    json_object_foreach(attributes, name, other) if (is_uv_set(name) && json_equal(other, accessor)) return name;
    return "";
}

static bool is_painted(const Meshes *meshes, const Showing *showing) {
    return showing->rect && is_form(meshes->job, LX_EXPORT_FORM_UNLIT);
}

// An unlit surface has one UV set, the lightmap's.
static void drop_textured_extensions(Writer *writer, Json source, json_t *primitive) {
    remove_within(primitive, "extensions", VARIANTS);
    const char *name;
    json_t *extension;
    json_object_foreach(member_of(source, "extensions").value, name, extension) {
        for (uint32_t set = 0; set < json_object_size(member_of(source, "attributes").value); set++)
            if (extension_reads_set(writer, source.value, name, set))
                drop_extension(writer, primitive, name, "it has textures on an unlit surface");
    }
}

// What is to be cut: the primitive, less all that each copy gets for itself or has no use for.
static json_t *bare_copy(const Meshes *meshes, Json source, const Showing *showing) {
    json_t *bare = json_deep_copy(source.value), *accessor;
    const char *name;
    json_object_del(bare, "material");
    if (is_painted(meshes, showing)) drop_textured_extensions(meshes->writer, source, bare);
    Json targets = member_of(source, "targets");
    for (uint32_t i = 0; i <= length_of(targets); i++) {
        json_t *given = i ? item_of(targets, i - 1).value : member_of(source, "attributes").value;
        json_t *kept =
            i ? json_array_get(json_object_get(bare, "targets"), i - 1) : json_object_get(bare, "attributes");
        json_object_foreach(given, name, accessor) {
            bool in_texture = is_uv_set(name) || starts_with(name, "COLOR_") || !strcmp(name, "TANGENT");
            bool restored = !i && is_uv_set(name) &&
                            (strcmp(name, first_set_with(given, accessor)) != 0 ||
                             (showing->rect && index_from(accessor) == showing->uv_accessor));
            if (restored || (in_texture && is_painted(meshes, showing))) json_object_del(kept, name);
        }
    }
    return bare;
}

static bool is_blended(const Meshes *meshes, Json primitive) {
    json_t *material = item_in(meshes->writer, "materials", index_from(member_of(primitive, "material").value));
    const char *mode = json_string_value(json_object_get(material, "alphaMode"));
    return mode && !strcmp(mode, "BLEND");
}

static void decref_variable(json_t **json) { json_decref(*json); }

// The first piece, or NO_INDEX for what has no triangles.
static uint32_t pieces_of(Meshes *meshes, Json source, const Showing *showing) {
    Writer *writer = meshes->writer;
    bool keeps_order = lights_materials(meshes->job) || is_blended(meshes, source);
    SCOPED(decref_variable) json_t *recipe = json_array();
    json_t *bare = push(writer, recipe, bare_copy(meshes, source, showing));
    push(writer, recipe, json_integer(2 * showing->flipped + keeps_order));
    OWNED Bytes key = {0};
    if (!succeeds(writer, !writer->failed && write_json(writer, recipe, JSON_COMPACT, &key))) return NO_INDEX;
    json_t *known = json_object_getn(meshes->first_piece_by_recipe, (char *)key.at, key.count);
    if (known) return index_from(known);

    SCOPED(gltf_primitive_close) GltfPrimitive opened = {0};
    uint32_t first = (uint32_t)meshes->pieces.count;
    if (succeeds(writer, gltf_primitive_open(writer->cx, writer->source, (Json){bare, bare}, &opened))) {
        if (!gltf_triangle_count(&opened)) return NO_INDEX;
        cut(meshes, &opened, showing->flipped, keeps_order);
    }
    if (writer->failed) {
        error_place(writer->cx, source, NULL);
        error_prefix(writer->cx, "%s", meshes->job->model->name);
    } else if (succeeds(writer, bytes_append(writer->cx, &key, "", 1))) {
        put(writer, meshes->first_piece_by_recipe, (char *)key.at, json_integer(first));
    }
    return writer->failed ? NO_INDEX : first;
}

static json_t *add_final_uvs(Writer *writer, const Piece *piece, const Showing *showing) {
    OWNED Float2 *uvs = NEW(writer->cx, Float2, piece->vertex_count);
    for (uint32_t i = 0; uvs && i < piece->vertex_count; i++)
        uvs[i] = pack2(unpack2(showing->geometry->lightmap_uvs[piece->vertices[i]]) * unpack2(showing->rect->scale) +
                       unpack2(showing->rect->offset));
    return add_vertex_floats(writer, uvs, piece->vertex_count, 2);
}

static void restore_uv_sets(Meshes *meshes, json_t *given, const Piece *piece, const Showing *showing,
                            json_t *written) {
    Writer *writer = meshes->writer;
    SCOPED(decref_variable) json_t *final = showing->rect ? add_final_uvs(writer, piece, showing) : NULL;
    if (is_painted(meshes, showing)) {
        put(writer, written, "TEXCOORD_0", json_copy(final));
        return;
    }
    const char *name;
    json_t *accessor;
    json_object_foreach(given, name, accessor) {
        if (!is_uv_set(name) || json_is_null(accessor) || json_object_get(written, name)) continue;
        bool is_lightmaps = final && index_from(accessor) == showing->uv_accessor;
        put(writer, written, name,
            json_copy(is_lightmaps ? final : json_object_get(written, first_set_with(given, accessor))));
    }
}

// `holder` is a primitive, or one of its variants.
static void light_holder(Meshes *meshes, json_t *holder, const Showing *showing) {
    uint32_t material = index_from(json_object_get(holder, "material"));
    put(meshes->writer, holder, "material",
        lit_material(meshes->job, material, showing->rect->page, showing->uv_set, showing->one_sided));
}

static void show(Meshes *meshes, Json source, const Showing *showing, json_t *primitives) {
    Writer *writer = meshes->writer;
    uint32_t first = pieces_of(meshes, source, showing);
    if (first == NO_INDEX) {
        push(writer, primitives, json_deep_copy(source.value));
        return;
    }
    for (size_t next = first; next < meshes->pieces.count && !writer->failed; next++) {
        const Piece *piece = &meshes->pieces.at[next];
        json_t *primitive = push(writer, primitives, json_deep_copy(piece->json));
        if (has_field(source, "material"))
            put(writer, primitive, "material", json_copy(member_of(source, "material").value));
        restore_uv_sets(meshes, member_of(source, "attributes").value, piece, showing,
                        json_object_get(primitive, "attributes"));
        json_t *variants = json_object_get(json_object_get(primitive, "extensions"), VARIANTS);
        json_t *mappings = json_object_get(variants, "mappings");
        for (size_t i = 0; showing->rect && i <= json_array_size(mappings); i++)
            light_holder(meshes, i ? json_array_get(mappings, i - 1) : primitive, showing);
        if (piece->last) break;
    }
}

// A material has one lightmap, so a surface that is lit on both sides becomes two. Any other shows its one side's
// light on both, since what no light reaches is hardly to be seen.
static void show_lit(Meshes *meshes, Json source, Json entry, const Lightmap *lightmap, uint32_t index,
                     json_t *primitives) {
    const Primitive *drawn = &lightmap->layout->mesh->primitives[index];
    const AtlasRect *front = &lightmap->layout->primitives[index].sides[SIDE_FRONT], *back = front + SIDE_BACK;
    uint32_t set = has_field(entry, "texCoord") ? index_from(member_of(entry, "texCoord").value) : 1;
    char name[24];
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    bool front_lit = rect_is_lit(lightmap->lighting, front), back_lit = rect_is_lit(lightmap->lighting, back);
    Showing showing = {drawn->geometry, front_lit || (!back_lit && has_place(front)) ? front : back, set,
                       index_from(member_of(member_of(source, "attributes"), name).value),
                       .one_sided = front_lit && back_lit};
    if (!has_place(showing.rect) || !can_show_page(meshes->job, material_of(meshes->job, drawn)))
        showing = (Showing){0};
    show(meshes, source, &showing, primitives);
    if (!showing.one_sided) return;
    showing.rect = back;
    showing.flipped = true;
    show(meshes, source, &showing, primitives);
}

// ---- Meshes ----

// A new value. `node` has a lightmap, or is null for the mesh as it is.
static json_t *mesh_copy(Meshes *meshes, uint32_t index, const ModelNode *node) {
    const GltfDocument *document = meshes->job->document;
    Json source = gltf_item(document, "meshes", index), given = member_of(source, "primitives");
    Json extensions = member_of(gltf_item(document, "nodes", node ? node->source_node : NO_INDEX), "extensions");
    Json entries = member_of(member_of(extensions, LIGHTMAP_EXTENSION), "primitives");
    json_t *mesh = json_deep_copy(source.value), *primitives = put(meshes->writer, mesh, "primitives", json_array());
    for (uint32_t slot = 0, next = 0; slot < length_of(given) && !meshes->writer->failed; slot++) {
        if (node && next < node->mesh->primitive_count && node->mesh->primitives[next].slot == slot)
            show_lit(meshes, item_of(given, slot), item_of(entries, slot), node->lightmap, next++, primitives);
        else
            show(meshes, item_of(given, slot), &(Showing){0}, primitives);
    }
    return mesh;
}

void rewrite_meshes(Export *job) {
    Writer *writer = job->writer;
    SCOPED(meshes_free) Meshes meshes = {job, writer, .first_piece_by_recipe = json_object()};
    uint32_t count = gltf_count(job->document, "meshes");
    OWNED uint32_t *users = NEW(job->cx, uint32_t, count); // Nodes that have no copy of their own, yet.
    if (!succeeds(writer, users)) return;
    for (uint32_t i = 0; i < count_in(writer, "nodes"); i++) {
        uint32_t mesh = index_from(json_object_get(item_in(writer, "nodes", i), "mesh"));
        if (mesh < count) users[mesh]++;
    }

    // The last user's copy takes the mesh's place.
    for (size_t i = 0; lights_materials(job) && i < job->model->nodes.count && !writer->failed; i++) {
        const ModelNode *node = &job->model->nodes.at[i];
        if (!node->lightmap) continue;
        json_t *json = item_in(writer, "nodes", node->source_node);
        uint32_t mesh = index_from(json_object_get(json, "mesh"));
        json_t *copy = mesh_copy(&meshes, mesh, node);
        if (--users[mesh]) {
            put(writer, json, "mesh", add_item(writer, "meshes", copy));
        } else {
            replace_item(writer, "meshes", mesh, copy);
            users[mesh] = NO_INDEX;
        }
    }
    for (uint32_t mesh = 0; mesh < count && !writer->failed; mesh++)
        if (users[mesh] != NO_INDEX) replace_item(writer, "meshes", mesh, mesh_copy(&meshes, mesh, NULL));
}
