// Runs the stages, and settles the density.
#include "bake/unwrap/plan.h"

#include "base/pool.h"

#include <inttypes.h>

#define MAX_ATTEMPTS 12
#define CLOSE_ENOUGH 0.94    // Of a budget of texels.
#define DRAW_CALL_SHARE 0.25 // Of max_texels: the most that is spent to keep a primitive from being split.
#define MIN_SQUARE_SIDE 4
#define MAX_OBJECT_WARNINGS 8

// A few are normal, at the poles of a sphere for one.
static void warn_of_degenerates(Context *cx, const Plan *plan) {
    uint32_t objects = 0;
    for (size_t i = 0; i < plan->groups.count; i++) {
        const Group *group = &plan->groups.at[i];
        uint64_t degenerate = 0, all = 0;
        for (uint32_t k = 0; k < group->mesh_count; k++) {
            degenerate += group->meshes[k].welded.degenerate_count;
            all += group->meshes[k].geometry->triangle_count;
        }
        if (4 * degenerate <= all || ++objects > MAX_OBJECT_WARNINGS) continue;
        log_warning(cx, "%s: %" PRIu64 " of %" PRIu64 " triangles are degenerate, with no area to light",
                    name_of(group->model), degenerate, all);
    }
    if (objects > MAX_OBJECT_WARNINGS)
        log_warning(cx, "%u more objects have many degenerate triangles", objects - MAX_OBJECT_WARNINGS);
}

typedef struct TexelDemand {
    double texels; // At one a metre.
    const Receiver *largest;
} TexelDemand;

static TexelDemand measure_texel_demand(const Plan *plan) {
    TexelDemand demand = {0};
    double most = -1;
    for (size_t i = 0; i < plan->groups.count; i++) {
        const Group *group = &plan->groups.at[i];
        double texels = 0;
        for (const UnwrapMesh *mesh = group->meshes; mesh < group->meshes + group->mesh_count; mesh++) {
            for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
                if (!mesh->sides[t] || mesh->welded.faces[t].area == 0) continue;
                // A needle has next to no area, yet cutting it to the size of a page makes many triangles.
                double meters = length(edge_vector(&mesh->welded, middle_edge(&mesh->welded, t)));
                texels += fmax(triangle_demand(mesh, t), pow(meters * mesh->density / plan->page_side, 2));
            }
        }
        demand.texels += texels;
        if (texels <= most) continue;
        most = texels;
        demand.largest = group->model;
    }
    return demand;
}

static void set_density(Plan *plan, float texels_per_meter) {
    for (size_t i = 0; i < plan->groups.count; i++) plan->groups.at[i].texels_per_meter = texels_per_meter;
}

static bool subdivide_job(Context *cx, void *user, size_t index) {
    const Plan *plan = user;
    return subdivide_group(cx, plan, &plan->groups.at[index]);
}

static bool chart_job(Context *cx, void *user, size_t index) {
    const Plan *plan = user;
    return grow_charts(cx, plan, &plan->meshes.at[index]);
}

static bool make_charts(Context *cx, Plan *plan) {
    if (!parallel_for(cx, plan->meshes.count, chart_job, plan)) return false;
    if (plan->obstacles && !cut_charts(cx, plan)) return false;
    for (size_t i = 0; i < plan->groups.count; i++) find_needs(plan, &plan->groups.at[i]);
    return true;
}

static uint64_t page_texels(const Plan *plan) {
    uint64_t texels = 0;
    for (size_t i = 0; i < plan->pages.count; i++)
        texels += (uint64_t)plan->pages.at[i].width * plan->pages.at[i].height;
    return texels;
}

// Packs at `*density`, and then at less until the pages come close under `budget`, or at as little as is of any use.
static bool fit_budget(Context *cx, Plan *plan, uint64_t budget, float *density) {
    float fits = 0, fails = INFINITY, most = *density;
    double power = 2, last_texels = 0, last_density = 0; // Texels grow as some power of the density.
    for (int attempt = 1;; attempt++) {
        set_density(plan, *density);
        if (!build_atlas(cx, plan)) return false;
        double texels = (double)page_texels(plan), share = texels / (double)budget;
        *(share <= 1 ? &fits : &fails) = *density;
        if (share <= 1 && (share >= CLOSE_ENOUGH || fits == most || fails < 1.02f * fits)) return true;
        if (attempt >= MAX_ATTEMPTS && (share <= 1 || fits == 0)) return true;

        if (attempt > 1) power = fmin(fmax(log(texels / last_texels) / log(*density / last_density), 0.5), 2);
        last_texels = texels;
        last_density = *density;
        *density *= (float)pow((1 + CLOSE_ENOUGH) / 2 / share, 1 / power);
        if (*density <= fits || *density >= fails) *density = (fits + fails) / 2;
        if (attempt >= MAX_ATTEMPTS && fits > 0) *density = fits;
    }
}

