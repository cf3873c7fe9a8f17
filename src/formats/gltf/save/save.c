#include "formats/gltf.h"

#include "formats/gltf/component_fields.h"
#include "formats/gltf/entities.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/probe_placements.h"
#include "formats/gltf/save/light_links.h"
#include "formats/gltf/save/steps.h"
#include "world/staleness.h"

// The oldest model that came from a glTF file. The output is its document, changed.
static const Entity *source_model(const World *world) {
    const Entity *entity = world_oldest(world);
    while (entity && !(entity->model && entity->model->asset && entity->model->asset->source)) entity = entity->newer;
    return entity;
}

// For a world with no such model: the unit that its oldest .vox file was loaded with.
static float vox_meters_per_unit(const World *world) {
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer)
        if (entity->model && entity->model->asset && entity->model->asset->voxel_frames)
            return (float)entity->model->asset->scale;
    return 1;
}

static bool note_lighting(Context *cx, Lightings *lightings, const BakedLighting *lighting) {
    for (size_t i = 0; i < lightings->count; i++)
        if (lightings->at[i] == lighting) return true;
    return !lighting || array_push(cx, lightings, lighting);
}

static bool list_lightings(Context *cx, World *world, Lightings *lightings, Affine *world_from_first) {
    bool ok = note_lighting(cx, lightings, world_active_lighting(world, world_from_first));
    for (const Entity *entity = world_oldest(world); ok && entity; entity = entity->newer)
        if (entity_lightmap(entity)) ok = note_lighting(cx, lightings, entity_lightmap(entity)->lighting);
    return ok;
}

// With the sky and sun that the pages or probes hold. The rest shapes frames alone, and may have been changed since.
static Environment with_baked_light(const Environment *active, const Environment *baked) {
    Environment environment = {active->settings, baked->sky};
#define AS_BAKED(field) (environment.settings.field = baked->settings.field)
    AS_BAKED(enabled), AS_BAKED(sky_nits), AS_BAKED(sky_intensity), AS_BAKED(sky_rotation_degrees);
    AS_BAKED(has_ground), AS_BAKED(ground_nits);
    AS_BAKED(toward_sun), AS_BAKED(sun_color), AS_BAKED(sun_lux), AS_BAKED(sun_radius_degrees), AS_BAKED(sun_mode);
    return environment;
}

static void write_root(Writer *writer, World *world, const Lightings *lightings, const Affine *world_from_first) {
    json_t *extension = extension_in(writer, writer->root, LIGHTMAP_EXTENSION);
    for (size_t i = 0; i < lightings->count; i++) write_pages(writer, extension, lightings->at[i]);
    const Entity *active = world_active_environment(world);
    if (lightings->count) {
        Environment environment = lightings->at[0]->environment;
        if (active && !lightings->at[0]->page_count && !lightings->at[0]->probes.probe_count) {
            environment = *active->environment;
        } else if (active) {
            environment = with_baked_light(active->environment, &environment);
        }
        write_environment(writer, extension, &environment);
        write_shadowmask_channel(writer, extension, "sunShadowmaskChannel", lightings->at[0]->sun_shadowmask_channel);
        write_options(writer, extension, &lightings->at[0]->options);
        write_bake_matrix(writer, extension, world_from_first);
        if (!world_is_as_baked(world)) put(writer, extension, "stale", json_true());
    } else if (active) {
        write_environment(writer, extension, active->environment);
    }

    const Entity *stack = world_default_post_process(world);
    if (!stack) stack = world_active_post_process(world);
    if (stack)
        write_fields(writer, object_in(writer, extension, "postProcess"), POST_PROCESS_FIELDS, stack->post_process);

    const GltfDocument *source = writer->source;
    put(writer, extension, "lightScale", json_real(source ? source->light_scale : 1));
    if (writer->meters_per_unit != 1) put(writer, extension, "metersPerUnit", json_real(writer->meters_per_unit));
    if (source && source->settings) put(writer, extension, "settings", json_deep_copy(source->settings));
}

static void saved_nodes_free(SavedNodes *nodes) {
    array_free(nodes);
    map_free(&nodes->by_entity);
    map_free(&nodes->node_by_camera);
    map_free(&nodes->first_clip_by_model);
}

static bool save(Context *cx, World *world, const char *path, bool with_entities) {
    OWNED Lightings lightings = {0};
    SCOPED(saved_nodes_free) SavedNodes nodes = {0};
    Affine world_from_first;
    SCOPED(identities_free) Identities identities = {0};
    if (!identities_find(cx, world, &identities) || !list_lightings(cx, world, &lightings, &world_from_first))
        return false;

    const Entity *model = with_entities ? NULL : source_model(world);
    SCOPED(writer_close) Writer writer;
    writer_open(cx, model ? model->model->asset->source : NULL, &writer);
    if (!with_entities && !model) writer.meters_per_unit = vox_meters_per_unit(world);
    json_t *extension = extension_in(&writer, writer.root, LIGHTMAP_EXTENSION);
    json_object_clear(extension);
    put(&writer, extension, "version", json_integer(LIGHTMAP_VERSION));
    list_in(&writer, extension, "pages");

    begin_light_links(&writer, world);
    write_nodes(&writer, world, model, with_entities, &nodes);
    write_skeletons(&writer, world, model, &nodes);
    write_meshes(&writer, &nodes, &lightings, &identities);
    write_emission_links(&writer, world, &nodes);
    write_morph_weights(&writer, &nodes);
    write_animations(&writer, world, model, &nodes);
    write_root(&writer, world, &lightings, &world_from_first);
    write_probe_placements(&writer, world, &nodes, &world_from_first, with_entities);
    if (with_entities)
        write_entity_records(&writer, world, &nodes);
    else
        write_extra_components(&writer, world, &nodes);
    sweep(&writer);
    return writer_save(&writer, path);
}

bool gltf_save(Context *cx, World *world, const char *path) { return save(cx, world, path, false); }
bool gltf_save_world(Context *cx, World *world, const char *path) { return save(cx, world, path, true); }
