// Which glTF mesh each node gets, and where its primitives lie in the pages.
#include "formats/gltf/lighting.h"
#include "formats/gltf/save/steps.h"

// Where one primitive of a written mesh came from.
typedef struct Piece {
    uint32_t primitive; // In the Mesh that is drawn. NO_INDEX for points and lines.
    uint32_t uv_set;    // The lightmap's.
} Piece;

// A written mesh, which all nodes that would have the same one share.
typedef struct Variant {
    uint32_t mesh;
    size_t first_piece, piece_count;
} Variant;

typedef struct Meshes {
    Writer *writer;
    bool *taken; // For each of the source's meshes: whether its place in the list has a user.
    Map variant_by_key;
    ARRAY(Variant) variants;
    ARRAY(Piece) pieces;
} Meshes;

static void meshes_free(Meshes *meshes) {
    mem_free(meshes->taken);
    map_free(&meshes->variant_by_key);
    array_free(&meshes->variants);
    array_free(&meshes->pieces);
}

static bool is_baked(const MeshRenderer *renderer, uint32_t primitive) {
    return renderer_lightmap(renderer) && renderer_lightmap(renderer)->layout->primitives[primitive].baked;
}

// The material that the program has put in place of the primitive's own, or has changed. Or null.
static const Material *replacement(const MeshRenderer *renderer, const Primitive *primitive) {
    const Material *material = primitive->slot < renderer->material_count ? renderer->materials[primitive->slot] : NULL;
    if (!material) material = primitive->material;
    return material && (material != primitive->material || material_is_edited(material)) ? material : NULL;
}

// A restored lightmap brings another file's vertices, and nothing says where they lie on the renderer's own.
static bool is_restored(const MeshRenderer *renderer) {
    const Mesh *mesh = drawn_mesh(renderer);
    for (uint32_t i = 0; mesh != renderer->mesh && i < mesh->primitive_count; i++)
        if (is_baked(renderer, i) && !mesh->primitives[i].geometry->origins) return true;
    return false;
}

bool has_source_mesh(const SavedNode *node) {
    const MeshRenderer *renderer = node->entity->renderer;
    return node->original && renderer && node->original->mesh == renderer->mesh && !is_restored(renderer) &&
           !node->rewrites_rig;
}

static Json source_node(const Writer *writer, const SavedNode *node) {
    return gltf_item(writer->source, "nodes", node->original->source_node);
}

// What an earlier bake stored for each of the node's primitives.
static Json stale_entries(const Writer *writer, const SavedNode *node) {
    return member_of(member_of(member_of(source_node(writer, node), "extensions"), LIGHTMAP_EXTENSION), "primitives");
}

static uint32_t source_mesh(const Writer *writer, const SavedNode *node) {
    return has_source_mesh(node) ? index_from(member_of(source_node(writer, node), "mesh").value) : NO_INDEX;
}

bool renderer_is_unchanged(const Entity *entity, const ModelNode *original) {
    const MeshRenderer *renderer = entity->renderer;
    if (!renderer) return !original->mesh;
    if (renderer->mesh != original->mesh || renderer->enabled == original->mesh_disabled ||
        renderer_lightmap(renderer) || original->lightmap)
        return false;
    for (uint32_t i = 0; i < renderer->mesh->primitive_count; i++)
        if (replacement(renderer, &renderer->mesh->primitives[i])) return false;
    return true;
}

static void add_piece(Meshes *meshes, json_t *primitives, json_t *json, const MeshRenderer *renderer, uint32_t index) {
    Writer *writer = meshes->writer;
    Piece piece = {index, NO_INDEX};
    json = push(writer, primitives, json);
    if (index != NO_INDEX && is_baked(renderer, index))
        piece.uv_set = add_lightmap_set(writer, json, drawn_mesh(renderer)->primitives[index].geometry);
    succeeds(writer, array_push(writer->cx, &meshes->pieces, piece));
}

