// The acceleration structure of a GPU that has ray queries: the driver's structures, laid out as
// shaders/layout/ray_query_format.h has them.
//
// There is a structure for each group, each mesh and each deformed instance, and a TLAS over them that is built anew
// at every update.
#include "accel/deformed_index.h"
#include "accel/ray_query_geometry.h"
#include "device/vulkan/instances.h"

// A tree suits the pose that it was built for, so every so many refits it is built again.
enum { POSES_PER_BUILD = 32 };

typedef struct DeformedCopy {
    Structure *structure;
    uint32_t poses;
} DeformedCopy;

// How far the sending of a group or a mesh has come.
typedef struct Upload {
    Buffer buffer;
    size_t list_bytes[2], owner_bytes;
} Upload;

// How many of a group's instances have each bit of a mask.
typedef struct MaskCounts {
    uint32_t instances, with_bit[8];
} MaskCounts;

typedef struct RayQueryAccel {
    Gpu *gpu;
    QueryPlan plan;
    Structures groups, blases; // As the plan numbers them. Null for a mesh that no ray can hit.
    DeformedIndex deformed_index;
    ARRAY(DeformedCopy) deformed;
    Upload upload;
    Structures unbuilt;

    ARRAY(Instance) built;     // The groups first. Each one's place here is its key in `tlas`.
    Indices built_by_instance; // Its own or its group's place there, or NONE.
    MaskCounts *mask_counts;   // For each group.
    Instances tlas;

    ARRAY(Buffer) owners; // For each group.
    Buffer root, group_table, masks, scratch;
} RayQueryAccel;

#define BYTES_OF(array) ((Span){(const uint8_t *)(array).at, (array).count * sizeof *(array).at})

// Positions, and then indices. Once all are there, the list is freed, and `*made` is a structure that waits to be built
// and has taken the buffer.
static bool send_list(Context *cx, Gpu *gpu, TriangleList *list, Buffer *buffer, size_t sent_bytes[2],
                      size_t *allowance, Structure **made) {
    Span positions = BYTES_OF(list->positions), indices = BYTES_OF(list->indices);
    if (!buffer_reserve(cx, &gpu->device, positions.size + indices.size, 0, buffer) ||
        !buffer_write_some(cx, buffer, 0, positions, &sent_bytes[0], allowance) ||
        !buffer_write_some(cx, buffer, positions.size, indices, &sent_bytes[1], allowance))
        return false;
    if (sent_bytes[1] < indices.size) return true;

    const char *address = buffer->address;
    VkAccelerationStructureGeometryKHR geometry =
        geometry_of_triangles(address, (uint32_t)list->positions.count, address + positions.size);
    *made = structure_create(cx, gpu, geometry, list->indices.count / 3, FAST_TO_TRACE);
    if (!*made) return false;
    SWAP((*made)->input, *buffer);
    triangle_list_free(list);
    return true;
}

// Once all of the list is there, `structures` gain its own.
static bool send_triangles(Context *cx, RayQueryAccel *own, TriangleList *list, Structures *structures,
                           size_t *allowance) {
    Structure *structure = NULL;
    if (!array_reserve(cx, structures, structures->count + 1) ||
        !send_list(cx, own->gpu, list, &own->upload.buffer, own->upload.list_bytes, allowance, &structure))
        return false;
    if (!structure) return true;
    structures->at[structures->count++] = structure;
    own->upload = (Upload){0};
    return array_push(cx, &own->unbuilt, structure);
}

bool query_send_blas(Context *cx, DeviceBlas *blas, size_t *allowance) {
    Gpu *gpu = gpu_of(blas->device);
    TriangleList *list = &blas->shared.triangles;
    Structure *structure = NULL;
    blas->is_sent = bounds_empty(list->bounds);
    if (blas->is_sent) return true;
    if (!send_list(cx, gpu, list, &blas->buffer, blas->sent_bytes, allowance, &structure)) return false;
    if (!structure) return true;
    blas->shared.on_device = structure;
    SCOPED(buffer_free) Buffer scratch = {0};
    return blas->is_sent = structures_build(cx, gpu, &structure, 1, &scratch);
}

void query_free_blas(const DeviceBlas *blas) { structure_free(gpu_of(blas->device), blas->shared.on_device); }

