#include "bake/incremental/rebake.h"

#include "asset/cache_key.h"
#include "os/clock.h"

static bool is_baked(const MeshInstance *instance) {
    return (instance->shown || instance->lod.level) && !instance->movable;
}

static bool set_aside_absent(Context *cx, Rebake *rebake, MeshInstances *meshes) {
    for (size_t i = 0; rebake->partial && i < meshes->count; i++) {
        if (is_baked(&meshes->at[i]) || !meshes->at[i].lightmap) continue;
        if (!array_push(cx, &rebake->absent, meshes->at[i])) return false;
        meshes->at[i] = (MeshInstance){0};
    }
    size_t kept = 0;
    for (size_t i = 0; i < meshes->count; i++) {
        if (is_baked(&meshes->at[i]))
            meshes->at[kept++] = meshes->at[i];
        else
            mesh_instance_free(&meshes->at[i]);
    }
    meshes->count = kept;
    return true;
}

static bool add_items(Context *cx, Rebake *rebake, MeshInstances *meshes) {
    for (size_t i = 0; i < meshes->count; i++) {
        MeshInstance *instance = &meshes->at[i];
        bool selected = is_baked(instance) && (!rebake->partial || instance->selected);
        if (!array_push(cx, &rebake->items,
                        (RebakeItem){.instance = instance, .former = TAKE(instance->lightmap), .selected = selected}))
            return false;
    }
    return true;
}

bool rebake_open(Context *cx, Rebake *rebake, SceneDesc *desc) {
    rebake->started = os_clock_seconds();
    rebake->partial = desc->has_selection;
    scene_desc_drop_probes(desc);
    desc->bakes.count = 0;
    return set_aside_absent(cx, rebake, &desc->meshes) && add_items(cx, rebake, &desc->meshes) &&
           add_items(cx, rebake, &rebake->absent);
}

void rebake_free(Rebake *rebake) {
    for (size_t i = 0; i < rebake->items.count; i++) release(rebake->items.at[i].former);
    array_free(&rebake->items);
    for (size_t i = 0; i < rebake->absent.count; i++) mesh_instance_free(&rebake->absent.at[i]);
    array_free(&rebake->absent);
    release(TAKE(rebake->held));
}

const BakedLighting *rebake_kept_texels(const Rebake *rebake) {
    for (size_t i = 0; i < rebake->items.count; i++)
        if (rebake->items.at[i].action == REBAKE_KEEP) return rebake->items.at[i].former->lighting;
    return NULL;
}

static bool keep_dark_sides(Context *cx, const RebakeItem *item, BakedLighting *lighting) {
    const MeshLayout *layout = item->instance->lightmap->layout;
    FOR_EACH_RECT(layout) {
        const AtlasRect *former =
            &item->former->layout->primitives[primitive].sides[rect - layout->primitives[primitive].sides];
        if (!rect_is_lit(item->former->lighting, former) && !mark_rect_dark(cx, lighting, rect)) return false;
    }
    return true;
}

bool rebake_close(Context *cx, Rebake *rebake, BakedLighting *lighting) {
    for (size_t i = 0; i < rebake->items.count; i++)
        if (rebake->items.at[i].action == REBAKE_KEEP && !keep_dark_sides(cx, &rebake->items.at[i], lighting))
            return false;
    return true;
}
