#include "accel/ray_query_geometry.h"

// A driver needs scratch memory by the triangle while it builds, and cannot be interrupted.
enum { GROUP_TRIANGLES = 1 << 21, GROUP_VERTICES = 3 * GROUP_TRIANGLES };

static bool add_triangles(Context *cx, const AccelInstance *instance, const Affine *place, bool mirrored,
                          TriangleList *list) {
    uint32_t first = (uint32_t)list->positions.count;
    if (!array_reserve(cx, &list->positions, (size_t)first + instance->vertex_count) ||
        !array_reserve(cx, &list->indices, list->indices.count + 3 * (size_t)instance->triangle_count))
        return false;
    Float3 *positions = &list->positions.at[first];
    list->positions.count += instance->vertex_count;
    for (uint32_t i = 0; i < instance->vertex_count; i++)
        positions[i] = pack3(affine_point(place, unpack3(instance->positions[i])));

    for (size_t element = 0; element < instance->triangle_count; element++) {
        const uint32_t *own = &instance->indices[3 * element];
        vec3 corners[3] = {unpack3(positions[own[0]]), unpack3(positions[own[1]]), unpack3(positions[own[2]])};
        bool sound = triangle_can_be_hit(corners);
        for (int i = 0; i < 3; i++) {
            list->indices.at[list->indices.count++] = first + own[!sound ? 0 : mirrored ? (3 - i) % 3 : i];
            if (sound) list->bounds = bounds_add(list->bounds, corners[i]);
        }
    }
    for (uint32_t i = 0; i < instance->vertex_count; i++)
        if (!point_in_range(unpack3(positions[i]))) positions[i] = (Float3){0, 0, 0};
    return true;
}

static bool has_room(const MergedGroup *group, const AccelInstance *instance) {
    return group->mask == (uint8_t)instance->mask && group->two_sided == instance->two_sided &&
           group->owners.count + instance->triangle_count <= GROUP_TRIANGLES &&
           group->triangles.positions.count + instance->vertex_count <= GROUP_VERTICES;
}

static bool merge_instance(Context *cx, const AccelInstance *instance, uint32_t number, QueryPlan *plan) {
    uint32_t place = 0;
    while (place < plan->groups.count && !has_room(&plan->groups.at[place], instance)) place++;
    MergedGroup empty = {
        .triangles.bounds = BOUNDS_EMPTY, .mask = (uint8_t)instance->mask, .two_sided = instance->two_sided};
    if (place == plan->groups.count && !array_push(cx, &plan->groups, empty)) return false;
    plan->group_of_instance.at[number] = place;
    plan->groups.at[place].instance_count++;

    MergedGroup *group = &plan->groups.at[place];
    bool mirrored = affine_determinant(&instance->world_from_local) < 0;
    if (!array_reserve(cx, &group->owners, group->owners.count + instance->triangle_count)) return false;
    for (uint32_t element = 0; element < instance->triangle_count; element++)
        group->owners.at[group->owners.count++] = (Owner){number, element | (mirrored ? OWNER_MIRRORED : 0)};
    return add_triangles(cx, instance, &instance->world_from_local, mirrored, &group->triangles);
}

bool triangle_list_of(Context *cx, const AccelInstance *instance, TriangleList *list) {
    list->bounds = BOUNDS_EMPTY;
    return add_triangles(cx, instance, &AFFINE_IDENTITY, false, list);
}

bool query_plan_find_blas(Context *cx, QueryPlan *plan, const AccelInstance *instance, uint32_t *number) {
    if (!blas_number(cx, &plan->index, instance, number)) return false;
    return *number < plan->blases.count || (array_push(cx, &plan->blases, (TriangleList){0}) &&
                                            triangle_list_of(cx, instance, &plan->blases.at[*number]));
}

bool query_plan_make(Context *cx, const AccelInstance *instances, uint32_t instance_count, QueryPlan *plan) {
    OWNED bool *merged = choose_merged(cx, instances, instance_count);
    if (!merged) return false;
    for (uint32_t i = 0, blas; i < instance_count; i++) {
        if (!array_push(cx, &plan->group_of_instance, NONE) ||
            !array_push(cx, &plan->masks, (uint8_t)instances[i].mask))
            return false;
        if (!can_be_hit(&instances[i])) continue;
        if (!(merged[i] ? merge_instance(cx, &instances[i], i, plan)
                        : query_plan_find_blas(cx, plan, &instances[i], &blas) &&
                              array_push(cx, &plan->instanced, (UnmergedInstance){instances[i], i})))
            return false;
        if (!merged[i]) plan->instanced.at[plan->instanced.count - 1].instance.blas = NULL; // It may not last.
    }
    return true;
}

void triangle_list_free(TriangleList *list) {
    array_free(&list->positions);
    array_free(&list->indices);
}

void query_plan_free(QueryPlan *plan) {
    for (size_t i = 0; i < plan->groups.count; i++) {
        triangle_list_free(&plan->groups.at[i].triangles);
        array_free(&plan->groups.at[i].owners);
    }
    for (size_t i = 0; i < plan->blases.count; i++) triangle_list_free(&plan->blases.at[i]);
    array_free(&plan->groups);
    array_free(&plan->group_of_instance);
    array_free(&plan->instanced);
    array_free(&plan->masks);
    array_free(&plan->blases);
    blas_index_free(&plan->index);
}