static bool send_group(Context *cx, RayQueryAccel *own, size_t *allowance) {
    size_t number = own->groups.count;
    MergedGroup *group = &own->plan.groups.at[number];
    Span owners = BYTES_OF(group->owners);
    if ((number == own->owners.count && !array_push(cx, &own->owners, (Buffer){0})) ||
        !buffer_reserve(cx, &own->gpu->device, owners.size, 0, &own->owners.at[number]) ||
        !buffer_write_some(cx, &own->owners.at[number], 0, owners, &own->upload.owner_bytes, allowance) ||
        !send_triangles(cx, own, &group->triangles, &own->groups, allowance))
        return false;
    if (own->groups.count > number) array_free(&group->owners);
    return true;
}

static bool send_blas(Context *cx, RayQueryAccel *own, size_t *allowance) {
    TriangleList *list = &own->plan.blases.at[own->blases.count];
    return bounds_empty(list->bounds) ? array_push(cx, &own->blases, NULL)
                                      : send_triangles(cx, own, list, &own->blases, allowance);
}

// A driver inverts the transform, in floats.
static bool can_be_placed(const AccelInstance *instance, Bounds local) {
    double volume = fabs(affine_determinant(&instance->world_from_local));
    if (bounds_empty(local) || !(volume > 1e-36 && volume < 1e36)) return false;
    Bounds world = affine_bounds(&instance->world_from_local, local);
    return point_in_range(local.min) && point_in_range(local.max) && point_in_range(world.min) &&
           point_in_range(world.max);
}

static bool find_blas(Context *cx, RayQueryAccel *own, const AccelInstance *instance, const Structure **found) {
    uint32_t number;
    if (!query_plan_find_blas(cx, &own->plan, instance, &number) ||
        (number == own->blases.count && !send_blas(cx, own, &(size_t){SIZE_MAX})))
        return false;
    if (can_be_placed(instance, own->plan.blases.at[number].bounds)) *found = own->blases.at[number];
    return true;
}

static bool find_dynamic_blas(Context *cx, RayQueryAccel *own, const AccelInstance *instance, const Structure **found) {
    if (!shared_blas_of(instance)) return find_blas(cx, own, instance, found);
    if (can_be_placed(instance, instance->blas->triangles.bounds)) *found = instance->blas->on_device;
    return true;
}

static bool fit_to_pose(Context *cx, RayQueryAccel *own, const AccelInstance *instance, uint32_t number,
                        const Structure **found) {
    if (!can_be_placed(instance, instance->deformed.bounds)) return true;
    uint32_t taken;
    if (!deformed_index_take(cx, &own->deformed_index, instance, number, &taken) ||
        (taken == own->deformed.count && !array_push(cx, &own->deformed, (DeformedCopy){0})))
        return false;
    DeformedCopy *copy = &own->deformed.at[taken];

    VkAccelerationStructureGeometryKHR geometry =
        geometry_of_triangles(instance->deformed.positions, instance->vertex_count, instance->deformed.indices);
    if (!copy->structure)
        copy->structure = structure_create(cx, own->gpu, geometry, instance->triangle_count, FAST_TO_CHANGE);
    if (!copy->structure) return false;
    *found = copy->structure;
    if (!deformed_index_pose(&own->deformed_index, taken, instance)) return true;
    copy->structure->geometry = geometry;
    // The members of a crowd have their builds in different frames.
    copy->structure->refit = copy->poses++ && (copy->poses + taken) % POSES_PER_BUILD;
    return array_push(cx, &own->unbuilt, copy->structure);
}

// A driver tells front from back in the instance's own space, as an AccelInstance does, so a mirror needs no flag.
static Instance instance_of(const Structure *structure, const Affine *place, size_t label, uint8_t mask,
                            bool two_sided) {
    Instance record = {.instanceCustomIndex = (uint32_t)label,
                       .mask = mask,
                       .flags = two_sided ? VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR : 0,
                       .accelerationStructureReference = structure->address};
    for (int i = 0; i < 12; i++) record.transform.matrix[i / 4][i % 4] = (float)place->m[i / 4][i % 4];
    return record;
}

