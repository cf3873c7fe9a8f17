// Luxel traces a ray to each probe that it blends, and other engines cannot. So each probe gets a few planes that
// stand in for what is round it. Unlike a small map of distances, a plane is exact for a wall, however thin.
//
// Rays from the probe meet triangles, whose planes are the candidates. Each turn takes the one that best brings the
// space within the planes to the space that the rays crossed.
#include "export/steps.h"

#include "accel/cpu_accel.h"
#include "asset/texture_lookup.h"
#include "base/pool.h"
#include "shaders/layout/math.h"
#include "world/snapshot.h"
#include "world/world.h"

#define RAYS 128
#define LEAK_COST 64.0f // Of space behind a wall that is left open, where open space that is shut off costs 1.
#define MAX_HOLES 16    // Of cut-outs, along one ray.

typedef struct Survey {
    const ProbeVolume *field;
    World *world;
    Snapshot snapshot;
    ARRAY(AccelInstance) parts;
    ARRAY(Primitive) primitives; // For each part, with the material that it is drawn with.
    Builder *builder;
    CpuAccel *tree;
    float *reaches; // For each probe: how far away it may be read.
    vec3 directions[RAYS];
    ProbeWalls *walls;
} Survey;

static void survey_free(Survey *survey) {
    cpu_accel_free(survey->tree);
    builder_destroy(survey->builder);
    array_free(&survey->parts);
    array_free(&survey->primitives);
    snapshot_free(&survey->snapshot);
    world_destroy(survey->world);
    mem_free(survey->reaches);
    mem_free(survey->walls);
}

static bool is_wall(const Material *material) {
    float alpha = material->alpha_mode == LX_ALPHA_BLEND ? material->alpha : 1;
    return material->role != LX_ROLE_IGNORE && alpha * (1 - material->transmission * (1 - material->metallic)) > 0.5f;
}

static bool add_parts(Context *cx, Survey *survey, const PlacedMesh *placed, const Affine *bake_from_world) {
    for (uint32_t i = 0; i < placed->mesh->primitive_count; i++) {
        Primitive primitive = placed->mesh->primitives[i];
        primitive.material = placed->materials[primitive.slot];
        AccelInstance part = {.positions = primitive.geometry->positions,
                              .indices = primitive.geometry->indices,
                              .vertex_count = primitive.geometry->vertex_count,
                              .triangle_count = primitive.geometry->triangle_count,
                              .world_from_local = affine_multiply(bake_from_world, &placed->world_from_local),
                              .mask = 1};
        if (is_wall(primitive.material) &&
            !(array_push(cx, &survey->parts, part) && array_push(cx, &survey->primitives, primitive)))
            return false;
    }
    return true;
}

// Of what is static, in the space of the bake.
static bool build_tree(Context *cx, ModelAsset *model, Survey *survey) {
    survey->world = world_create(cx);
    Entity *root = survey->world ? world_spawn(cx, survey->world, "") : NULL;
    if (!root || !world_set_model(cx, survey->world, root, &(Model){.enabled = true, .asset = model}) ||
        !world_snapshot(cx, survey->world, &survey->snapshot))
        return false;
    Affine bake_from_world = AFFINE_IDENTITY;
    affine_invert(&survey->snapshot.world_from_bake, &bake_from_world);
    for (size_t i = 0; i < survey->snapshot.meshes.count; i++) {
        const PlacedMesh *placed = &survey->snapshot.meshes.at[i];
        if (!placed->movable && !add_parts(cx, survey, placed, &bake_from_world)) return false;
    }
    survey->builder = builder_create(cx);
    if (survey->builder)
        survey->tree = cpu_accel_build(cx, survey->builder, survey->parts.at, (uint32_t)survey->parts.count);
    return survey->tree;
}

// A cell's probes are read throughout it if it is a leaf, or if a child lacks one. Returns whether it lacks one itself.
static bool measure_reaches(Survey *survey, uint32_t index, float side) {
    const ProbeCell *cell = &survey->field->cells[index];
    bool read = !cell->children, lacks = false;
    for (uint32_t i = 0; cell->children && i < 8; i++) read |= measure_reaches(survey, cell->children + i, side / 2);
    for (int i = 0; i < 8; i++) {
        uint32_t probe = cell->corners[i];
        lacks |= probe == NO_PROBE;
        if (read && probe != NO_PROBE) survey->reaches[probe] = maxf(survey->reaches[probe], sqrtf(3) * side);
    }
    return lacks;
}

