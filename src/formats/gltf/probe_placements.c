#include "formats/gltf/probe_placements.h"

#include "formats/gltf/lighting.h"
#include "formats/gltf/probes.h"
#include "formats/gltf/reflections.h"

// Volumes could all name the same records, so that a small file would fill the memory.
#define PROBE_BYTES_RATIO 256

// ---- Out ----

typedef struct Placing {
    const BakedLighting *lighting;
    Affine scene_from_bake;
    const SavedNode *node; // Or null.
    bool shown;
} Placing;
typedef ARRAY(Placing) Placings;

// A volume stays hidden only where a node, or an entity's record, can say so.
static bool list_placings(Context *cx, World *world, const SavedNodes *nodes, bool is_saved_world, Placings *placings) {
    const PlacedProbes *placed;
    for (size_t i = 0; (placed = world_probes_at(world, i)); i++) {
        Entity *owner = placed->owner;
        Placing placing = {placed->lighting, AFFINE_IDENTITY, owner ? saved_node_of(nodes, owner) : NULL,
                           placed_probes_are_shown(placed)};
        bool is_kept = placing.shown || is_saved_world || (placing.node && !entity_placement(owner)->active);
        if (is_kept && placed_probes_transform(placed, &placing.scene_from_bake) && !array_push(cx, placings, placing))
            return false;
    }
    return true;
}

// Its place in "probeVolumes", where it is added unless it is there already.
static uint32_t write_volume_once(Writer *writer, json_t *extension, Map *written, const BakedLighting *lighting) {
    uint32_t index = map_get(written, pointer_key(lighting));
    if (index != MAP_ABSENT) return index;
    index = (uint32_t)written->count;
    write_probes(writer, push(writer, list_in(writer, extension, "probeVolumes"), json_object()), lighting);
    succeeds(writer, map_put(writer->cx, written, pointer_key(lighting), index));
    return index;
}

void write_probe_placements(Writer *writer, World *world, const SavedNodes *nodes, const Affine *scene_from_bake,
                            bool is_saved_world) {
    OWNED Placings placings = {0};
    if (!succeeds(writer, list_placings(writer->cx, world, nodes, is_saved_world, &placings)) || !placings.count)
        return;
    const Placing *main = placings.at;
    for (size_t i = placings.count; i--;)
        if (placings.at[i].shown) main = &placings.at[i];
    json_t *extension = extension_in(writer, writer->root, LIGHTMAP_EXTENSION);
    write_probes(writer, object_in(writer, extension, "probes"), main->lighting);
    if (placings.count == 1 && main->shown && !(is_saved_world && main->node) &&
        same_bits(&main->scene_from_bake, scene_from_bake, sizeof(Affine)))
        return;

    OWNED Map written = {0};
    for (const Placing *placing = placings.at; placing < placings.at + placings.count; placing++) {
        json_t *json = push(writer, list_in(writer, extension, "probePlacements"), json_object());
        if (placing->lighting != main->lighting)
            put(writer, json, "volume",
                json_integer(write_volume_once(writer, extension, &written, placing->lighting)));
        if (placing->node) put(writer, json, "node", json_integer(placing->node->index));
        write_bake_matrix(writer, json, &placing->scene_from_bake);
    }
}

// ---- In ----

typedef struct Reader {
    ModelAsset *model;
    ARRAY(BakedLighting *) volumes; // Held: one for each of "probeVolumes", with nothing else in it.
    Affine *model_from_node;
    Map node_by_source;
} Reader;

static void reader_free(Reader *reader) {
    for (size_t i = 0; i < reader->volumes.count; i++) release(reader->volumes.at[i]);
    array_free(&reader->volumes);
    mem_free(reader->model_from_node);
    map_free(&reader->node_by_source);
}

static bool read_volumes(Context *cx, const GltfDocument *document, Json extension, Reader *reader) {
    Json list;
    if (!field_objects(cx, extension, "probeVolumes", &list) || !array_reserve(cx, &reader->volumes, length_of(list)))
        return false;
    double image_bytes = 0;
    for (uint32_t i = 0; i < length_of(list); i++) image_bytes += reflection_bytes(item_of(list, i));
    if (!check_unpacked_size(cx, document, list, image_bytes)) return false;

    const BakedLighting *main = reader->model->lighting;
    size_t bytes = 0;
    for (uint32_t i = 0; i < length_of(list); i++) {
        BakedLighting *lighting = reader->volumes.at[reader->volumes.count++] = baked_lighting_create(cx, NULL);
        if (!lighting || !baked_lighting_name_groups(cx, lighting, main->group_names, main->group_count) ||
            !read_probes(cx, document, item_of(list, i), lighting))
            return false;
        size_t layers = 1;
        for (uint32_t k = 0; lighting->probes.groups && k < lighting->group_count; k++)
            layers += lighting->probes.groups[k].probes != NULL;
        bytes +=
            layers * lighting->probes.probe_count * sizeof(Probe) + lighting->probes.cell_count * sizeof(ProbeCell);
        if (bytes / PROBE_BYTES_RATIO > document->source_bytes)
            return fail_field(cx, list, NULL, LX_ERROR_LIMIT, "would take over %d times the file's size",
                              PROBE_BYTES_RATIO);
    }
    return true;
}

static bool add_probes(Context *cx, ModelAsset *model, ModelProbes probes) {
    return !has_probes(probes.lighting) || (array_push(cx, &model->probes, probes) && retain(probes.lighting));
}

static bool read_placement(Context *cx, const GltfDocument *document, Json json, const Reader *reader) {
    uint32_t volume = NO_INDEX, source = NO_INDEX;
    ModelProbes probes = {.node = NO_INDEX};
    if (!field_index(cx, json, "volume", (uint32_t)reader->volumes.count, &volume) ||
        !field_index(cx, json, "node", gltf_count(document, "nodes"), &source) ||
        !read_bake_matrix(cx, json, &probes.model_from_bake))
        return false;
    probes.lighting = volume == NO_INDEX ? reader->model->lighting : reader->volumes.at[volume];
    if (source != NO_INDEX) {
        Affine node_from_model;
        probes.node = map_get(&reader->node_by_source, source);
        // It is of another scene, or has no size.
        if (probes.node == MAP_ABSENT || !affine_invert(&reader->model_from_node[probes.node], &node_from_model))
            return true;
        probes.node_from_bake = affine_multiply(&node_from_model, &probes.model_from_bake);
    }
    return add_probes(cx, reader->model, probes);
}

bool read_probe_placements(Context *cx, const GltfDocument *document, Json extension, ModelAsset *model) {
    BakedLighting *lighting = model->lighting;
    Json main, placements;
    if (!field_object(cx, extension, "probes", &main) || (main.value && !read_probes(cx, document, main, lighting)) ||
        !field_objects(cx, extension, "probePlacements", &placements))
        return false;
    if (!length_of(placements))
        return add_probes(cx, model, (ModelProbes){lighting, NO_INDEX, .model_from_bake = lighting->scene_from_bake});

    SCOPED(reader_free) Reader reader = {model, .model_from_node = model_node_transforms(cx, model)};
    if (!reader.model_from_node || !read_volumes(cx, document, extension, &reader)) return false;
    for (uint32_t i = (uint32_t)model->nodes.count;
         i--;) { // A file's node may give several, of which the first counts.
        uint32_t source = model->nodes.at[i].source_node;
        if (source != NO_INDEX && !map_put(cx, &reader.node_by_source, source, i)) return false;
    }
    for (uint32_t i = 0; i < length_of(placements); i++)
        if (!read_placement(cx, document, item_of(placements, i), &reader)) return false;
    return true;
}