// Leaves zeros if no ray can hit the instance.
static bool make_instance(Context *cx, RayQueryAccel *own, const AccelInstance *instance, uint32_t number,
                          Instance *record) {
    const Structure *structure = NULL;
    *record = (Instance){0};
    size_t label = own->groups.count + number;
    if (label >= QUERY_LABELS)
        return fail(cx, LX_ERROR_LIMIT,
                    "ray queries take at most %zu instances; " RAY_QUERIES_SWITCH "=0 turns them off",
                    QUERY_LABELS - own->groups.count);
    if (can_be_hit(instance) && !(instance->deformed.stamp ? fit_to_pose(cx, own, instance, number, &structure)
                                                           : find_dynamic_blas(cx, own, instance, &structure)))
        return false;
    if (structure)
        *record =
            instance_of(structure, &instance->world_from_local, label, (uint8_t)instance->mask, instance->two_sided);
    return true;
}

static bool add_built(Context *cx, RayQueryAccel *own, Instance record) {
    return instances_set(cx, &own->tlas, own->built.count, record) && array_push(cx, &own->built, record);
}

static uint64_t key_of_dynamic_instance(const RayQueryAccel *own, uint32_t number) { return own->built.count + number; }

static bool build_unbuilt(Context *cx, RayQueryAccel *own) {
    size_t count = own->unbuilt.count;
    own->unbuilt.count = 0;
    return structures_build(cx, own->gpu, own->unbuilt.at, count, &own->scratch);
}

static bool commit(Context *cx, RayQueryAccel *own) {
    VkDeviceAddress structure;
    if (!build_unbuilt(cx, own) || !instances_build(cx, own->gpu, &own->tlas, &own->scratch, &structure)) return false;
    QueryRoot root = {.structure = (Uints)(uintptr_t)structure, // NOLINT(performance-no-int-to-ptr)
                      .groups = own->group_table.address,
                      .masks = own->masks.address,
                      .group_count = (uint32_t)own->groups.count};
    return buffer_write(cx, &own->root, 0, &root, sizeof root);
}

static bool place_groups(Context *cx, RayQueryAccel *own) {
    OWNED QueryGroup *table = NEW(cx, QueryGroup, own->groups.count);
    own->mask_counts = NEW(cx, MaskCounts, own->groups.count);
    if (!table || !own->mask_counts) return false;
    SWAP(own->built_by_instance, own->plan.group_of_instance);
    for (size_t i = 0; i < own->groups.count; i++) {
        const MergedGroup *group = &own->plan.groups.at[i];
        MaskCounts *counts = &own->mask_counts[i];
        counts->instances = group->instance_count;
        for (int bit = 0; bit < 8; bit++) counts->with_bit[bit] = group->mask >> bit & 1 ? counts->instances : 0;
        table[i].owners = own->owners.at[i].address;
        if (!add_built(cx, own, instance_of(own->groups.at[i], &AFFINE_IDENTITY, i, group->mask, group->two_sided)))
            return false;
    }
    return buffer_upload(cx, &own->gpu->device, table, own->groups.count * sizeof *table, &own->group_table);
}

static bool place_instanced_instances(Context *cx, RayQueryAccel *own) {
    for (size_t i = 0; i < own->plan.instanced.count; i++) {
        const UnmergedInstance *instanced = &own->plan.instanced.at[i];
        Instance record;
        if (!make_instance(cx, own, &instanced->instance, instanced->number, &record)) return false;
        if (!record.mask) continue;
        own->built_by_instance.at[instanced->number] = (uint32_t)own->built.count;
        if (!add_built(cx, own, record)) return false;
    }
    array_free(&own->plan.instanced);
    return true;
}

bool query_prebuild_accel(Context *cx, Accel *accel, const AccelInstance *instances, uint32_t instance_count) {
    RayQueryAccel *own = accel->handle = NEW(cx, RayQueryAccel, 1);
    if (!own) return false;
    own->gpu = gpu_of(accel->device);
    if (query_plan_make(cx, instances, instance_count, &own->plan)) return true;
    query_free_accel(accel);
    return false;
}

