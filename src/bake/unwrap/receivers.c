// Decides what gets a lightmap, and has it laid out.
#include "bake/bake.h"
#include "bake/stages.h"
#include "bake/unwrap/obstacles.h"

#include "base/side_job.h"
#include "os/clock.h"

float primitive_density(const MeshInstance *placed, const Primitive *primitive) {
    const Material *material = placed->materials[primitive->slot];
    lx_role role = material->role == LX_ROLE_INHERIT ? placed->role : material->role;
    if (role != LX_ROLE_RECEIVER || material->unlit) return 0;
    return placed->density * (material->density > 0 ? material->density : 1);
}

// Those with REBAKE_UNWRAP: first the ones to be unwrapped, and then those that bring their own UVs.
typedef struct Receivers {
    Receiver *at;
    RebakeItem **items;
    ReceiverPrimitive *primitives;
    size_t count, unwrapped;
} Receivers;

static void receivers_free(Receivers *receivers) {
    mem_free(receivers->at);
    mem_free(receivers->items);
    mem_free(receivers->primitives);
}

static void list_receivers(Bake *bake, const VisibleSides *visible, bool own_uvs, Receivers *receivers) {
    size_t instance = 0;
    for (size_t i = 0; i < bake->desc.meshes.count; i++) {
        RebakeItem *item = &bake->rebake.items.at[i];
        const MeshInstance *placed = item->instance;
        Receiver receiver = {placed->name, placed->mesh, placed->world_from_local, &receivers->primitives[instance],
                             placed->lod};
        for (uint32_t k = 0; k < placed->mesh->primitive_count; k++, instance++)
            receivers->primitives[instance] = (ReceiverPrimitive){
                primitive_density(placed, &placed->mesh->primitives[k]), visible->of_primitive.at[instance]};
        if (item->action != REBAKE_UNWRAP || takes_own_uvs(bake, item) != own_uvs) continue;
        receivers->items[receivers->count] = item;
        receivers->at[receivers->count++] = receiver;
    }
}

static double primitive_area(const Mesh *mesh, uint32_t primitive, const Affine *world_from_local) {
    const Geometry *geometry = mesh->primitives[primitive].geometry;
    double area = 0;
    for (uint32_t i = 0; i < geometry->triangle_count; i++) area += world_area(geometry, i, world_from_local);
    return area;
}

// The fraction of the receivers' area that is to be unwrapped.
static double unwrapped_share(const Receivers *receivers) {
    if (receivers->unwrapped == receivers->count) return 1;
    double areas[2] = {0};
    for (size_t i = 0; i < receivers->count; i++) {
        const Receiver *receiver = &receivers->at[i];
        for (uint32_t k = 0; k < receiver->mesh->primitive_count; k++)
            areas[i < receivers->unwrapped] += primitive_area(receiver->mesh, k, &receiver->world_from_local);
    }
    return areas[1] / fmax(areas[0] + areas[1], 1e-30);
}

static bool leaves_size_open(const lx_bake_options *options) {
    return !options->resolution && options->texels_per_meter == 0;
}

// The earlier lighting of any receiver that keeps its UVs, or null.
static const BakedLighting *kept_lighting(const Rebake *rebake) {
    for (size_t i = 0; i < rebake->items.count; i++)
        if (keeps_its_place(&rebake->items.at[i])) return rebake->items.at[i].former->lighting;
    return NULL;
}

static uint64_t fraction_of(uint64_t texels, double fraction) { return (uint64_t)fmax((double)texels * fraction, 1); }

// New receivers get the density of those that keep their UVs, unless the options give one.
static bool build_layout(Context *cx, const Bake *bake, const Receivers *receivers, const Obstacles *obstacles,
                         Layout *layout) {
    const BakedLighting *kept = kept_lighting(&bake->rebake);
    lx_bake_options options = bake->options;
    uint64_t limit = texel_limit();
    if (kept && leaves_size_open(&options)) {
        // They may come from a file, which can say anything.
        options.resolution = kept->options.resolution ? minu(maxu(kept->options.resolution, 32), options.page_size) : 0;
        options.texels_per_meter = minf(kept->options.texels_per_meter, 1e6f);
        if (!options.resolution && options.max_texels < limit) limit = options.max_texels;
    }
    double fraction = unwrapped_share(receivers);
    lx_bake_options first = options, second = options;
    first.max_texels = fraction_of(options.max_texels, fmax(fraction, 0.1));
    second.max_texels = fraction_of(options.max_texels, 1 - fraction);
    size_t unwrapped = receivers->unwrapped;
    return (!unwrapped || layout_build(cx, receivers->at, unwrapped, obstacles, &first,
                                       fraction_of(limit, fmax(fraction, 0.1)), layout)) &&
           (unwrapped == receivers->count ||
            layout_add_own_uvs(cx, receivers->at + unwrapped, receivers->count - unwrapped, &second,
                               fraction_of(limit, fmax(1 - fraction, 0.1)), layout));
}

static bool adopt_layout(Context *cx, const Bake *bake, const Receivers *receivers, const Layout *layout) {
    const BakedLighting *kept = leaves_size_open(&bake->options) ? kept_lighting(&bake->rebake) : NULL;
    for (size_t i = 0; i < receivers->count; i++) {
        Lightmap *lightmap = receivers->items[i]->instance->lightmap =
            lightmap_create(cx, layout->lightmaps.at[i], NULL);
        if (!lightmap) return false;
        lightmap->cache_key = (CacheKey){.own_uvs = i >= receivers->unwrapped,
                                         .resolution = (kept ? &kept->options : &bake->options)->resolution,
                                         .asked_density = bake->options.texels_per_meter,
                                         .texels_per_meter = layout->texels_per_meter};
    }
    return true;
}