// The plane of the first wall along a ray, as in ProbeWalls; or zero.
static vec3 wall_along(const Survey *survey, Ray ray) {
    for (int hole = 0; hole < MAX_HOLES; hole++) {
        Hit hit = cpu_accel_trace(survey->tree, &ray);
        if (hit.instance == NONE) break;
        const Primitive *primitive = &survey->primitives.at[hit.instance];
        const Geometry *geometry = primitive->geometry;
        ray.near = hit.distance * 1.000001f;
        if (is_cut_away(primitive->material, geometry, hit.element, hit.barycentrics)) continue;
        const Affine *place = &survey->parts.at[hit.instance].world_from_local;
        vec3 a = corner_position(geometry, hit.element, 0);
        vec3 normal = unit_or(cross(affine_vector(place, corner_position(geometry, hit.element, 1) - a),
                                    affine_vector(place, corner_position(geometry, hit.element, 2) - a)),
                              ray.direction);
        float distance = dot(normal, ray.direction) * hit.distance;
        return normal / copysignf(maxf(fabsf(distance), 1e-4f * ray.far), distance);
    }
    return splat3(0);
}

// How far a ray goes before it crosses a plane, up to `reach`.
static float run_to(vec3 wall, vec3 direction, float reach) { return 1 / maxf(dot(wall, direction), 1 / reach); }

// How badly the space within both `limits` and `runs` fits the space that is `open`.
static float misfit(const float *open, const float *limits, const float *runs) {
    vec4 sums = vec4(0, 0, 0, 0), lanes[3];
    for (int i = 0; i < RAYS; i += 4) {
        memcpy(&lanes[0], open + i, sizeof sums);
        memcpy(&lanes[1], limits + i, sizeof sums);
        memcpy(&lanes[2], runs + i, sizeof sums);
        vec4 excess = min3(lanes[1], lanes[2]) - lanes[0];
        sums += max3(excess * LEAK_COST, -excess);
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static bool fit_walls(Context *cx, void *user, size_t probe) {
    (void)cx;
    const Survey *survey = user;
    const float *position = survey->field->probes[probe].position, reach = survey->reaches[probe];
    vec3 candidates[RAYS];
    float open[RAYS], limits[RAYS], runs[RAYS][RAYS];
    int count = 0;
    if (!(reach > 0)) return true;
    for (int i = 0; i < RAYS; i++) {
        Ray ray = {vec3(position[0], position[1], position[2]), survey->directions[i], 0, reach, 1, 0};
        vec3 wall = wall_along(survey, ray);
        open[i] = run_to(wall, ray.direction, reach);
        limits[i] = reach;
        bool known = dot(wall, wall) == 0;
        for (int k = 0; k < count && !known; k++)
            known = dot(wall - candidates[k], wall - candidates[k]) < 1e-6f * dot(wall, wall);
        if (known) continue;
        for (int k = 0; k < RAYS; k++) runs[count][k] = run_to(wall, survey->directions[k], reach);
        candidates[count++] = wall;
    }

    for (int turn = 0; turn < PROBE_WALLS; turn++) {
        float least = misfit(open, limits, limits) - 0.01f * reach;
        int best = -1;
        for (int i = 0; i < count; i++) {
            float cost = misfit(open, limits, runs[i]);
            if (cost < least) least = cost, best = i;
        }
        if (best < 0) break;
        for (int k = 0; k < RAYS; k++) limits[k] = minf(limits[k], runs[best][k]);
        for (int axis = 0; axis < 3; axis++)
            survey->walls[probe].of[turn][axis] = (uint16_t)float_to_half(candidates[best][axis] + 0.0f);
    }
    return true;
}

ProbeWalls *find_probe_walls(const Export *job) {
    Context *cx = job->cx;
    const ProbeVolume *field = &job->lighting->probes;
    SCOPED(survey_free)
    Survey survey = {.field = field,
                     .reaches = NEW(cx, float, field->probe_count),
                     .walls = NEW(cx, ProbeWalls, field->probe_count)};
    if (!survey.reaches || !survey.walls || !build_tree(cx, job->model, &survey)) return NULL;
    measure_reaches(&survey, 0, field->size);
    for (int i = 0; i < RAYS; i++) { // A Fibonacci lattice.
        float height = 1 - (2 * (float)i + 1) / RAYS;
        vec2 round = on_circle(fmodf(0.618034f * (float)i, 1)) * sine_from(height);
        survey.directions[i] = normalize(vec3(round[0], height, round[1]));
    }
    return parallel_for(cx, field->probe_count, fit_walls, &survey) ? TAKE(survey.walls) : NULL;
}
