// Cuts each instance's charts, and regroups the instances: those that are cut alike share a copy of their mesh.
#include "bake/unwrap/cut.h"

#include "asset/rig.h"
#include "base/map.h"
#include "base/pool.h"
#include "shaders/layout/math.h"

#define MIN_TOLERANCE 0x1p-10 // Texels. It rises to a few roundings of the mesh's coordinates,
#define MAX_TOLERANCE 0x1p-5  // but no further than this.

// Copies of a mesh may add this many triangles, or one for every few texels. Past that its instances are not cut.
#define FREE_TRIANGLES 16384
#define TEXELS_A_TRIANGLE 4

typedef struct InstanceCut {
    const Plan *plan;
    const Group *group;
    Instance instance;
    bool wanted;
    ARRAY(ChartCut) charts; // Of all the group's meshes, in order.
    UnwrapMesh *meshes;     // Null if every chart stays whole.
    uint64_t key;           // Of its contacts.

} InstanceCut;

typedef ARRAY(InstanceCut) InstanceCuts;

static void free_charts(InstanceCut *cut) {
    for (size_t i = 0; i < cut->charts.count; i++) {
        array_free(&cut->charts.at[i].contacts);
        array_free(&cut->charts.at[i].pieces);
    }
    array_free(&cut->charts);
}

static void free_meshes(InstanceCut *cut) {
    for (uint32_t i = 0; cut->meshes && i < cut->group->mesh_count; i++) unwrap_mesh_free(&cut->meshes[i]);
    mem_free(TAKE(cut->meshes));
}

static void instance_cuts_free(InstanceCuts *cuts) {
    for (size_t i = 0; i < cuts->count; i++) {
        free_charts(&cuts->at[i]);
        free_meshes(&cuts->at[i]);
    }
    array_free(cuts);
}

static bool can_afford_copies(const Plan *plan, const Group *group) {
    double triangles = 0, texels = 0, count = (double)group->instances.count;
    for (const UnwrapMesh *mesh = group->meshes; mesh < group->meshes + group->mesh_count; mesh++) {
        triangles += mesh->geometry->triangle_count;
        for (size_t i = 0; i < mesh->charts.count; i++)
            texels += mesh->charts.at[i].area * square(mesh_density(plan, mesh, mesh->charts.at[i].level));
    }
    return (count - 1) * triangles <= fmax(FREE_TRIANGLES, count * texels / TEXELS_A_TRIANGLE);
}

// A new vertex would take the joints of the nearest corner, so the mesh would bend differently.
static bool is_skinned(const Group *group) {
    for (uint32_t i = 0; i < group->mesh_count; i++) {
        const Rig *rig = source_geometry(&group->meshes[i])->rig;
        if (rig && rig->influences_each) return true;
    }
    return false;
}

static bool list_charts(Context *cx, InstanceCut *cut) {
    const Group *group = cut->group;
    for (const UnwrapMesh *mesh = group->meshes; mesh < group->meshes + group->mesh_count; mesh++) {
        Bounds box = mesh->geometry->bounds;
        vec3 furthest = max3(abs3(box.min), abs3(box.max));
        double rounding = 0;
        for (int axis = 0; axis < 3; axis++)
            rounding += 0x1p-23 * furthest[axis] * sqrt(column_dot(&group->model->world_from_local, axis, axis));
        for (uint32_t i = 0; i < mesh->charts.count; i++) {
            double density = mesh_density(cut->plan, mesh, mesh->charts.at[i].level);
            double tolerance = fmin(fmax(rounding * density, MIN_TOLERANCE), MAX_TOLERANCE);
            if (!array_push(cx, &cut->charts,
                            (ChartCut){.mesh = mesh, .chart = i, .density = density, .tolerance = tolerance}))
                return false;
        }
    }
    return true;
}

static bool contacts_job(Context *cx, void *user, size_t index) {
    const InstanceCut *cut = user;
    ChartCut *chart = &cut->charts.at[index];
    const Receiver *receiver = &cut->plan->receivers[cut->instance.receiver];
    return !chart->mesh->charts.at[chart->chart].sides ||
           (find_contacts(cx, cut->plan->obstacles, receiver, chart) && select_contacts(cx, chart));
}

static bool split_job(Context *cx, void *user, size_t index) {
    const InstanceCut *cut = user;
    ChartCut *chart = &cut->charts.at[index];
    return split_chart(cx, cut->plan, chart, &cut->meshes[chart->mesh - cut->group->meshes]);
}

// Of the contacts that split charts, in any order and to about the tolerance. 0 if there are none.
static uint64_t hash_contacts(const InstanceCut *cut) {
    uint64_t sum = 0;
    for (size_t i = 0; i < cut->charts.count; i++) {
        const ChartCut *chart = &cut->charts.at[i];
        for (size_t k = 0; chart->pieces.count && k < chart->contacts.count; k++) {
            uint64_t hash = i;
            for (int end = 0; end < 2; end++) {
                dvec2 steps = chart->contacts.at[k].ends[end] / chart->tolerance;
                hash += hash_u64(hash_u64((uint64_t)llround(steps[0])) + (uint64_t)llround(steps[1]));
            }
            sum += hash_u64(hash);
        }
    }
    return sum;
}

