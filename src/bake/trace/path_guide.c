// Trains the path guide, before a bake traces anything else.
//
// 1. Pilots, spread evenly over the texels, trace a few paths each. A ray that outshines the rest has found a hot spot.
// 2. Rays from the lights find the hot spots that are too small for that.
// 3. Each pilot samples the hot spots, and so learns which of them it sees.
// 4. guide_cells.c fits lobes to those.
#include "bake/trace/path_guide.h"

#include "bake/stages.h"
#include "bake/trace/guide_cells.h"
#include "gpu_scene/light_tree.h"
#include "shaders/bake/locate_hot_spots.h"

#include <stdlib.h>

#define PATHS_A_PILOT_PATH 16 // Of the bake's.
#define MOST_PILOTS (1u << 15)
#define MOST_RAYS_A_LIGHT 512

typedef struct Training {
    const GuideJob *job;
    ARRAY(Pilot) pilots;
    ARRAY(HotSpot) hot_spots;
    Buffer device_pilots, device_hot_spots;
    GuideArgs args;
} Training;

static void training_free(Training *training) {
    array_free(&training->pilots);
    array_free(&training->hot_spots);
    buffer_free(&training->device_pilots);
    buffer_free(&training->device_hot_spots);
}

#define RUN(training, kernel, count, rays)   \
    schedule(cx, (training)->job->scheduler, \
             WORK((training)->job->scene->device, kernel, &(training)->args, count, rays))

// ---- Pilots ----

static float texels_of(const PrimitiveSide *side, uint32_t triangle) {
    if (side->placed->lod.level) return 0;
    Outline outline = outline_of(side, triangle, vec2(0, 0));
    return 0.5f * fabsf(cross2(outline.corners[1] - outline.corners[0], outline.corners[2] - outline.corners[0]));
}

#define FOR_EACH_TRIANGLE(atlas)                                                      \
    for (const PrimitiveSide *side = (atlas)->primitive_sides.at;                     \
         side < (atlas)->primitive_sides.at + (atlas)->primitive_sides.count; side++) \
        for (uint32_t triangle = 0; triangle < side->geometry->triangle_count; triangle++)

// By systematic sampling of the triangles' areas on the pages.
static bool place_pilots(Context *cx, Training *training) {
    const GuideJob *job = training->job;
    if (!job->atlas->primitive_sides.count) return true;
    double texels = 0;
    FOR_EACH_TRIANGLE(job->atlas) texels += texels_of(side, triangle);
    double spacing = fmax((double)PATHS_A_PILOT_PATH * PILOT_PATHS / job->samples, texels / MOST_PILOTS);
    double passed = 0;
    FOR_EACH_TRIANGLE(job->atlas) {
        float own = texels_of(side, triangle);
        passed += own;
        while (((double)training->pilots.count + 0.5) * spacing < passed) {
            vec2 u = sample_2d(sampler_for(job->seed, 0, 0, (uint32_t)training->pilots.count, 0), DIM_POSITION);
            Pilot pilot = {{side->instance, triangle, pack2(sample_triangle(u))},
                           side->back ? TEXEL_BACK : 0,
                           .area_share = (float)spacing / own};
            if (!array_push(cx, &training->pilots, pilot)) return false;
        }
    }
    return true;
}

static bool trace_some_pilots(Context *cx, void *user, uint32_t first, uint32_t count) {
    Training *training = user;
    const GuideJob *job = training->job;
    GuideArgs *args = &training->args;
    const Work *work = WORK_RANGE(job->scene->device, trace_pilots, args, first, first + count,
                                  gpu_scene_rays_per_path(job->scene, args->bounces));
    return schedule_samples(cx, job->scheduler, work, PILOT_PATHS, &args->first_sample, &args->end_sample) &&
           buffer_read(cx, &training->device_pilots, first * sizeof(Pilot), &training->pilots.at[first],
                       count * sizeof(Pilot));
}

