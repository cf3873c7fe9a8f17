// Sorts receivers into groups that share a layout.
#include "bake/unwrap/plan.h"

#include "base/map.h"
#include "base/pool.h"

#define SCALE_STEPS_PER_OCTAVE 4
#define SHEAR_STEPS 8

// Hashes all that shapes a layout. Of the transform that is the lengths of its axes and the angles between them.
static uint64_t layout_key(const Receiver *receiver) {
    vec3 axes[3];
    for (int k = 0; k < 3; k++) axes[k] = affine_vector(&receiver->world_from_local, vec3(k == 0, k == 1, k == 2));
    long steps[6];
    for (int k = 0; k < 3; k++) {
        float scale = clampf(length(axes[k]), 1e-15f, 1e15f), next = clampf(length(axes[(k + 1) % 3]), 1e-15f, 1e15f);
        steps[k] = lroundf(SCALE_STEPS_PER_OCTAVE * log2f(scale));
        steps[3 + k] = lroundf(SHEAR_STEPS * clampf(dot(axes[k], axes[(k + 1) % 3]) / (scale * next), -1, 1));
    }
    uint64_t key = hash_bytes(pointer_key(receiver->mesh), steps, sizeof steps);
    for (uint32_t i = 0; i < receiver->mesh->primitive_count; i++)
        key = hash_bytes(key, &receiver->primitives[i].density, sizeof(float));
    return key;
}

static double squared_scale(const Receiver *receiver) {
    double sum = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) sum += pow(receiver->world_from_local.m[row][column], 2);
    return sum;
}

static bool form_groups(Context *cx, Plan *plan, size_t receiver_count, const uint32_t *variants) {
    OWNED Map group_of_key = {0};
    for (uint32_t i = 0; i < receiver_count; i++) {
        const Receiver *receiver = &plan->receivers[i];
        uint64_t key = layout_key(receiver) + (variants ? variants[i] : 0);
        uint32_t index = map_get(&group_of_key, key);
        if (index >= plan->groups.count) {
            index = (uint32_t)plan->groups.count;
            if (!array_push(cx, &plan->groups, (Group){.model = receiver}) || !map_put(cx, &group_of_key, key, index))
                return false;
        }
        Group *group = &plan->groups.at[index];
        if (!array_push(cx, &group->instances, (Instance){.receiver = i})) return false;
        if (squared_scale(receiver) > 1.001 * squared_scale(group->model)) group->model = receiver;
    }
    return true;
}

static bool list_meshes(Context *cx, Plan *plan) {
    size_t most = 1;
    for (size_t i = 0; i < plan->groups.count; i++) most += plan->groups.at[i].model->mesh->primitive_count;
    if (!array_reserve(cx, &plan->meshes, most)) return false;
    for (size_t i = 0; i < plan->groups.count; i++) {
        Group *group = &plan->groups.at[i];
        group->meshes = plan->meshes.at + plan->meshes.count;
        for (uint32_t k = 0; k < group->model->mesh->primitive_count; k++) {
            float density = group->model->primitives[k].density;
            if (!(density > 0)) continue;
            Geometry *geometry = retain(group->model->mesh->primitives[k].geometry);
            group->meshes[group->mesh_count++] =
                (UnwrapMesh){.group = group, .primitive = k, .density = density, .geometry = geometry};
        }
        plan->meshes.count += group->mesh_count;
    }
    return true;
}

static const uint8_t *given_sides(const Plan *plan, const UnwrapMesh *mesh, size_t instance) {
    return plan->receivers[mesh->group->instances.at[instance].receiver].primitives[mesh->primitive].sides;
}

double triangle_demand(const UnwrapMesh *mesh, uint32_t triangle) {
    return (double)mesh->welded.faces[triangle].area * mesh->density * mesh->density *
           __builtin_popcount(mesh->sides[triangle]) * (double)mesh->group->instances.count;
}