// Gives the mesh its charts' pieces for charts, and numbers them through.
static bool adopt_pieces(Context *cx, const ChartCut *charts, size_t count, UnwrapMesh *mesh) {
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < bucket_size(&mesh->triangles, i); k++)
            mesh->chart_of[bucket_items(&mesh->triangles, i)[k]] += (uint32_t)mesh->charts.count;
        if (!charts[i].pieces.count && !array_push(cx, &mesh->charts, charts[i].mesh->charts.at[i])) return false;
        for (size_t k = 0; k < charts[i].pieces.count; k++)
            if (!array_push(cx, &mesh->charts, charts[i].pieces.at[k])) return false;
    }
    buckets_free(&mesh->triangles);
    return buckets_fill(cx, mesh->chart_of, mesh->geometry->triangle_count, (uint32_t)mesh->charts.count,
                        &mesh->triangles);
}

static bool cut_meshes(Context *cx, InstanceCut *cut) {
    const Group *group = cut->group;
    cut->meshes = NEW(cx, UnwrapMesh, group->mesh_count);
    if (!cut->meshes || !cut_triangles(cx, group, cut->charts.at, cut->meshes) ||
        !parallel_for(cx, cut->charts.count, split_job, cut))
        return false;
    cut->key = hash_contacts(cut);
    if (!cut->key) free_meshes(cut);
    for (size_t i = 0, first = 0; cut->meshes && i < group->mesh_count; first += group->meshes[i++].charts.count)
        if (!adopt_pieces(cx, &cut->charts.at[first], group->meshes[i].charts.count, &cut->meshes[i])) return false;
    return true;
}

static bool instance_job(Context *cx, void *user, size_t index) {
    InstanceCut *cut = (InstanceCut *)user + index;
    if (!cut->wanted) return true;
    if (!list_charts(cx, cut) || !parallel_for(cx, cut->charts.count, contacts_job, cut)) return false;
    bool touched = false;
    for (size_t i = 0; i < cut->charts.count; i++) touched |= cut->charts.at[i].contacts.count > 0;
    if (touched && !cut_meshes(cx, cut)) return false;
    free_charts(cut);
    return true;
}

// Moves the meshes into `regrouped`: the uncut ones from the old groups, and the others from the first cut of each
// kind.
static bool regroup(Context *cx, InstanceCuts *cuts, Plan *regrouped) {
    OWNED Map group_of_key = {0};
    size_t mesh_count = 1;
    for (InstanceCut *cut = cuts->at; cut < cuts->at + cuts->count; cut++) {
        const Group *old = cut->group;
        uint64_t key = hash_u64(pointer_key(old)) + cut->key;
        uint32_t index = minu(map_get(&group_of_key, key), (uint32_t)regrouped->groups.count);
        if (index == regrouped->groups.count) {
            Group group = *old;
            group.instances = (__typeof__(group.instances)){0};
            group.meshes = cut->meshes ? cut->meshes : old->meshes;
            mesh_count += group.mesh_count;
            if (!array_push(cx, &regrouped->groups, group) || !map_put(cx, &group_of_key, key, index)) return false;
        }
        if (!array_push(cx, &regrouped->groups.at[index].instances, cut->instance)) return false;
    }
    if (!array_reserve(cx, &regrouped->meshes, mesh_count)) return false;
    for (size_t i = 0; i < regrouped->groups.count; i++) {
        Group *group = &regrouped->groups.at[i];
        UnwrapMesh *from = group->meshes;
        group->meshes = regrouped->meshes.at + regrouped->meshes.count;
        regrouped->meshes.count += group->mesh_count;
        for (uint32_t k = 0; k < group->mesh_count; k++) {
            group->meshes[k] = from[k];
            group->meshes[k].group = group;
            from[k] = (UnwrapMesh){0};
        }
    }
    return true;
}

bool cut_charts(Context *cx, Plan *plan) {
    SCOPED(plan_free) Plan other = {0}; // In the end it has the old groups, which must outlive the cuts.
    SCOPED(instance_cuts_free) InstanceCuts cuts = {0};
    for (size_t i = 0; i < plan->groups.count; i++) {
        const Group *group = &plan->groups.at[i];
        InstanceCut cut = {plan, group, .wanted = !is_skinned(group) && can_afford_copies(plan, group)};
        for (size_t k = 0; k < group->instances.count; k++) {
            cut.instance = group->instances.at[k];
            if (!array_push(cx, &cuts, cut)) return false;
        }
    }
    if (!cuts.count) return true;
    if (!parallel_for(cx, cuts.count, instance_job, cuts.at) || !regroup(cx, &cuts, &other)) return false;
    Plan old = {.groups = plan->groups, .meshes = plan->meshes};
    plan->groups = other.groups;
    plan->meshes = other.meshes;
    other = old;
    return true;
}