static bool trace_pilots(Context *cx, Training *training) {
    const GuideJob *job = training->job;
    Pilot *pilots = training->pilots.at;
    SharedWork work = {(uint32_t)training->pilots.count,
                       &pilots->origin,
                       sizeof(Pilot) - offsetof(Pilot, origin),
                       sizeof(Pilot),
                       trace_some_pilots,
                       training};
    Buffer *buffer = &training->device_pilots;
    if (!buffer_upload(cx, job->scene->device, pilots, work.count * sizeof(Pilot), buffer)) return false;
    training->args.pilots = buffer->address;
    return share_work(cx, job->shared, job->scheduler, &work) && buffer_write(cx, buffer, 0, pilots, buffer->size);
}

static int dimmer_first(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static bool find_usual_light(Context *cx, const Training *training, float *usual) {
    OWNED float *lit = NEW(cx, float, training->pilots.count);
    if (!lit) return false;
    size_t count = 0;
    for (size_t i = 0; i < training->pilots.count; i++)
        if (isnormal(training->pilots.at[i].light)) lit[count++] = training->pilots.at[i].light / PILOT_PATHS;
    qsort(lit, count, sizeof *lit, dimmer_first);
    *usual = lit[count / 2];
    return true;
}

// ---- Hot spots ----

static bool send_hot_spots(Context *cx, Training *training, const HotSpot *spots, size_t count) {
    buffer_free(&training->device_hot_spots);
    bool sent =
        buffer_upload(cx, training->job->scene->device, spots, count * sizeof *spots, &training->device_hot_spots);
    training->args.hot_spots = training->device_hot_spots.address;
    return sent;
}

// Takes those of the device's hot spots that were found, and are no larger than `most_area`.
static bool take_hot_spots(Context *cx, Training *training, HotSpot *spots, size_t count, float most_area) {
    if (!buffer_read(cx, &training->device_hot_spots, 0, spots, count * sizeof *spots)) return false;
    for (const HotSpot *spot = spots; spot < spots + count; spot++)
        if (isnormal(spot->radiance * spot->area) && spot->area <= most_area &&
            !array_push(cx, &training->hot_spots, *spot))
            return false;
    return true;
}

// By reciprocity, rays from pilots land about as densely as they set out.
static float area_a_ray(const Pilot *pilot) { return pilot->area / PILOT_PATHS; }

static bool find_hot_spots_from_pilots(Context *cx, Training *training) {
    OWNED ARRAY(HotSpot) seen = {0};
    for (const Pilot *pilot = training->pilots.at; pilot < training->pilots.at + training->pilots.count; pilot++) {
        float light = pilot_hot_light(pilot);
        if (light > 0 && !array_push(cx, &seen,
                                     (HotSpot){pilot->origin, pilot->toward_brightest, pilot->brightest,
                                               area_a_ray(pilot) * light / pilot->brightest}))
            return false;
    }
    return !seen.count || (send_hot_spots(cx, training, seen.at, seen.count) &&
                           RUN(training, locate_hot_spots, (uint32_t)seen.count, SPIRAL_RAYS) &&
                           take_hot_spots(cx, training, seen.at, seen.count, FAR_AWAY));
}

// These count only where they land more densely than the pilots' rays typically do.
static bool find_hot_spots_from_lights(Context *cx, Training *training) {
    const Scene *root = &training->job->scene->root;
    GuideArgs *args = &training->args;
    uint32_t lights = root->light_count - root->directional_count, pilots = (uint32_t)training->pilots.count;
    args->rays_a_light = minu(maxu(pilots / maxu(lights, 1), 1), MOST_RAYS_A_LIGHT);
    args->emitter_rays = root->emitter_tree ? pilots : 0;
    uint32_t count = lights * args->rays_a_light + args->emitter_rays;
    if (!count) return true;

    double logs = 0;
    for (uint32_t i = 0; i < pilots; i++) logs += log2f(maxf(area_a_ray(&training->pilots.at[i]), 1e-30f));
    OWNED HotSpot *spots = NEW(cx, HotSpot, count);
    return spots && send_hot_spots(cx, training, spots, count) && RUN(training, trace_from_lights, count, 1) &&
           take_hot_spots(cx, training, spots, count, exp2f((float)(logs / pilots)));
}

static bool send_hot_spot_tree(Context *cx, Training *training, Buffer *tree) {
    size_t count = training->hot_spots.count;
    OWNED LightBound *bounds = NEW(cx, LightBound, count);
    OWNED LightNode *nodes = NEW(cx, LightNode, light_tree_size(count));
    if (!bounds || !nodes) return false;
    for (uint32_t i = 0; i < count; i++) {
        const HotSpot *spot = &training->hot_spots.at[i];
        float radius = sqrtf(spot->area / PI);
        bounds[i] = (LightBound){.box = {unpack3(spot->position) - radius, unpack3(spot->position) + radius},
                                 .axis = unpack3(spot->normal),
                                 .power = spot->radiance * spot->area,
                                 .range = FAR_AWAY,
                                 .light = i};
    }
    light_tree_build(bounds, count, nodes);
    return send_hot_spots(cx, training, training->hot_spots.at, count) &&
           buffer_upload(cx, training->job->scene->device, nodes, light_tree_size(count) * sizeof *nodes, tree);
}

// ---- The guide ----

static bool fit_cells(Context *cx, Training *training, GuideCells *cells) {
    uint32_t pilots = (uint32_t)training->pilots.count, count = pilots * PILOT_CONNECTIONS;
    SCOPED(buffer_free) Buffer tree = {0};
    SCOPED(buffer_free) Buffer device_connections = {0};
    OWNED Connection *connections = NEW(cx, Connection, count);
    if (!connections || !send_hot_spot_tree(cx, training, &tree) ||
        !buffer_create(cx, training->job->scene->device, count * sizeof *connections, &device_connections))
        return false;
    training->args.hot_spot_tree = tree.address;
    training->args.connections = device_connections.address;
    return RUN(training, connect_hot_spots, count, 1) &&
           buffer_read(cx, &device_connections, 0, connections, device_connections.size) &&
           guide_cells_fit(cx, &(GuideEvidence){training->pilots.at, pilots, training->hot_spots.at, connections},
                           cells);
}

static bool send_cells(Context *cx, Device *device, const GuideCells *cells, HostPathGuide *guide) {
    return buffer_upload(cx, device, cells->nodes.at, cells->nodes.count * sizeof(GuideNode), &guide->nodes) &&
           buffer_upload(cx, device, cells->lobes.at, cells->lobes.count * sizeof(GuideLobe), &guide->lobes) &&
           buffer_upload(cx, device, &(PathGuide){guide->nodes.address, guide->lobes.address}, sizeof(PathGuide),
                         &guide->root);
}

bool path_guide_train(Context *cx, const GuideJob *job, HostPathGuide *guide) {
    SCOPED(training_free)
    Training training = {
        job, .args = {job->scene->address, .seed = hash32(~job->seed), .bounces = minu(job->bounces, PILOT_BOUNCES)}};
    SCOPED(guide_cells_free) GuideCells cells = {0};
    if (!place_pilots(cx, &training)) return false;
    if (!training.pilots.count) return true;
    if (!trace_pilots(cx, &training) || !find_usual_light(cx, &training, &guide->usual_light) ||
        !find_hot_spots_from_pilots(cx, &training) || !find_hot_spots_from_lights(cx, &training))
        return false;
    if (training.hot_spots.count && !fit_cells(cx, &training, &cells)) return false;
    return !cells.lobes.count || send_cells(cx, job->scene->device, &cells, guide);
}

void path_guide_free(HostPathGuide *guide) {
    buffer_free(&guide->root);
    buffer_free(&guide->nodes);
    buffer_free(&guide->lobes);
}