bool query_send_accel(Context *cx, Accel *accel, size_t *allowance) {
    RayQueryAccel *own = accel->handle;
    const QueryPlan *plan = &own->plan;
    while (own->groups.count < plan->groups.count || own->blases.count < plan->blases.count) {
        if (!*allowance) return build_unbuilt(cx, own);
        if (!(own->groups.count < plan->groups.count ? send_group : send_blas)(cx, own, allowance)) return false;
    }
    // Masks are read by the word.
    if (!buffer_create(cx, accel->device, plan->masks.count + sizeof(uint32_t), &own->masks) ||
        !buffer_write(cx, &own->masks, 0, plan->masks.at, plan->masks.count) ||
        !buffer_create(cx, accel->device, sizeof(QueryRoot), &own->root) || !place_groups(cx, own) ||
        !place_instanced_instances(cx, own) || !commit(cx, own))
        return false;
    buffer_free(&own->scratch); // Updates need far less.
    accel->address = own->root.address;
    return true;
}

// A group whose instances' masks have come to differ is not opaque, so that the shader is asked about each of its hits.
static void change_group_mask(MaskCounts *counts, uint8_t former, uint8_t mask, Instance *group) {
    group->mask = 0;
    group->flags &= (uint8_t)~VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR;
    for (int bit = 0; bit < 8; bit++) {
        uint32_t count = counts->with_bit[bit] += (uint32_t)((mask >> bit & 1) - (former >> bit & 1));
        if (count) group->mask |= (uint8_t)(1 << bit);
        if (count && count < counts->instances) group->flags |= VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR;
    }
}

static bool set_mask(Context *cx, RayQueryAccel *own, uint32_t instance, uint8_t mask) {
    uint32_t place = own->built_by_instance.at[instance];
    uint8_t former = own->plan.masks.at[instance];
    own->plan.masks.at[instance] = mask;
    if (place == NONE) return true;
    Instance *record = &own->built.at[place];
    if (place < own->groups.count)
        change_group_mask(&own->mask_counts[place], former, mask, record);
    else
        record->mask = mask;
    return instances_set(cx, &own->tlas, place, *record);
}

static bool set_masks(Context *cx, RayQueryAccel *own, const InstanceChanges *changes) {
    uint32_t first = UINT32_MAX, end = 0;
    for (uint32_t i = 0; i < changes->masked_count; i++) {
        uint32_t instance = changes->masked[i];
        if (!set_mask(cx, own, instance, changes->masks[instance])) return false;
        first = minu(first, instance);
        end = maxu(end, instance + 1);
    }
    return first >= end || buffer_write(cx, &own->masks, first, changes->masks + first, end - first);
}

bool query_update_accel(Context *cx, Accel *accel, const InstanceChanges *changes) {
    RayQueryAccel *own = accel->handle;
    if (!set_masks(cx, own, changes)) return false;
    deformed_index_begin(&own->deformed_index, changes);
    for (uint32_t i = 0; i < changes->gone_count; i++)
        if (!instances_set(cx, &own->tlas, key_of_dynamic_instance(own, changes->gone[i]), (Instance){0})) return false;
    for (uint32_t i = 0; i < changes->dynamic_count; i++) {
        Instance record;
        if (!make_instance(cx, own, &changes->instances[changes->dynamic[i]], changes->dynamic[i], &record) ||
            !instances_set(cx, &own->tlas, key_of_dynamic_instance(own, changes->dynamic[i]), record))
            return false;
    }
    return commit(cx, own);
}

static void free_structures(Gpu *gpu, Structures *structures) {
    for (size_t i = 0; i < structures->count; i++) structure_free(gpu, structures->at[i]);
    array_free(structures);
}

void query_free_accel(const Accel *accel) {
    RayQueryAccel *own = accel->handle;
    query_plan_free(&own->plan);
    free_structures(own->gpu, &own->groups);
    free_structures(own->gpu, &own->blases);
    for (size_t i = 0; i < own->deformed.count; i++) structure_free(own->gpu, own->deformed.at[i].structure);
    array_free(&own->deformed);
    deformed_index_free(&own->deformed_index);
    array_free(&own->unbuilt);
    array_free(&own->built);
    array_free(&own->built_by_instance);
    mem_free(own->mask_counts);
    instances_free(own->gpu, &own->tlas);
    for (size_t i = 0; i < own->owners.count; i++) buffer_free(&own->owners.at[i]);
    array_free(&own->owners);
    Buffer *buffers[] = {&own->upload.buffer, &own->root, &own->group_table, &own->masks, &own->scratch};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    mem_free(own);
}
