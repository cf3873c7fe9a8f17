// Luxel traces a ray to each probe that it blends, and other engines cannot. So each probe gets a few occluding
// planes, its walls, that approximate the geometry round it. Unlike a small depth map, a plane is exact for a wall,
// however thin.
//
// Rays from the probe meet triangles, whose planes are the candidates. They are chosen greedily, so that each ray's
// distance to the nearest chosen plane best matches its distance to the geometry. Each is then chosen again, given the
// rest: a window's sill may be the best first plane, since it hides both the floor and a wall, and be needless later.
#include "export/steps.h"

#include "accel/cpu_accel.h"
#include "asset/texture_lookup.h"
#include "base/pool.h"
#include "shaders/layout/math.h"
#include "world/describe.h"
#include "world/world.h"

#define RAYS 128
#define ROUNDS 2        // Of choosing each wall.
#define LEAK_COST 64.0f // Of space behind a wall that is left open, where open space that is shut off costs 1.
#define MAX_HOLES 16    // The most alpha-masked hits that one ray passes.

typedef struct WallFit {
    const ProbeVolume *volume;
    World *world;
    SceneDesc desc;
    ARRAY(AccelInstance) instances;
    ARRAY(Primitive) primitives; // For each instance, with the material that it is drawn with.
    Builder *builder;
    CpuAccel *accel;
    float *radii; // For each probe: how far away it may be read.
    vec3 directions[RAYS];
    ProbeWalls *walls;
} WallFit;

static void wall_fit_free(WallFit *fit) {
    cpu_accel_free(fit->accel);
    builder_destroy(fit->builder);
    array_free(&fit->instances);
    array_free(&fit->primitives);
    scene_desc_free(&fit->desc);
    world_destroy(fit->world);
    mem_free(fit->radii);
    mem_free(fit->walls);
}

static bool is_wall(const Material *material) {
    float alpha = material->alpha_mode == LX_ALPHA_BLEND ? material->alpha : 1;
    return material->role != LX_ROLE_IGNORE && alpha * (1 - material->transmission * (1 - material->metallic)) > 0.5f;
}

static bool add_instances(Context *cx, WallFit *fit, const MeshInstance *placed, const Affine *bake_from_world) {
    for (uint32_t i = 0; i < placed->mesh->primitive_count; i++) {
        Primitive primitive = placed->mesh->primitives[i];
        primitive.material = placed->materials[primitive.slot];
        AccelInstance instance = {.positions = primitive.geometry->positions,
                                  .indices = primitive.geometry->indices,
                                  .vertex_count = primitive.geometry->vertex_count,
                                  .triangle_count = primitive.geometry->triangle_count,
                                  .world_from_local = affine_multiply(bake_from_world, &placed->world_from_local),
                                  .mask = 1};
        if (is_wall(primitive.material) &&
            !(array_push(cx, &fit->instances, instance) && array_push(cx, &fit->primitives, primitive)))
            return false;
    }
    return true;
}

// Of what is static, in the space of the bake.
static bool build_accel(Context *cx, ModelAsset *model, WallFit *fit) {
    fit->world = world_create(cx);
    Entity *root = fit->world ? world_spawn(cx, fit->world, "") : NULL;
    if (!root || !world_set_model(cx, fit->world, root, &(Model){.enabled = true, .asset = model}) ||
        !world_describe(cx, fit->world, &fit->desc))
        return false;
    Affine bake_from_world = AFFINE_IDENTITY;
    affine_invert(&model->lighting->scene_from_bake, &bake_from_world);
    for (size_t i = 0; i < fit->desc.meshes.count; i++) {
        const MeshInstance *placed = &fit->desc.meshes.at[i];
        if (!placed->movable && !add_instances(cx, fit, placed, &bake_from_world)) return false;
    }
    fit->builder = builder_create(cx);
    if (fit->builder) fit->accel = cpu_accel_build(cx, fit->builder, fit->instances.at, (uint32_t)fit->instances.count);
    return fit->accel;
}

// A cell's probes are read throughout it if it is a leaf, or if a child lacks one. Returns whether it lacks one itself.
static bool measure_radii(WallFit *fit, uint32_t index, float side) {
    const ProbeCell *cell = &fit->volume->cells[index];
    bool read = !cell->children, lacks = false;
    for (uint32_t i = 0; cell->children && i < 8; i++) read |= measure_radii(fit, cell->children + i, side / 2);
    for (int i = 0; i < 8; i++) {
        uint32_t probe = cell->corners[i];
        lacks |= probe == NO_PROBE;
        if (read && probe != NO_PROBE) fit->radii[probe] = maxf(fit->radii[probe], sqrtf(3) * side);
    }
    return lacks;
}

