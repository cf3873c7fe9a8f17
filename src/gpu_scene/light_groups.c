#include "gpu_scene/store.h"

_Static_assert(NO_GROUP == NONE, "kernels have the host's indices");

void group_store_free(GroupStore *store) {
    array_free(&store->weights);
    array_free(&store->pages);
    array_free(&store->probes);
    buffer_free(&store->weight_buffer);
    buffer_free(&store->page_buffer);
    buffer_free(&store->probe_buffer);
}

static vec3 baked_weight(const SceneDesc *desc, const BakedLighting *lighting, uint32_t group) {
    return group_weight(&desc->groups, find_group(&desc->groups, lighting->group_names[group].text));
}

static bool has_weights(const SceneDesc *desc, const BakedLighting *lighting) {
    for (uint32_t i = 0; i < lighting->group_count; i++)
        if (!is_unit_weight(baked_weight(desc, lighting, i))) return true;
    return desc->weather.exists;
}

static bool add_page_groups(Context *cx, GpuScene *scene, const SceneDesc *desc, const BakedLighting *lighting,
                            const LightmapPage *page, GroupRange *range) {
    GroupStore *store = &scene->store->groups;
    bool blends = page->groups && has_weights(desc, lighting);
    *range = (GroupRange){blends ? (uint32_t)store->pages.count : NONE, 0};
    size_t texels = (size_t)page->width * page->height;
    for (uint32_t i = 0; blends && i < lighting->group_count; i++) {
        const LightmapPage *group = &page->groups[i];
        vec3 weight = baked_weight(desc, lighting, i) * group->scale;
        if (!group->light || !(largest(weight) > 0)) continue;
        GroupPage row = {.weight = pack3(weight), .daylight = daylight_of_group(lighting->group_names[i].text)};
        range->count++;
        if (!scene_borrow(cx, scene, lighting, group->light, 8 * texels, &row.light) ||
            !scene_borrow(cx, scene, lighting, group->direction, 4 * texels, &row.direction) ||
            !array_push(cx, &store->pages, row))
            return false;
    }
    return true;
}

bool scene_add_probe_groups(Context *cx, GpuScene *scene, const SceneDesc *desc, const BakedLighting *lighting,
                            GroupRange *range) {
    GroupStore *store = &scene->store->groups;
    if (lighting->group_count) device_expect(scene->device, FEATURE_GROUPS);
    bool blends = lighting->probes.groups && has_weights(desc, lighting);
    *range = (GroupRange){blends ? (uint32_t)store->probes.count : NONE, 0};
    for (uint32_t i = 0; blends && i < lighting->group_count; i++) {
        const ProbeVolume *group = &lighting->probes.groups[i];
        vec3 weight = baked_weight(desc, lighting, i) * group->scale;
        if (!group->probes || !(largest(weight) > 0)) continue;
        GroupProbes row = {.weight = pack3(weight), .daylight = daylight_of_group(lighting->group_names[i].text)};
        range->count++;
        if (!scene_borrow(cx, scene, lighting, group->probes, group->probe_count * sizeof(Probe), &row.probes) ||
            !scene_borrow(cx, scene, lighting, group->lobes, group->probe_count * sizeof(ProbeLobes), &row.lobes) ||
            !array_push(cx, &store->probes, row))
            return false;
    }
    return true;
}

static bool send_weights(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    GroupStore *store = &scene->store->groups;
    bool any = false;
    store->weights.count = 0;
    for (uint32_t i = 0; i < desc->groups.count; i++) any |= !is_unit_weight(group_weight(&desc->groups, i));
    for (uint32_t i = 0; any && i < desc->groups.count; i++)
        if (!array_push(cx, &store->weights, pack3(group_weight(&desc->groups, i)))) return false;
    return SEND_ARRAY(cx, scene, store->weights, &store->weight_buffer, &scene->root.group_weights);
}

bool scene_set_groups(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    SceneStore *store = scene->store;
    if (store->options.for_bake && desc->groups.count) device_expect(scene->device, FEATURE_GROUPS);
    scene->root.sky_group = find_group(&desc->groups, SKY_GROUP);
    store->groups.pages.count = 0;
    for (size_t i = 0; i < scene->bakes.count; i++) {
        const BakedLighting *lighting = scene->bakes.at[i];
        if (lighting->group_count) device_expect(scene->device, FEATURE_GROUPS); // So the first weight stalls no frame.
        uint32_t index = store->bake_slots.at[bake_index(scene, lighting)].first_page;
        for (uint32_t k = 0; k < lighting->page_count; k++, index++) {
            GroupRange *range = &store->pages.at[index].groups, former = *range;
            if (!add_page_groups(cx, scene, desc, lighting, &lighting->pages[k], range) ||
                (!same_bits(range, &former, sizeof former) && !table_mark_dirty(cx, &store->page_table, index)))
                return false;
        }
    }
    return send_weights(cx, scene, desc) &&
           SEND_ARRAY(cx, scene, store->groups.pages, &store->groups.page_buffer, &scene->root.group_pages);
}
