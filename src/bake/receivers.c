// Decides what gets a lightmap, and has it laid out.
#include "bake/layout.h"
#include "bake/stages.h"

#include <unistd.h>

// At the height of the finish, with directional pages.
#define BYTES_A_CELL 184

float primitive_density(const PlacedMesh *placed, const Primitive *primitive) {
    const Material *material = placed->materials[primitive->slot];
    lx_role role = material->role == LX_ROLE_INHERIT ? placed->role : material->role;
    if (role != LX_ROLE_RECEIVER || material->unlit) return 0;
    return placed->density * (material->density > 0 ? material->density : 1);
}

// Cells are numbered in 30 bits, and may take half of the machine's memory.
static uint64_t texel_limit(void) {
    uint64_t fitting = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2 / BYTES_A_CELL;
    return fitting < MAX_CELLS ? fitting : MAX_CELLS;
}

typedef struct Receivers {
    Receiver *at;
    PlacedMesh **placed;
    ReceiverPrimitive *primitives;
    size_t count;
} Receivers;

static void receivers_free(Receivers *receivers) {
    mem_free(receivers->at);
    mem_free(receivers->placed);
    mem_free(receivers->primitives);
}

static void list_receivers(Snapshot *set, const Survey *survey, Receivers *receivers) {
    size_t part = 0;
    for (size_t i = 0; i < set->meshes.count; i++) {
        PlacedMesh *placed = &set->meshes.at[i];
        Receiver receiver = {placed->name, placed->mesh, placed->world_from_local, &receivers->primitives[part]};
        bool receives = false;
        for (uint32_t k = 0; k < placed->mesh->primitive_count; k++, part++) {
            receivers->primitives[part] =
                (ReceiverPrimitive){primitive_density(placed, &placed->mesh->primitives[k]), survey->at[part]};
            receives |= receivers->primitives[part].density > 0;
        }
        if (!receives) continue;
        receivers->placed[receivers->count] = placed;
        receivers->at[receivers->count++] = receiver;
    }
}

static bool create_lighting(Context *cx, Bake *bake, const Layout *layout) {
    BakedLighting *lighting = bake->lighting = baked_lighting_create(cx, (uint32_t)layout->pages.count);
    if (!lighting) return false;
    lighting->environment = bake->set.environment;
    retain(lighting->environment.sky);
    lighting->options = bake->options;
    lighting->options.texels_per_meter = layout->texels_per_meter;
    lighting->options.progress = NULL;
    lighting->options.progress_user = NULL;
    lighting->options.checkpoint_path = lighting->options.scratch_folder = NULL;
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        lighting->pages[i] =
            (LightmapPage){.width = layout->pages.at[i].width, .height = layout->pages.at[i].height, .scale = 1};
        bake->report.page_texels += (uint64_t)lighting->pages[i].width * lighting->pages[i].height;
    }
    return true;
}

bool lay_out_receivers(Context *cx, Bake *bake) {
    Snapshot *set = &bake->set;
    SCOPED(survey_free) Survey survey = {0};
    if (!scheduler_announce(cx, &bake->scheduler, "survey", 0) || !survey_sides_in_use(cx, bake, &survey)) return false;

    SCOPED(receivers_free)
    Receivers receivers = {NEW(cx, Receiver, set->meshes.count), NEW(cx, PlacedMesh *, set->meshes.count),
                           NEW(cx, ReceiverPrimitive, survey.count), 0};
    if (!receivers.at || !receivers.placed || !receivers.primitives) return false;
    list_receivers(set, &survey, &receivers);

    SCOPED(layout_free) Layout layout = {0};
    double start = clock_seconds();
    if (!scheduler_announce(cx, &bake->scheduler, "unwrap", 0.01f)) return false;
    if (receivers.count && !layout_build(cx, receivers.at, receivers.count, &bake->options, texel_limit(), &layout))
        return false;
    bake->report.unwrap_seconds = clock_seconds() - start;
    if (!create_lighting(cx, bake, &layout)) return false;

    for (size_t i = 0; i < receivers.count; i++) {
        receivers.placed[i]->lightmap = retain(layout.lightmaps.at[i]);
        receivers.placed[i]->lightmap->lighting = retain(bake->lighting);
    }
    for (size_t i = 0; i < set->lights.count; i++)
        if (set->lights.at[i].light.mode == LX_LIGHT_BAKED) set->lights.at[i].baked_in = retain(bake->lighting);

    lx_bake_report *report = &bake->report;
    report->receivers = (uint32_t)receivers.count;
    report->charts = layout.chart_count;
    report->pages = (uint32_t)layout.pages.count;
    report->texels_per_meter = layout.texels_per_meter;
    report->surface_area = layout.surface_area;
    report->memory_bytes = report->page_texels * BYTES_A_CELL;
    return true;
}