// The plane of the first wall along a ray, as in ProbeWalls; or zero.
static vec3 wall_along(const WallFit *fit, Ray ray) {
    for (int hole = 0; hole < MAX_HOLES; hole++) {
        Hit hit = cpu_accel_trace(fit->accel, &ray);
        if (hit.instance == NONE) break;
        const Primitive *primitive = &fit->primitives.at[hit.instance];
        const Geometry *geometry = primitive->geometry;
        ray.near = hit.distance * 1.000001f;
        if (is_cut_away(primitive->material, geometry, hit.element, hit.barycentrics)) continue;
        const Affine *place = &fit->instances.at[hit.instance].world_from_local;
        vec3 a = corner_position(geometry, hit.element, 0);
        vec3 normal = unit_or(cross(affine_vector(place, corner_position(geometry, hit.element, 1) - a),
                                    affine_vector(place, corner_position(geometry, hit.element, 2) - a)),
                              ray.direction);
        float distance = dot(normal, ray.direction) * hit.distance;
        return normal / copysignf(maxf(fabsf(distance), 1e-4f * ray.far), distance);
    }
    return splat3(0);
}

// How far a ray goes before it crosses a plane, up to `radius`.
static float distance_to(vec3 wall, vec3 direction, float radius) { return 1 / maxf(dot(wall, direction), 1 / radius); }

// The weighted error, over all rays, of the lesser of `limits` and `distances` against the `visible` distance.
static float fit_error(const float *visible, const float *limits, const float *distances) {
    vec4 sums = vec4(0, 0, 0, 0), lanes[3];
    for (int i = 0; i < RAYS; i += 4) {
        memcpy(&lanes[0], visible + i, sizeof sums);
        memcpy(&lanes[1], limits + i, sizeof sums);
        memcpy(&lanes[2], distances + i, sizeof sums);
        vec4 excess = min3(lanes[1], lanes[2]) - lanes[0];
        sums += max3(excess * LEAK_COST, -excess);
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

// Gives a slot the candidate that best completes the others, or none.
static void choose_wall(const float *visible, float (*distances)[RAYS], int count, float radius, int *chosen,
                        int slot) {
    float limits[RAYS];
    chosen[slot] = -1;
    for (int k = 0; k < RAYS; k++) limits[k] = radius;
    for (int other = 0; other < PROBE_WALLS; other++)
        for (int k = 0; k < RAYS && chosen[other] >= 0; k++) limits[k] = minf(limits[k], distances[chosen[other]][k]);
    float least = fit_error(visible, limits, limits) - 0.01f * radius;
    for (int i = 0; i < count; i++) {
        float cost = fit_error(visible, limits, distances[i]);
        if (cost < least) least = cost, chosen[slot] = i;
    }
}

static bool fit_walls(Context *cx, void *user, size_t probe) {
    (void)cx;
    const WallFit *fit = user;
    const vec3 position = probe_position(&fit->volume->probes[probe]);
    const float radius = fit->radii[probe];
    vec3 candidates[RAYS];
    float visible[RAYS], distances[RAYS][RAYS];
    int count = 0;
    if (!(radius > 0)) return true;
    for (int i = 0; i < RAYS; i++) {
        Ray ray = {position, fit->directions[i], 0, radius, 1, 0};
        vec3 wall = wall_along(fit, ray);
        visible[i] = distance_to(wall, ray.direction, radius);
        bool known = dot(wall, wall) == 0;
        for (int k = 0; k < count && !known; k++)
            known = dot(wall - candidates[k], wall - candidates[k]) < 1e-6f * dot(wall, wall);
        if (known) continue;
        for (int k = 0; k < RAYS; k++) distances[count][k] = distance_to(wall, fit->directions[k], radius);
        candidates[count++] = wall;
    }

    int chosen[PROBE_WALLS];
    for (int slot = 0; slot < PROBE_WALLS; slot++) chosen[slot] = -1;
    for (int step = 0; step < ROUNDS * PROBE_WALLS; step++)
        choose_wall(visible, distances, count, radius, chosen, step % PROBE_WALLS);
    for (int slot = 0; slot < PROBE_WALLS; slot++)
        for (int axis = 0; axis < 3 && chosen[slot] >= 0; axis++)
            fit->walls[probe].of[slot][axis] = (uint16_t)float_to_half(candidates[chosen[slot]][axis] + 0.0f);
    return true;
}

ProbeWalls *find_probe_walls(const Export *job) {
    Context *cx = job->cx;
    const ProbeVolume *volume = &job->lighting->probes;
    SCOPED(wall_fit_free)
    WallFit fit = {.volume = volume,
                   .radii = NEW(cx, float, volume->probe_count),
                   .walls = NEW(cx, ProbeWalls, volume->probe_count)};
    if (!fit.radii || !fit.walls || !build_accel(cx, job->model, &fit)) return NULL;
    measure_radii(&fit, 0, volume->size);
    for (int i = 0; i < RAYS; i++) { // A Fibonacci lattice.
        float height = 1 - (2 * (float)i + 1) / RAYS;
        vec2 around = on_circle(fmodf(0.618034f * (float)i, 1)) * sine_from(height);
        fit.directions[i] = normalize(vec3(around[0], height, around[1]));
    }
    return parallel_for(cx, volume->probe_count, fit_walls, &fit) ? TAKE(fit.walls) : NULL;
}