static json_t *mesh_from_asset(Meshes *meshes, const SavedNode *node) {
    Writer *writer = meshes->writer;
    const MeshRenderer *renderer = node->entity->renderer;
    const Mesh *mesh = drawn_mesh(renderer);
    json_t *json = json_object(), *primitives = list_in(writer, json, "primitives");
    put_name(writer, json, renderer->mesh->name);
    for (uint32_t i = 0; i < mesh->primitive_count && !writer->failed; i++) {
        const Primitive *primitive = &mesh->primitives[i];
        const Material *material = replacement(renderer, primitive);
        if (!material) material = primitive->material;
        json_t *index = material ? write_material(writer, material) : NULL;
        add_piece(meshes, primitives, write_rigged_primitive(writer, node, i, index), renderer, i);
    }
    return json;
}

// Each of the file's primitives in turn gives way to its pieces. One that has none stays as it is.
static json_t *mesh_from_source(Meshes *meshes, const SavedNode *node) {
    Writer *writer = meshes->writer;
    const MeshRenderer *renderer = node->entity->renderer;
    const Mesh *mesh = drawn_mesh(renderer);
    Json source = gltf_item(writer->source, "meshes", source_mesh(writer, node));
    Json slots = member_of(source, "primitives");

    // A chain through the pieces of each slot.
    OWNED uint32_t *first = NEW(writer->cx, uint32_t, length_of(slots) + (size_t)mesh->primitive_count);
    if (!succeeds(writer, first)) return NULL;
    uint32_t *next = first + length_of(slots);
    memset(first, 0xff, length_of(slots) * sizeof *first);
    for (uint32_t i = mesh->primitive_count; i--;) {
        next[i] = first[mesh->primitives[i].slot];
        first[mesh->primitives[i].slot] = i;
    }

    json_t *json = json_deep_copy(source.value), *primitives = put(writer, json, "primitives", json_array());
    for (uint32_t slot = 0; slot < length_of(slots) && !writer->failed; slot++) {
        if (first[slot] == NO_INDEX) {
            add_piece(meshes, primitives, json_deep_copy(item_of(slots, slot).value), renderer, NO_INDEX);
            continue;
        }
        SCOPED(gltf_primitive_close) GltfPrimitive stored = {0};
        if (!succeeds(writer, gltf_primitive_open(writer->cx, writer->source, item_of(slots, slot), &stored))) break;
        uint32_t stale_set = index_from(member_of(item_of(stale_entries(writer, node), slot), "texCoord").value);
        // A set that is kept as the lightmap's is written once.
        if (stale_set == NO_INDEX && is_baked(renderer, first[slot]) && renderer_lightmap(renderer)->cache_key.own_uvs)
            stale_set = 1;
        for (uint32_t i = first[slot]; i != NO_INDEX; i = next[i]) {
            const Material *material = replacement(renderer, &mesh->primitives[i]);
            json_t *piece = resample_primitive(writer, &stored, mesh->primitives[i].geometry,
                                               material ? write_material(writer, material) : NULL, stale_set);
            add_piece(meshes, primitives, piece, renderer, i);
        }
    }
    return json;
}

static uint64_t variant_key(const Writer *writer, const SavedNode *node) {
    const MeshRenderer *renderer = node->entity->renderer;
    const Mesh *mesh = drawn_mesh(renderer);
    uint64_t key = hash_u64(hash_u64(pointer_key(mesh) | node->has_skin) ^ source_mesh(writer, node));
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        key = hash_u64(key ^ (pointer_key(replacement(renderer, &mesh->primitives[i])) | is_baked(renderer, i)));
    return key;
}