// A partial rebake leaves the options of the bake that it adds to.
static void describe_lighting(Bake *bake, const Layout *layout) {
    BakedLighting *lighting = bake->lighting;
    const BakedLighting *kept = kept_lighting(&bake->rebake);
    bool holds = rebake_kept_texels(&bake->rebake);
    lighting->environment = bake->desc.environment;
    retain(lighting->environment.sky);
    lighting->options = kept && holds ? kept->options : bake->options;
    lighting->options.texels_per_meter = kept ? kept->options.texels_per_meter : layout->texels_per_meter;
    if (kept && leaves_size_open(&bake->options)) lighting->options.resolution = kept->options.resolution;
    lighting->options.progress = NULL;
    lighting->options.progress_user = NULL;
    lighting->options.checkpoint_path = lighting->options.scratch_folder = NULL;
    lighting->options.only = NULL;
    lighting->options.only_count = 0;
    const LightInstance *first = bake->desc.lights.at;
    if (is_mixed_sun(&bake->desc, first)) lighting->sun_shadowmask_channel = first->shadowmask_channel;
}

static bool report_layout(Context *cx, Bake *bake, const Layout *layout) {
    lx_bake_report *report = &bake->report;
    report->charts = layout->chart_count;
    report->surface_area = layout->surface_area;
    report->texels_per_meter =
        layout->lightmaps.count ? layout->texels_per_meter : bake->lighting->options.texels_per_meter;
    for (size_t i = 0; i < bake->desc.meshes.count; i++) {
        const MeshInstance *placed = &bake->desc.meshes.at[i];
        report->receivers += bake->rebake.items.at[i].action >= REBAKE_RETRACE;
        if (bake->rebake.items.at[i].action != REBAKE_RETRACE) continue;
        report->relit_receivers++;
        report->charts += placed->lightmap->cache_key.charts;
        FOR_EACH_RECT(placed->lightmap->layout) {
            report->surface_area +=
                primitive_area(placed->lightmap->layout->mesh, primitive, &placed->world_from_local);
        }
    }
    report->pages = bake->lighting->page_count;
    for (uint32_t i = 0; i < report->pages; i++)
        report->page_texels += (uint64_t)bake->lighting->pages[i].width * bake->lighting->pages[i].height;
    tell_of_texel_limit(cx, bake, leaves_size_open(&bake->options));
    if (!estimate_memory(cx, bake, &report->memory_bytes)) return false;
    return report->page_texels <= MAX_ATLAS_TEXELS ||
           fail(cx, LX_ERROR_LIMIT, "the pages would pass the limit of %u texels; clear them, and bake all",
                MAX_ATLAS_TEXELS);
}

static bool unwraps_any(const Bake *bake) {
    const RebakeItem *items = bake->rebake.items.at;
    for (size_t i = 0; i < bake->desc.meshes.count; i++)
        if (items[i].action == REBAKE_UNWRAP && !takes_own_uvs(bake, &items[i])) return true;
    return false;
}

typedef struct ObstacleJob {
    const SceneDesc *desc;
    Obstacles *obstacles;
} ObstacleJob;

static bool build_obstacles(Context *cx, void *user) {
    const ObstacleJob *job = user;
    return obstacles_build(cx, job->desc, job->obstacles);
}

bool lay_out_receivers(Context *cx, Bake *bake) {
    SceneDesc *set = &bake->desc;
    SCOPED(visible_sides_free) VisibleSides visible = {0};
    SCOPED(obstacles_free) Obstacles obstacles = {0};
    ObstacleJob job = {set, &obstacles};
    SCOPED(side_job_wait) SideJob indexing = {0};
    if (unwraps_any(bake)) side_job_start(cx, &indexing, build_obstacles, &job);
    if (!find_visible_sides(cx, bake, &visible) || !side_job_finish(cx, &indexing)) return false;

    SCOPED(receivers_free)
    Receivers receivers = {.at = NEW(cx, Receiver, set->meshes.count),
                           .items = NEW(cx, RebakeItem *, set->meshes.count),
                           .primitives = NEW(cx, ReceiverPrimitive, visible.of_primitive.count)};
    if (!receivers.at || !receivers.items || !receivers.primitives) return false;
    list_receivers(bake, &visible, false, &receivers);
    receivers.unwrapped = receivers.count;
    list_receivers(bake, &visible, true, &receivers);

    SCOPED(layout_free) Layout layout = {0};
    double start = os_clock_seconds();
    if (!scheduler_announce(cx, &bake->scheduler, "unwrap", 0.01f) ||
        !build_layout(cx, bake, &receivers, &obstacles, &layout))
        return false;
    bake->report.unwrap_seconds = os_clock_seconds() - start;
    if (!adopt_layout(cx, bake, &receivers, &layout) || !place_on_pages(cx, bake, &layout) ||
        !record_cache_keys(cx, bake))
        return false;
    describe_lighting(bake, &layout);
    for (size_t i = 0; i < set->lights.count; i++)
        if (set->lights.at[i].light.mode == LX_LIGHT_MODE_BAKED) set->lights.at[i].baked_in = retain(bake->lighting);
    return report_layout(cx, bake, &layout);
}
