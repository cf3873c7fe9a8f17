// Finds the light groups that a bake keeps apart, and the kinds of source that each has.
#include "bake/stages.h"

#include "asset/voxels.h"
#include "scene/light_groups.h"

#include <stdlib.h>

_Static_assert(MAX_LIGHT_GROUPS == LX_MAX_LIGHT_GROUPS, "kernels have room for all");

typedef struct Source {
    const char *group;
    bool is_named, is_baked_light, is_emission;
} Source;
typedef ARRAY(Source) Sources;

static const char *const AUTOMATIC[] = {SUN_GROUP, SKY_GROUP, LAMPS_GROUP, EMISSIVE_GROUP};

static size_t rank_of(const char *name) {
    size_t rank = 0;
    while (rank < COUNT_OF(AUTOMATIC) && strcmp(name, AUTOMATIC[rank]) != 0) rank++;
    return rank;
}

static bool add_emitter(Context *cx, const char *named, const Material *material, Sources *sources) {
    return !material || !material_emits(material) ||
           array_push(cx, sources,
                      (Source){group_of_emission(named, material, false), *named || *material->light_group,
                               .is_emission = true});
}

static bool sky_shines(const lx_environment *sky) {
    vec3 ground = sky->has_ground ? vec3_from(sky->ground_nits) : splat3(0);
    return largest(vec3_from(sky->sky_nits) + ground) * sky->sky_intensity > 0;
}

static bool list_sources(Context *cx, const SceneDesc *desc, Sources *sources) {
    if (sky_shines(&desc->environment.settings) && !array_push(cx, sources, (Source){SKY_GROUP, .is_emission = true}))
        return false;
    for (size_t i = 0; i < desc->lights.count; i++) {
        const LightInstance *light = &desc->lights.at[i];
        const char *named = light->light_group.text;
        if (!array_push(cx, sources,
                        (Source){group_of_light(named, &light->light, false), *named,
                                 .is_baked_light = light->light.mode == LX_LIGHT_MODE_BAKED}))
            return false;
    }
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const MeshInstance *mesh = &desc->meshes.at[i];
        for (uint32_t slot = 0; slot < mesh->material_count; slot++)
            if (!add_emitter(cx, mesh->light_group.text, mesh->materials[slot], sources)) return false;
    }
    for (size_t i = 0; i < desc->volumes.count; i++) {
        const VolumeInstance *volume = &desc->volumes.at[i];
        for (int slot = 0; slot < VOXEL_SLOTS; slot++)
            if (!add_emitter(cx, volume->light_group.text, volume->voxels->palette[slot].material, sources))
                return false;
    }
    return true;
}

static bool add_group(Context *cx, LightGroups *groups, const char *name) {
    if (find_group(groups, name) != NO_GROUP) return true;
    if (groups->count == MAX_LIGHT_GROUPS)
        return fail(
            cx, LX_ERROR_LIMIT,
            "\"%s\" would be light group %u, and the limit is %u, automatic ones included; give some of them one name",
            name, MAX_LIGHT_GROUPS + 1, MAX_LIGHT_GROUPS);
    return array_push(cx, groups, (LightGroup){group_name_from(name), {1, 1, 1}});
}

static bool keeps_texels_without_groups(const Rebake *rebake) {
    for (size_t i = 0; i < rebake->items.count; i++)
        if (rebake->items.at[i].action == REBAKE_KEEP && !rebake->items.at[i].former->lighting->group_count)
            return true;
    return false;
}

// Nobody asked for them, by an option or by a name.
static bool has_groups_for_weather(const BakedLighting *lighting) {
    for (uint32_t i = 0; i < lighting->group_count; i++)
        if (rank_of(lighting->group_names[i].text) == COUNT_OF(AUTOMATIC)) return false;
    return !lighting->options.light_groups;
}

// Texels that a partial rebake keeps bring their groups, even one whose sources have gone.
static bool add_kept_groups(Context *cx, Bake *bake, bool may_have_groups) {
    const BakedLighting *latest = NULL;
    for (size_t i = 0; i < bake->rebake.items.count; i++) {
        const RebakeItem *item = &bake->rebake.items.at[i];
        if (item->action != REBAKE_KEEP || item->former->lighting == latest) continue;
        latest = item->former->lighting;
        if (!may_have_groups && has_groups_for_weather(latest)) continue;
        for (uint32_t k = 0; k < latest->group_count; k++)
            if (!add_group(cx, &bake->desc.groups, latest->group_names[k].text)) return false;
    }
    return true;
}

static int automatic_first(const void *left, const void *right) {
    const char *a = ((const LightGroup *)left)->name.text, *b = ((const LightGroup *)right)->name.text;
    return rank_of(a) != rank_of(b) ? (int)rank_of(a) - (int)rank_of(b) : strcmp(a, b);
}

// Clouds weigh the groups of the sun and the sky, and make their own light from the sky's.
static bool weather_needs_groups(const SceneDesc *desc) {
    const lx_environment *sky = &desc->environment.settings;
    return desc->awaits_weather && largest(vec3_from(sky->sky_nits)) * sky->sky_intensity > 0;
}

bool plan_light_groups(Context *cx, Bake *bake) {
    LightGroups *groups = &bake->desc.groups;
    OWNED Sources sources = {0};
    groups->count = 0;
    bool may_have_groups = !keeps_texels_without_groups(&bake->rebake);
    if (!list_sources(cx, &bake->desc, &sources) || !add_kept_groups(cx, bake, may_have_groups)) return false;
    bool wanted = bake->options.light_groups || groups->count || (may_have_groups && weather_needs_groups(&bake->desc));
    for (size_t i = 0; i < sources.count; i++) wanted |= sources.at[i].is_named;
    for (size_t i = 0; wanted && i < sources.count; i++)
        if (!add_group(cx, groups, sources.at[i].group)) return false;
    if (groups->count > 1) qsort(groups->at, groups->count, sizeof *groups->at, automatic_first);

    for (size_t i = 0; i < sources.count; i++) {
        const Source *source = &sources.at[i];
        GroupTexels *group = &bake->groups[wanted ? find_group(groups, source->group) : 0];
        group->has_baked_lights |= source->is_baked_light;
        group->has_emission |= source->is_emission;
    }
    bake->report.light_groups = light_group_count(bake);
    bake->group_count = maxu(light_group_count(bake), 1);
    return true;
}
