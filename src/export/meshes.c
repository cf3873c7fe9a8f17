// Rewrites every mesh. A primitive is split into submeshes once, however many nodes draw it; each node's copy shares
// their accessors, and adds its own UVs and material.
#include "export/steps.h"

#include "export/cache_order.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/save/steps.h"

#include <stdio.h>
#include <stdlib.h>

#define VARIANTS "KHR_materials_variants"

typedef struct Submesh {
    json_t *json;       // Owned. A primitive with no material.
    uint32_t *vertices; // Owned: the source's number for each of its own.
    uint32_t vertex_count;
    bool last; // Of its primitive.
} Submesh;

typedef struct Meshes {
    Export *job;
    Writer *writer;
    ARRAY(Submesh) submeshes;
    json_t *first_submesh_by_key;
    Map copy_by_mesh; // For the nodes that need a copy only for their glass, by their Mesh.
} Meshes;

// One side of a primitive, as a node shows it.
typedef struct DrawnSide {
    const Geometry *geometry;
    const AtlasRect *rect; // Null where it shows no page, and keeps its UVs.
    uint32_t uv_accessor;  // The lightmap's.
    UvMove uv_move;
    const Material *glass; // Or null. See is_unstated_glass().
    bool one_sided, flipped;
} DrawnSide;

static void meshes_free(Meshes *meshes) {
    for (size_t i = 0; i < meshes->submeshes.count; i++) {
        json_decref(meshes->submeshes.at[i].json);
        mem_free(meshes->submeshes.at[i].vertices);
    }
    array_free(&meshes->submeshes);
    json_decref(meshes->first_submesh_by_key);
    map_free(&meshes->copy_by_mesh);
}

// ---- Submeshes ----

// A back face has the opposite normal, and to keep its normal map, the opposite tangent and handedness.
static void negate_directions(Writer *writer, json_t *attributes) {
    static const char *const NAMES[] = {"NORMAL", "TANGENT"};
    for (size_t k = 0; k < COUNT_OF(NAMES) && !writer->failed; k++) {
        if (!json_object_get(attributes, NAMES[k])) continue;
        AccessorData stored = accessor_data(writer, json_object_get(attributes, NAMES[k]));
        json_object_del(stored.accessor, "min");
        json_object_del(stored.accessor, "max");
        size_t size = (size_t)stored.count * stored.stride;
        float *floats = (float *)stored.data;
        int16_t *shorts = (int16_t *)stored.data;
        int8_t *bytes = (int8_t *)stored.data;
        if (stored.component_type == GLTF_FLOAT)
            for (size_t i = 0; i < size / sizeof *floats; i++) floats[i] = -floats[i];
        else if (stored.component_type == GLTF_SHORT)
            for (size_t i = 0; i < size / sizeof *shorts; i++) shorts[i] = (int16_t)mini(-shorts[i], INT16_MAX);
        else
            for (size_t i = 0; i < size; i++) bytes[i] = (int8_t)mini(-bytes[i], INT8_MAX);
    }
}

static void add_submesh(Meshes *meshes, const GltfPrimitive *source, Geometry *geometry, bool flipped, bool last) {
    Writer *writer = meshes->writer;
    OWNED uint32_t *vertices = NEW(writer->cx, uint32_t, geometry->vertex_count);
    if (!succeeds(writer, vertices && array_reserve(writer->cx, &meshes->submeshes, meshes->submeshes.count + 1)))
        return;
    for (uint32_t i = 0; i < geometry->vertex_count; i++) vertices[i] = geometry->origins[i].vertices[0];
    json_t *json = resample_primitive(writer, source, geometry, NULL, NO_INDEX);
    json_t *targets = json_object_get(json, "targets");
    for (size_t i = 0; flipped && i <= json_array_size(targets); i++)
        negate_directions(writer, i ? json_array_get(targets, i - 1) : json_object_get(json, "attributes"));
    meshes->submeshes.at[meshes->submeshes.count++] = (Submesh){json, TAKE(vertices), geometry->vertex_count, last};
}