static bool prepare_mesh(Context *cx, void *user, size_t index) {
    const Plan *plan = user;
    UnwrapMesh *mesh = &plan->meshes.at[index];
    mesh->sides = NEW(cx, uint8_t, mesh->geometry->triangle_count);
    if (!mesh->sides) return false;
    for (size_t i = 0; i < mesh->group->instances.count; i++) {
        const uint8_t *given = given_sides(plan, mesh, i);
        if (i && given == given_sides(plan, mesh, i - 1)) continue;
        for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++)
            mesh->sides[t] |= given ? given[t] & BOTH_SIDES : FRONT_BIT;
    }
    return welded_mesh_build(cx, mesh->geometry, &mesh->group->model->world_from_local, &mesh->welded);
}

static bool fill_plan(Context *cx, Plan *plan, size_t receiver_count, const uint32_t *variants) {
    return form_groups(cx, plan, receiver_count, variants) && list_meshes(cx, plan) &&
           parallel_for(cx, plan->meshes.count, prepare_mesh, plan);
}

bool group_receivers(Context *cx, Plan *plan, size_t receiver_count) {
    return fill_plan(cx, plan, receiver_count, NULL);
}

bool regroup_receivers(Context *cx, Plan *plan, const uint32_t *variants) {
    size_t count = count_receivers(plan);
    plan_free(plan);
    return fill_plan(cx, plan, count, variants);
}

void unify_sides(Plan *plan, double most_demand) {
    for (UnwrapMesh *mesh = plan->meshes.at; mesh && mesh < plan->meshes.at + plan->meshes.count; mesh++) {
        double areas[SIDE_SETS] = {0};
        uint8_t all = 0, unified[SIDE_SETS];
        for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
            all |= mesh->sides[t];
            if (triangle_level(mesh, t) == FULL_DENSITY) areas[mesh->sides[t]] += mesh->welded.faces[t].area;
        }
        for (int sides = 0; sides <= BOTH_SIDES; sides++) {
            double added = areas[sides] * __builtin_popcount(all & ~sides) * mesh->density * mesh->density;
            unified[sides] = added * (double)mesh->group->instances.count <= most_demand ? all : (uint8_t)sides;
        }
        for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) mesh->sides[t] = unified[mesh->sides[t]];
    }
}

void find_needs(const Plan *plan, Group *group) {
    for (const UnwrapMesh *mesh = group->meshes; mesh < group->meshes + group->mesh_count; mesh++) {
        uint8_t needs[SIDE_SETS] = {0};
        for (size_t i = 0; i < group->instances.count; i++) {
            const uint8_t *given = given_sides(plan, mesh, i);
            if (!i || given != given_sides(plan, mesh, i - 1)) {
                memset(needs, 0, sizeof needs);
                for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
                    uint8_t sides = mesh->charts.at[mesh->chart_of[t]].sides;
                    needs[sides] |= sides & (given ? given[mesh->parents ? mesh->parents[t] : t] : FRONT_BIT);
                    needs[MIXED_SIDES] |= needs[sides];
                }
            }
            for (int sides = 0; sides < SIDE_SETS; sides++) group->instances.at[i].needs[sides] |= needs[sides];
        }
    }
}

void unwrap_mesh_free(UnwrapMesh *mesh) {
    release(mesh->geometry);
    mem_free(mesh->parents);
    welded_mesh_free(&mesh->welded);
    mem_free(mesh->sides);
    mem_free(mesh->levels);
    array_free(&mesh->charts);
    mem_free(mesh->chart_of);
    buckets_free(&mesh->triangles);
    mem_free(mesh->uvs);
    for (size_t i = 0; i < mesh->runs.count; i++) array_free(&mesh->runs.at[i]);
    array_free(&mesh->runs);
}

void plan_free(Plan *plan) {
    for (size_t i = 0; i < plan->meshes.count; i++) unwrap_mesh_free(&plan->meshes.at[i]);
    for (size_t i = 0; i < plan->groups.count; i++) {
        array_free(&plan->groups.at[i].instances);
        free_blocks(&plan->groups.at[i]);
    }
    array_free(&plan->meshes);
    array_free(&plan->groups);
    array_free(&plan->falloff.landmarks);
    array_free(&plan->pages);
}