static bool lay_out_by_density(Context *cx, Plan *plan, const lx_bake_options *options, uint64_t texel_limit,
                               float *density) {
    bool automatic = options->texels_per_meter == 0;
    uint64_t budget = automatic && options->max_texels < texel_limit ? options->max_texels : texel_limit;
    *density = options->texels_per_meter;
    if (automatic && !find_huge_surfaces(cx, plan, (double)budget, density)) return false;
    unify_sides(plan, DRAW_CALL_SHARE * (double)options->max_texels / ((double)*density * *density));
    TexelDemand demand = measure_texel_demand(plan);
    if (!plan->falloff.landmarks.count && demand.texels * *density * *density > (double)budget)
        *density = (float)sqrt((double)budget / demand.texels);

    // Charts are made once, for this density, and hold for any lower one.
    set_density(plan, *density);
    if (plan->falloff.landmarks.count) {
        // Until huge surfaces have their levels their density is unknown, so this cuts them by level alone.
        if (!parallel_for(cx, plan->groups.count, subdivide_job, plan)) return false;
        assign_levels(plan);
        choose_near_factor(plan, (double)budget, *density);
    }
    if (!parallel_for(cx, plan->groups.count, subdivide_job, plan)) return false;
    assign_levels(plan);
    if (!make_charts(cx, plan) || !fit_budget(cx, plan, budget, density)) return false;

    if (page_texels(plan) > texel_limit) return true;
    if (page_texels(plan) > budget)
        log_warning(cx, "the scene has so many charts that it takes %" PRIu64 " texels, past max_texels of %" PRIu64,
                    page_texels(plan), budget);
    if (demand.largest && *density < options->texels_per_meter)
        log_warning(cx,
                    "%s: the density is cut from %g to %.3g texels a metre, to fit the limit of %" PRIu64
                    " texels; this object takes the most",
                    name_of(demand.largest), options->texels_per_meter, *density, texel_limit);
    return true;
}

static bool lay_out_in_squares(Context *cx, Plan *plan, uint32_t resolution, uint64_t texel_limit) {
    plan->square_side = minu(resolution, plan->page_side);
    unify_sides(plan, INFINITY);
    for (size_t i = 0; i < plan->groups.count; i++) {
        Group *group = &plan->groups.at[i];
        double demand = 0;
        for (const UnwrapMesh *mesh = group->meshes; mesh < group->meshes + group->mesh_count; mesh++)
            for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) demand += triangle_demand(mesh, t);
        group->texels_per_meter =
            (float)(plan->square_side / sqrt(fmax(demand / (double)group->instances.count, 1e-12)));
    }
    if (!make_charts(cx, plan)) return false;

    uint64_t squares = 0;
    for (size_t i = 0; i < plan->groups.count; i++)
        for (size_t k = 0; k < plan->groups.at[i].instances.count; k++)
            squares += (uint64_t)__builtin_popcount(plan->groups.at[i].instances.at[k].needs[MIXED_SIDES]);
    for (;; plan->square_side /= 2) {
        bool last = plan->square_side < 2 * MIN_SQUARE_SIDE;
        if (!last && squares * plan->square_side * plan->square_side > texel_limit) continue;
        if (!build_atlas(cx, plan)) return false;
        if (last || page_texels(plan) <= texel_limit) break;
    }

    if (plan->square_side < resolution)
        log_warning(cx, "the resolution is cut from %u to %u, to fit pages of %u and the limit of %" PRIu64 " texels",
                    resolution, plan->square_side, plan->page_side, texel_limit);
    for (size_t i = 0, lines = 0; i < plan->groups.count && lines < MAX_OBJECT_WARNINGS; i++) {
        const Group *group = &plan->groups.at[i];
        if (group->blocks.count < 2) continue;
        log_warning(cx, "%s: has too many charts for a resolution of %u, and takes %zu squares", name_of(group->model),
                    plan->square_side, group->blocks.count);
        lines++;
    }
    return true;
}

bool layout_build(Context *cx, const Receiver *receivers, size_t receiver_count, const Obstacles *obstacles,
                  const lx_bake_options *options, uint64_t texel_limit, Layout *layout) {
    for (size_t i = 0; i < receiver_count; i++)
        if (!array_push(cx, &layout->lightmaps, NULL)) return false;
    SCOPED(plan_free)
    Plan plan = {.receivers = receivers, .obstacles = obstacles, .page_side = options->page_size / 4 * 4};
    if (!group_receivers(cx, &plan, receiver_count)) return false;
    warn_of_degenerates(cx, &plan);

    if (options->resolution ? !lay_out_in_squares(cx, &plan, options->resolution, texel_limit)
                            : !lay_out_by_density(cx, &plan, options, texel_limit, &layout->texels_per_meter))
        return false;
    if (page_texels(&plan) > texel_limit)
        return fail(cx, LX_ERROR_LIMIT, "the scene has too many charts for the limit of %" PRIu64 " texels",
                    texel_limit);
    return emit_layout(cx, &plan, layout);
}

void layout_free(Layout *layout) {
    for (size_t i = 0; i < layout->lightmaps.count; i++) release(layout->lightmaps.at[i]);
    array_free(&layout->lightmaps);
    array_free(&layout->pages);
    *layout = (Layout){0};
}
