#include "accel/query_plan.h"

// A driver needs scratch memory by the triangle while it builds, and cannot be interrupted.
enum { GROUP_TRIANGLES = 1 << 21, GROUP_VERTICES = 3 * GROUP_TRIANGLES };

static bool add_triangles(Context *cx, const TracedPart *part, const Affine *place, bool mirrored, TriangleList *list) {
    uint32_t first = (uint32_t)list->positions.count;
    if (!array_reserve(cx, &list->positions, (size_t)first + part->vertex_count) ||
        !array_reserve(cx, &list->indices, list->indices.count + 3 * (size_t)part->triangle_count))
        return false;
    Float3 *positions = &list->positions.at[first];
    list->positions.count += part->vertex_count;
    for (uint32_t i = 0; i < part->vertex_count; i++)
        positions[i] = pack3(affine_point(place, unpack3(part->positions[i])));

    for (size_t element = 0; element < part->triangle_count; element++) {
        const uint32_t *own = &part->indices[3 * element];
        vec3 corners[3] = {unpack3(positions[own[0]]), unpack3(positions[own[1]]), unpack3(positions[own[2]])};
        bool sound = triangle_can_be_hit(corners);
        for (int i = 0; i < 3; i++) {
            list->indices.at[list->indices.count++] = first + own[!sound ? 0 : mirrored ? (3 - i) % 3 : i];
            if (sound) list->bounds = bounds_add(list->bounds, corners[i]);
        }
    }
    for (uint32_t i = 0; i < part->vertex_count; i++)
        if (!point_in_range(unpack3(positions[i]))) positions[i] = (Float3){0, 0, 0};
    return true;
}

static bool has_room(const PartGroup *group, const TracedPart *part) {
    return group->mask == (uint8_t)part->mask && group->two_sided == part->two_sided &&
           group->owners.count + part->triangle_count <= GROUP_TRIANGLES &&
           group->triangles.positions.count + part->vertex_count <= GROUP_VERTICES;
}

static bool merge_part(Context *cx, const TracedPart *part, uint32_t number, QueryPlan *plan) {
    uint32_t place = 0;
    while (place < plan->groups.count && !has_room(&plan->groups.at[place], part)) place++;
    PartGroup empty = {.triangles.bounds = BOUNDS_EMPTY, .mask = (uint8_t)part->mask, .two_sided = part->two_sided};
    if (place == plan->groups.count && !array_push(cx, &plan->groups, empty)) return false;
    plan->group_of_part.at[number] = place;

    PartGroup *group = &plan->groups.at[place];
    bool mirrored = affine_determinant(&part->world_from_local) < 0;
    if (!array_reserve(cx, &group->owners, group->owners.count + part->triangle_count)) return false;
    for (uint32_t element = 0; element < part->triangle_count; element++)
        group->owners.at[group->owners.count++] = (Owner){number, element | (mirrored ? OWNER_MIRRORED : 0)};
    return add_triangles(cx, part, &part->world_from_local, mirrored, &group->triangles);
}

bool query_plan_find_shape(Context *cx, QueryPlan *plan, const TracedPart *part, uint32_t *number) {
    if (!shape_number(cx, &plan->index, part, number)) return false;
    return *number < plan->shapes.count ||
           (array_push(cx, &plan->shapes, (TriangleList){.bounds = BOUNDS_EMPTY}) &&
            add_triangles(cx, part, &AFFINE_IDENTITY, false, &plan->shapes.at[*number]));
}

bool query_plan_make(Context *cx, const TracedPart *parts, uint32_t part_count, QueryPlan *plan) {
    OWNED bool *merged = choose_merged(cx, parts, part_count);
    if (!merged) return false;
    for (uint32_t i = 0, shape; i < part_count; i++) {
        if (!array_push(cx, &plan->group_of_part, NONE) || !array_push(cx, &plan->masks, (uint8_t)parts[i].mask))
            return false;
        if (!can_be_hit(&parts[i])) continue;
        if (!(merged[i] ? merge_part(cx, &parts[i], i, plan)
                        : query_plan_find_shape(cx, plan, &parts[i], &shape) &&
                              array_push(cx, &plan->instanced, (InstancedPart){parts[i], i})))
            return false;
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
    for (size_t i = 0; i < plan->shapes.count; i++) triangle_list_free(&plan->shapes.at[i]);
    array_free(&plan->groups);
    array_free(&plan->group_of_part);
    array_free(&plan->instanced);
    array_free(&plan->masks);
    array_free(&plan->shapes);
    shape_index_free(&plan->index);
}