// The first variant of a mesh that nothing else uses takes its place, so that indices into the list still hold.
static const Variant *variant_for(Meshes *meshes, const SavedNode *node) {
    Writer *writer = meshes->writer;
    uint64_t key = variant_key(writer, node);
    uint32_t known = map_get(&meshes->variant_by_key, key);
    if (known != MAP_ABSENT) return &meshes->variants.at[known];

    Variant variant = {.mesh = source_mesh(writer, node), .first_piece = meshes->pieces.count};
    json_t *json = has_source_mesh(node) ? mesh_from_source(meshes, node) : mesh_from_asset(meshes, node);
    variant.piece_count = meshes->pieces.count - variant.first_piece;
    if (variant.mesh != NO_INDEX && !meshes->taken[variant.mesh]) {
        meshes->taken[variant.mesh] = true;
        replace_item(writer, "meshes", variant.mesh, json);
    } else {
        variant.mesh = count_in(writer, "meshes");
        json_decref(add_item(writer, "meshes", json));
    }
    bool kept = map_put(writer->cx, &meshes->variant_by_key, key, (uint32_t)meshes->variants.count) &&
                array_push(writer->cx, &meshes->variants, variant);
    return succeeds(writer, kept) ? &meshes->variants.at[meshes->variants.count - 1] : NULL;
}

static void write_entries(Meshes *meshes, json_t *node, const Variant *variant, const Lightmap *lightmap,
                          const Lightings *lightings) {
    Writer *writer = meshes->writer;
    uint32_t first_page = 0;
    for (size_t i = 0; lightings->at[i] != lightmap->lighting; i++) first_page += lightings->at[i]->page_count;
    json_t *entries = list_in(writer, extension_in(writer, node, LIGHTMAP_EXTENSION), "primitives");
    for (size_t i = 0; i < variant->piece_count; i++) {
        Piece piece = meshes->pieces.at[variant->first_piece + i];
        json_t *entry = push(writer, entries, piece.uv_set == NO_INDEX ? json_null() : json_object());
        if (piece.uv_set != NO_INDEX)
            write_lightmap_entry(writer, entry, lightmap, piece.primitive, piece.uv_set, first_page);
    }
}

static bool keeps_its_mesh(const SavedNode *node) {
    return node->original && node->mesh_node == node->index && !node->rewrites_rig &&
           renderer_is_unchanged(node->entity, node->original);
}

// Takes the mesh from each node that gets another, to see which of the source's are still in use.
static void release_meshes(Meshes *meshes, const SavedNodes *nodes, uint32_t source_count) {
    Writer *writer = meshes->writer;
    for (size_t i = 0; i < nodes->count; i++)
        if (!keeps_its_mesh(&nodes->at[i])) json_object_del(item_in(writer, "nodes", nodes->at[i].index), "mesh");
    for (uint32_t i = 0; i < count_in(writer, "nodes"); i++) {
        uint32_t mesh = index_from(json_object_get(item_in(writer, "nodes", i), "mesh"));
        if (mesh < source_count) meshes->taken[mesh] = true;
    }
}

void write_meshes(Writer *writer, const SavedNodes *nodes, const Lightings *lightings, const Identities *identities) {
    uint32_t source_count = count_in(writer, "meshes");
    SCOPED(meshes_free) Meshes meshes = {.writer = writer, .taken = NEW(writer->cx, bool, source_count)};
    if (!succeeds(writer, meshes.taken)) return;
    release_meshes(&meshes, nodes, source_count);

    for (size_t i = 0; i < nodes->count && !writer->failed; i++) {
        const SavedNode *node = &nodes->at[i];
        const MeshRenderer *renderer = node->entity->renderer;
        json_t *json = item_in(writer, "nodes", node->mesh_node);
        if (keeps_its_mesh(node)) continue;
        bool drawn = renderer && (renderer->mesh->primitive_count || has_source_mesh(node));
        const Variant *variant = drawn ? variant_for(&meshes, node) : NULL;
        if (!variant) continue;
        put(writer, json, "mesh", json_integer(variant->mesh));
        if (!renderer_lightmap(renderer)) continue;
        write_entries(&meshes, json, variant, renderer_lightmap(renderer), lightings);
        write_cache_key(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), renderer_lightmap(renderer),
                        identity_of(identities, node->entity));
    }
}