// Vertices are numbered in the order of their first use, which also suits compression.
static void split_primitive(Meshes *meshes, const GltfPrimitive *source, bool flipped, bool keeps_order) {
    Writer *writer = meshes->writer;
    size_t count = gltf_triangle_count(source);
    OWNED uint32_t *indices = NEW(writer->cx, uint32_t, 3 * count);
    OWNED uint32_t *remap = NEW(writer->cx, uint32_t, source->vertex_count); // In this submesh, from 1.
    OWNED VertexOrigin *origins = NEW(writer->cx, VertexOrigin, source->vertex_count);
    if (!succeeds(writer, indices && remap && origins)) return;
    gltf_list_triangles(source, indices);
    if (!succeeds(writer, keeps_order || order_triangles(indices, 3 * count, source->vertex_count) ||
                              fail(writer->cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, ordering triangles")))
        return;

    bool limited = uses_lit_materials(meshes->job) && meshes->job->options->short_indices;
    Geometry submesh = {.indices = indices, .origins = origins};
    for (size_t i = 0; i < count && !writer->failed; i++) {
        uint32_t *corners = indices + 3 * i;
        const uint32_t vertices[] = {corners[0], corners[flipped ? 2 : 1], corners[flipped ? 1 : 2]};
        for (int k = 0; k < 3; k++) {
            if (!remap[vertices[k]]) {
                origins[submesh.vertex_count] = (VertexOrigin){{vertices[k]}, {1}};
                remap[vertices[k]] = ++submesh.vertex_count;
            }
            corners[k] = remap[vertices[k]] - 1;
        }
        submesh.triangle_count++;
        if (i + 1 < count && !(limited && submesh.vertex_count + 3 > UINT16_MAX)) continue;
        add_submesh(meshes, source, &submesh, flipped, i + 1 == count);
        for (uint32_t k = 0; k < submesh.vertex_count; k++) remap[origins[k].vertices[0]] = 0;
        submesh = (Geometry){.indices = corners + 3, .origins = origins};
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

static bool is_unlit(const Meshes *meshes, const DrawnSide *side) {
    return side->rect && is_form(meshes->job, LX_EXPORT_FORM_UNLIT);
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

// The primitive, less its material and the attributes that each node's copy gets for itself or does not need.
static json_t *shared_part(const Meshes *meshes, Json source, const DrawnSide *side) {
    json_t *shared = json_deep_copy(source.value), *accessor;
    const char *name;
    json_object_del(shared, "material");
    if (is_unlit(meshes, side)) drop_textured_extensions(meshes->writer, source, shared);
    Json targets = member_of(source, "targets");
    for (uint32_t i = 0; i <= length_of(targets); i++) {
        json_t *given = i ? item_of(targets, i - 1).value : member_of(source, "attributes").value;
        json_t *kept =
            i ? json_array_get(json_object_get(shared, "targets"), i - 1) : json_object_get(shared, "attributes");
        json_object_foreach(given, name, accessor) {
            bool in_texture = is_uv_set(name) || starts_with(name, "COLOR_") || !strcmp(name, "TANGENT");
            bool restored = !i && is_uv_set(name) &&
                            (strcmp(name, first_set_with(given, accessor)) != 0 ||
                             (side->rect && index_from(accessor) == side->uv_accessor));
            if (restored || (in_texture && is_unlit(meshes, side))) json_object_del(kept, name);
        }
    }
    return shared;
}

static bool is_blended(const Meshes *meshes, Json primitive) {
    json_t *material = item_in(meshes->writer, "materials", index_from(member_of(primitive, "material").value));
    const char *mode = json_string_value(json_object_get(material, "alphaMode"));
    return mode && !strcmp(mode, "BLEND");
}

static void decref_variable(json_t **json) { json_decref(*json); }

// The first submesh, or NO_INDEX for what has no triangles.
static uint32_t find_submeshes(Meshes *meshes, Json source, const DrawnSide *side) {
    Writer *writer = meshes->writer;
    bool keeps_order = uses_lit_materials(meshes->job) || is_blended(meshes, source);
    SCOPED(decref_variable) json_t *description = json_array();
    json_t *shared = push(writer, description, shared_part(meshes, source, side));
    push(writer, description, json_integer(2 * side->flipped + keeps_order));
    OWNED Bytes key = {0};
    if (!succeeds(writer, !writer->failed && write_json(writer, description, JSON_COMPACT, &key))) return NO_INDEX;
    json_t *known = json_object_getn(meshes->first_submesh_by_key, (char *)key.at, key.count);
    if (known) return index_from(known);

    SCOPED(gltf_primitive_close) GltfPrimitive opened = {0};
    uint32_t first = (uint32_t)meshes->submeshes.count;
    if (succeeds(writer, gltf_primitive_open(writer->cx, writer->source, (Json){shared, shared}, &opened))) {
        if (!gltf_triangle_count(&opened)) return NO_INDEX;
        split_primitive(meshes, &opened, side->flipped, keeps_order);
    }
    if (writer->failed) {
        error_place(writer->cx, source, NULL);
        error_prefix(writer->cx, "%s", meshes->job->model->name);
    } else if (succeeds(writer, bytes_append(writer->cx, &key, "", 1))) {
        put(writer, meshes->first_submesh_by_key, (char *)key.at, json_integer(first));
    }
    return writer->failed ? NO_INDEX : first;
}

static json_t *add_final_uvs(Writer *writer, const Submesh *submesh, const DrawnSide *side) {
    OWNED Float2 *uvs = NEW(writer->cx, Float2, submesh->vertex_count);
    for (uint32_t i = 0; uvs && i < submesh->vertex_count; i++)
        uvs[i] = pack2(unpack2(side->geometry->lightmap_uvs[submesh->vertices[i]]) * unpack2(side->rect->scale) +
                       unpack2(side->rect->offset));
    return add_vertex_floats(writer, uvs, submesh->vertex_count, 2);
}

static void restore_uv_sets(Meshes *meshes, json_t *given, const Submesh *submesh, const DrawnSide *side,
                            json_t *written) {
    Writer *writer = meshes->writer;
    SCOPED(decref_variable) json_t *final = side->rect ? add_final_uvs(writer, submesh, side) : NULL;
    if (is_unlit(meshes, side)) {
        put(writer, written, "TEXCOORD_0", json_copy(final));
        return;
    }
    const char *name;
    json_t *accessor;
    json_object_foreach(given, name, accessor) {
        if (!is_uv_set(name) || json_is_null(accessor) || json_object_get(written, name)) continue;
        bool is_lightmaps = final && index_from(accessor) == side->uv_accessor;
        put(writer, written, name,
            json_copy(is_lightmaps ? final : json_object_get(written, first_set_with(given, accessor))));
    }
}

// `holder` is a primitive, or one of its variants. Luxel draws only the first's material.
static void assign_material(Meshes *meshes, Json source, json_t *holder, const DrawnSide *side) {
    uint32_t material = index_from(json_object_get(holder, "material"));
    MaterialUse use = {material == index_from(member_of(source, "material").value) ? side->glass : NULL,
                       side->rect ? side->rect->page : NO_INDEX, side->uv_move, side->one_sided};
    if (side->rect || use.glass) put(meshes->writer, holder, "material", copy_for_use(meshes->job, material, &use));
}

static void write_side(Meshes *meshes, Json source, const DrawnSide *side, json_t *primitives) {
    Writer *writer = meshes->writer;
    uint32_t first = find_submeshes(meshes, source, side);
    if (first == NO_INDEX) {
        push(writer, primitives, json_deep_copy(source.value));
        return;
    }
    for (size_t next = first; next < meshes->submeshes.count && !writer->failed; next++) {
        const Submesh *submesh = &meshes->submeshes.at[next];
        json_t *primitive = push(writer, primitives, json_deep_copy(submesh->json));
        if (has_field(source, "material"))
            put(writer, primitive, "material", json_copy(member_of(source, "material").value));
        restore_uv_sets(meshes, member_of(source, "attributes").value, submesh, side,
                        json_object_get(primitive, "attributes"));
        json_t *variants = json_object_get(json_object_get(primitive, "extensions"), VARIANTS);
        json_t *mappings = json_object_get(variants, "mappings");
        for (size_t i = 0; i <= json_array_size(mappings); i++)
            assign_material(meshes, source, i ? json_array_get(mappings, i - 1) : primitive, side);
        if (side->rect && !is_unlit(meshes, side)) move_uv_sets(writer, primitive, side->uv_move);
        if (submesh->last) break;
    }
}

static const Material *unstated_glass(const Meshes *meshes, Json source, const Primitive *drawn) {
    return is_unstated_glass(meshes->job, source, drawn->material) ? drawn->material : NULL;
}

// A material has one lightmap, so a surface that is lit on both sides becomes two. Any other shows its one side's
// light on both, since what no light reaches is hardly to be seen.
static void write_lit_sides(Meshes *meshes, Json source, Json entry, const Lightmap *lightmap, uint32_t index,
                            json_t *primitives) {
    const Primitive *drawn = &lightmap->layout->mesh->primitives[index];
    const AtlasRect *front = &lightmap->layout->primitives[index].sides[SIDE_FRONT], *back = front + SIDE_BACK;
    uint32_t set = has_field(entry, "texCoord") ? index_from(member_of(entry, "texCoord").value) : 1;
    char name[24];
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    const Material *material = material_of(meshes->job, drawn);
    bool hides_back = !material->double_sided && material_shows_back_light(material);
    bool front_lit = rect_is_lit(lightmap->lighting, front),
         back_lit = !hides_back && rect_is_lit(lightmap->lighting, back);
    DrawnSide side = {drawn->geometry,
                      front_lit || (!back_lit && has_place(front)) ? front : back,
                      index_from(member_of(member_of(source, "attributes"), name).value),
                      plan_uv_move(source, material, set),
                      unstated_glass(meshes, source, drawn),
                      .one_sided = front_lit && back_lit};
    if (!has_place(side.rect) || !can_show_page(meshes->job, material)) side = (DrawnSide){.glass = side.glass};
    write_side(meshes, source, &side, primitives);
    if (!side.one_sided) return;
    side.rect = back;
    side.flipped = true;
    write_side(meshes, source, &side, primitives);
}

// ---- Meshes ----

static bool shows_pages(const Export *job, const ModelNode *node) { return node->lightmap && uses_lit_materials(job); }

// A new value: the mesh as `node` draws it, or for null as it is.
static json_t *mesh_copy(Meshes *meshes, uint32_t index, const ModelNode *node) {
    const GltfDocument *document = meshes->job->document;
    Json source = gltf_item(document, "meshes", index), given = member_of(source, "primitives");
    Json extensions = member_of(gltf_item(document, "nodes", node ? node->source_node : NO_INDEX), "extensions");
    Json entries = member_of(member_of(extensions, LIGHTMAP_EXTENSION), "primitives");
    json_t *mesh = json_deep_copy(source.value), *primitives = put(meshes->writer, mesh, "primitives", json_array());
    for (uint32_t slot = 0, next = 0; slot < length_of(given) && !meshes->writer->failed; slot++) {
        Json primitive = item_of(given, slot);
        if (!node || next == node->mesh->primitive_count || node->mesh->primitives[next].slot != slot)
            write_side(meshes, primitive, &(DrawnSide){0}, primitives);
        else if (shows_pages(meshes->job, node))
            write_lit_sides(meshes, primitive, item_of(entries, slot), node->lightmap, next++, primitives);
        else
            write_side(meshes, primitive,
                       &(DrawnSide){.glass = unstated_glass(meshes, primitive, &node->mesh->primitives[next++])},
                       primitives);
    }
    return mesh;
}

static bool has_unstated_glass(const Meshes *meshes, uint32_t mesh, const ModelNode *node) {
    Json primitives = member_of(gltf_item(meshes->job->document, "meshes", mesh), "primitives");
    for (const Primitive *drawn = node->mesh->primitives; drawn < node->mesh->primitives + node->mesh->primitive_count;
         drawn++)
        if (unstated_glass(meshes, item_of(primitives, drawn->slot), drawn)) return true;
    return false;
}

// The last user's copy takes the mesh's place.
static void give_own_mesh(Meshes *meshes, const ModelNode *node, uint32_t *users) {
    Writer *writer = meshes->writer;
    json_t *json = item_in(writer, "nodes", node->source_node);
    uint32_t mesh = index_from(json_object_get(json, "mesh")), own = MAP_ABSENT;
    bool is_shared = !shows_pages(meshes->job, node);
    if (is_shared && !has_unstated_glass(meshes, mesh, node)) return;
    if (is_shared) own = map_get(&meshes->copy_by_mesh, pointer_key(node->mesh));
    users[mesh]--;
    if (own == MAP_ABSENT) {
        json_t *copy = mesh_copy(meshes, mesh, node);
        own = users[mesh] ? count_in(writer, "meshes") : mesh;
        if (own == mesh)
            replace_item(writer, "meshes", mesh, copy), users[mesh] = NO_INDEX;
        else
            json_decref(add_item(writer, "meshes", copy));
        if (is_shared) succeeds(writer, map_put(writer->cx, &meshes->copy_by_mesh, pointer_key(node->mesh), own));
    }
    put(writer, json, "mesh", json_integer(own));
}

void rewrite_meshes(Export *job) {
    Writer *writer = job->writer;
    SCOPED(meshes_free) Meshes meshes = {job, writer, .first_submesh_by_key = json_object()};
    uint32_t count = gltf_count(job->document, "meshes");
    OWNED uint32_t *users = NEW(job->cx, uint32_t, count); // Nodes that have no copy of their own, yet.
    if (!succeeds(writer, users)) return;
    for (uint32_t i = 0; i < count_in(writer, "nodes"); i++) {
        uint32_t mesh = index_from(json_object_get(item_in(writer, "nodes", i), "mesh"));
        if (mesh < count) users[mesh]++;
    }

    for (size_t i = 0; i < job->model->nodes.count && !writer->failed; i++) {
        const ModelNode *node = &job->model->nodes.at[i];
        if (node->mesh && (node->source_instance == NO_INDEX || node->source_instance == 0))
            give_own_mesh(&meshes, node, users);
    }
    for (uint32_t mesh = 0; mesh < count && !writer->failed; mesh++)
        if (users[mesh] != NO_INDEX) replace_item(writer, "meshes", mesh, mesh_copy(&meshes, mesh, NULL));
}
