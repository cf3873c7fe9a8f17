// Wald, Woop, Benthin, Johnson and Ernst, "Embree: A Kernel Framework for Efficient CPU Ray Tracing", 2014.
//
// Each static instance is one geometry in an Embree scene: triangles in world space, or an Embree instance of its
// mesh's BLAS. Embree cannot update a TLAS in place, so the dynamic TLAS is ours, and a ray that reaches a leaf of it
// is handed to Embree in that mesh's space.
#include "accel/cpu_accel.h"

#include "accel/blas_index.h"
#include "accel/dynamic_tlas.h"
#include "accel/embree.h"

#include <float.h>

#if RTC_VERSION_MAJOR >= 4
typedef struct RTCRayQueryContext EmbreeContext;
#define SCENE_FILTERS RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS
#else
typedef struct RTCIntersectContext EmbreeContext;
#define SCENE_FILTERS RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION
#endif

// Embree's limits.
#define LARGEST_COORDINATE 1e18f
#define SMALLEST_DIRECTION 2e-18f

typedef struct InstanceRule {
    uint32_t instance;
    uint8_t mask;
    int8_t front; // The sign of Embree's normal on the front, or 0 for an instance with two.
} InstanceRule;

typedef struct Layer {
    RTCScene scene;
    uint32_t common_mask;      // The bits that every instance has.
    ARRAY(InstanceRule) rules; // By Embree's id.
} Layer;

typedef struct DynamicInstance {
    Affine local_from_world;
    RTCScene blas;
    InstanceRule rule;
} DynamicInstance;

typedef struct DeformedScene {
    RTCScene scene;
    uint64_t stamp; // Of the pose that it is fitted to.
} DeformedScene;

// The deformed instances of one mesh take its scenes in turn, at each update.
typedef struct DeformedScenes {
    ARRAY(DeformedScene) scenes;
    size_t taken;
} DeformedScenes;

struct CpuAccel {
    RTCDevice device;
    Layer built;
    DynamicTlas dynamic;
    ARRAY(DynamicInstance) dynamic_instances; // For each of its leaves.
    BlasIndex index;
    ARRAY(RTCScene) blases;
    BlasIndex deformed_index;
    ARRAY(DeformedScenes) deformed;
};

static RTCScene new_scene(RTCDevice device) {
    RTCScene scene = rtcNewScene(device);
    if (!scene) return NULL;
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST | SCENE_FILTERS);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    return scene;
}

static void attach(RTCScene scene, RTCGeometry geometry, uint32_t id) {
    rtcSetGeometryMask(geometry, UINT32_MAX); // Masks are an option of Embree's build, so the filter applies ours.
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, id);
    rtcReleaseGeometry(geometry);
}

static void add_triangles(RTCDevice device, RTCScene scene, uint32_t id, const AccelInstance *instance,
                          const Affine *place) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry) return;
    Float3 *positions = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Float3),
                                                instance->vertex_count);
    for (uint32_t i = 0; positions && i < instance->vertex_count; i++)
        positions[i] = pack3(affine_point(place, unpack3(instance->positions[i])));
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, instance->indices, 0,
                               3 * sizeof(uint32_t), instance->triangle_count);
    attach(scene, geometry, id);
}

static RTCScene find_blas(Context *cx, CpuAccel *tree, const AccelInstance *instance) {
    uint32_t number;
    if (!blas_number(cx, &tree->index, instance, &number)) return NULL;
    if (number < tree->blases.count) return tree->blases.at[number];
    if (!array_reserve(cx, &tree->blases, number + 1)) return NULL;
    RTCScene scene = new_scene(tree->device);
    if (scene) {
        tree->blases.at[tree->blases.count++] = scene;
        add_triangles(tree->device, scene, 0, instance, &AFFINE_IDENTITY);
        rtcCommitScene(scene);
    }
    return embree_check(cx, tree->device) ? scene : NULL;
}

static bool add_deformed_scene(Context *cx, RTCDevice device, const AccelInstance *instance, DeformedScenes *pool) {
    if (!array_reserve(cx, &pool->scenes, pool->scenes.count + 1)) return false;
    RTCScene scene = rtcNewScene(device);
    if (scene) {
        pool->scenes.at[pool->scenes.count++] = (DeformedScene){scene, 0};
        rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC | RTC_SCENE_FLAG_ROBUST | SCENE_FILTERS);
        rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW); // At any other, Embree builds anew instead of refitting.
        add_triangles(device, scene, 0, instance, &AFFINE_IDENTITY);
    }
    return embree_check(cx, device) && scene;
}

static RTCScene fit_to_pose(Context *cx, CpuAccel *tree, const AccelInstance *instance) {
    uint32_t number;
    if (!blas_number(cx, &tree->deformed_index, instance, &number) ||
        (number == tree->deformed.count && !array_push(cx, &tree->deformed, (DeformedScenes){0})))
        return NULL;
    DeformedScenes *pool = &tree->deformed.at[number];
    if (pool->taken == pool->scenes.count && !add_deformed_scene(cx, tree->device, instance, pool)) return NULL;
    DeformedScene *own = &pool->scenes.at[pool->taken++];
    if (own->stamp == instance->deformed.stamp) return own->scene;

    own->stamp = instance->deformed.stamp;
    RTCGeometry geometry = rtcGetGeometry(own->scene, 0);
    memcpy(rtcGetGeometryBufferData(geometry, RTC_BUFFER_TYPE_VERTEX, 0), instance->deformed.positions,
           instance->vertex_count * sizeof(Float3));
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
    rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(geometry);
    rtcCommitScene(own->scene);
    return embree_check(cx, tree->device) ? own->scene : NULL;
}

static bool add_instance(Context *cx, CpuAccel *tree, uint32_t id, const AccelInstance *instance) {
    RTCScene blas = find_blas(cx, tree, instance);
    if (!blas) return false;
    RTCGeometry geometry = rtcNewGeometry(tree->device, RTC_GEOMETRY_TYPE_INSTANCE);
    if (!geometry) return embree_check(cx, tree->device);
    float rows[3][4];
    for (int i = 0; i < 12; i++) rows[i / 4][i % 4] = (float)instance->world_from_local.m[i / 4][i % 4];
    rtcSetGeometryInstancedScene(geometry, blas);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, rows);
    attach(tree->built.scene, geometry, id);
    return true;
}

static InstanceRule rule_for(const AccelInstance *instance, uint32_t number, bool merged) {
    bool turned_over = merged && affine_determinant(&instance->world_from_local) < 0;
    return (InstanceRule){number, (uint8_t)instance->mask, (int8_t)(instance->two_sided ? 0 : turned_over ? -1 : 1)};
}

static void find_common_mask(Layer *layer) {
    layer->common_mask = 0xff;
    for (size_t i = 0; i < layer->rules.count; i++)
        if (layer->rules.at[i].instance != NONE) layer->common_mask &= layer->rules.at[i].mask;
}

static bool commit(Context *cx, CpuAccel *tree, Layer *layer) {
    find_common_mask(layer);
    if (!embree_check(cx, tree->device)) return false;
    rtcCommitScene(layer->scene);
    return embree_check(cx, tree->device);
}

static bool fill_tree(Context *cx, const AccelInstance *instances, uint32_t instance_count, CpuAccel *tree) {
    Layer *layer = &tree->built;
    OWNED bool *merged = choose_merged(cx, instances, instance_count);
    if (!merged || !array_reserve(cx, &layer->rules, instance_count)) return false;
    layer->scene = new_scene(tree->device);
    if (!embree_check(cx, tree->device)) return false;
    for (uint32_t i = 0; i < instance_count; i++) {
        const AccelInstance *instance = &instances[i];
        bool present = can_be_hit(instance);
        layer->rules.at[layer->rules.count++] = rule_for(instance, present ? i : NONE, merged[i]);
        if (!present) continue;
        if (merged[i])
            add_triangles(tree->device, layer->scene, i, instance, &instance->world_from_local);
        else if (!add_instance(cx, tree, i, instance))
            return false;
    }
    return commit(cx, tree, layer);
}

CpuAccel *cpu_accel_build(Context *cx, Builder *builder, const AccelInstance *instances, uint32_t instance_count) {
    CpuAccel *tree = NEW(cx, CpuAccel, 1);
    if (!tree) return NULL;
    tree->device = embree_device(builder);
    if (fill_tree(cx, instances, instance_count, tree)) return tree;
    cpu_accel_free(tree);
    return NULL;
}

static bool set_dynamic_instance(Context *cx, CpuAccel *tree, const AccelInstance *instance, uint32_t number) {
    DynamicInstance dynamic = {.blas = instance->deformed.stamp ? fit_to_pose(cx, tree, instance)
                                                                : find_blas(cx, tree, instance),
                               .rule = rule_for(instance, number, false)};
    if (!dynamic.blas) return false;
    struct RTCBounds box;
    rtcGetSceneBounds(dynamic.blas, &box);
    Bounds bounds = from_embree(&box);
    bool there = !bounds_empty(bounds) && affine_invert(&instance->world_from_local, &dynamic.local_from_world);
    uint32_t leaf = dynamic_tlas_set(&tree->dynamic, number,
                                     there ? affine_bounds(&instance->world_from_local, bounds) : BOUNDS_EMPTY);
    if (leaf != NONE) tree->dynamic_instances.at[leaf] = dynamic;
    return true;
}

bool cpu_accel_update(Context *cx, CpuAccel *tree, const InstanceChanges *changes) {
    if (changes->masks) {
        for (size_t i = 0; i < tree->built.rules.count; i++) tree->built.rules.at[i].mask = changes->masks[i];
        find_common_mask(&tree->built);
    }
    for (size_t i = 0; i < tree->deformed.count; i++) tree->deformed.at[i].taken = 0;
    if (!dynamic_tlas_begin(cx, &tree->dynamic, changes) ||
        !array_reserve(cx, &tree->dynamic_instances, tree->dynamic.leaves.capacity))
        return false;
    for (uint32_t i = 0; i < changes->dynamic_count; i++)
        if (!set_dynamic_instance(cx, tree, &changes->instances[changes->dynamic[i]], changes->dynamic[i]))
            return false;
    dynamic_tlas_end(&tree->dynamic);
    return true;
}

void cpu_accel_free(CpuAccel *tree) {
    if (!tree) return;
    if (tree->built.scene) rtcReleaseScene(tree->built.scene);
    array_free(&tree->built.rules);
    dynamic_tlas_free(&tree->dynamic);
    array_free(&tree->dynamic_instances);
    for (size_t i = 0; i < tree->blases.count; i++) rtcReleaseScene(tree->blases.at[i]);
    array_free(&tree->blases);
    blas_index_free(&tree->index);
    for (size_t i = 0; i < tree->deformed.count; i++) {
        DeformedScenes *pool = &tree->deformed.at[i];
        for (size_t k = 0; k < pool->scenes.count; k++) rtcReleaseScene(pool->scenes.at[k].scene);
        array_free(&pool->scenes);
    }
    array_free(&tree->deformed);
    blas_index_free(&tree->deformed_index);
    mem_free(tree);
}

typedef struct Query {
    EmbreeContext embree; // First, since a filter is given its address.
    const InstanceRule *rules;
    const Ray *ray;
    Hit hit;
    bool rejects_all; // Hits are compared, and none shortens the ray.
} Query;

static InstanceRule rule_of(const Query *query, const struct RTCHit *hit) {
    return query->rules[hit->instID[0] == RTC_INVALID_GEOMETRY_ID ? hit->geomID : hit->instID[0]];
}

// Embree rounds the distances to a box and to a triangle in it differently, so it is asked to look a little farther.
static float with_slack(float distance) { return distance * (1 + 0x1p-19f); }

// Embree's filter. It is offered each hit up to the ray's end, and by itself would keep the last of equals. The ray
// then ends at a hit that is accepted.
static void keep_nearest(const struct RTCFilterFunctionNArguments *offer) {
    Query *query = (Query *)offer->context;
    Hit *best = &query->hit;
    const struct RTCHit *hit = (const struct RTCHit *)offer->hit;
    float distance = ((const struct RTCRay *)offer->ray)->tfar;
    uint32_t instance = rule_of(query, hit).instance;
    bool wins_tie = instance < best->instance || (instance == best->instance && hit->primID < best->element);
    bool wins = distance < best->distance || (distance == best->distance && wins_tie);
    if (wins) *best = (Hit){instance, hit->primID, distance, vec2(hit->u, hit->v)};
    if (!wins || query->rejects_all) offer->valid[0] = 0;
}

// The same with masks and back faces. In an instance, the ray and the normal are both in the mesh's own space.
static void keep_nearest_allowed(const struct RTCFilterFunctionNArguments *offer) {
    const Query *query = (const Query *)offer->context;
    const struct RTCHit *hit = (const struct RTCHit *)offer->hit;
    const struct RTCRay *ray = (const struct RTCRay *)offer->ray;
    InstanceRule rule = rule_of(query, hit);
    float leaving = (float)rule.front * (hit->Ng_x * ray->dir_x + hit->Ng_y * ray->dir_y + hit->Ng_z * ray->dir_z);
    if (!(rule.mask & query->ray->mask) || ((query->ray->flags & RAY_CULL_BACKS) && leaving > 0))
        offer->valid[0] = 0;
    else
        keep_nearest(offer);
}

// Whether the box of an equal hit may have been culled by rounding: that of a neighbour across an edge, or that of
// another instance, which was rounded in another space.
static bool may_hide_a_tie(const struct RTCHit *hit) {
    return minf(minf(hit->u, hit->v), 1 - hit->u - hit->v) < 0x1p-10f || hit->instID[0] != RTC_INVALID_GEOMETRY_ID;
}

static void cast(RTCScene scene, Query *query, struct RTCRayHit *record, bool any_hit, RTCFilterFunctionN filter) {
#if RTC_VERSION_MAJOR >= 4
    rtcInitRayQueryContext(&query->embree);
    enum RTCRayQueryFlags flags = filter ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : RTC_RAY_QUERY_FLAG_NONE;
#define ARGUMENTS(type) \
    (&(struct type){.flags = flags, .feature_mask = RTC_FEATURE_FLAG_ALL, .context = &query->embree, .filter = filter})
    if (any_hit)
        rtcOccluded1(scene, &record->ray, ARGUMENTS(RTCOccludedArguments));
    else
        rtcIntersect1(scene, record, ARGUMENTS(RTCIntersectArguments));
#else
    rtcInitIntersectContext(&query->embree);
    query->embree.filter = filter;
    if (any_hit)
        rtcOccluded1(scene, &query->embree, &record->ray);
    else
        rtcIntersect1(scene, &query->embree, record);
#endif
}

// Embree's behaviour is undefined for any other ray.
static bool is_sound(vec3 origin, vec3 direction) {
    Lanes bounded = (abs3(origin) < LARGEST_COORDINATE) & (abs3(direction) < LARGEST_COORDINATE);
    return bounded[0] & bounded[1] & bounded[2];
}

static bool is_answered(const Query *query) { return query->hit.instance != NONE && (query->ray->flags & RAY_ANY_HIT); }

static void search_layer(const Layer *layer, Query *query, vec3 from, vec3 along) {
    query->rules = layer->rules.at;
    const Ray *ray = query->ray;
    bool any_hit = ray->flags & RAY_ANY_HIT;
    // Embree's range includes its start, so it starts one float later.
    float start = maxf(bits_float(float_bits(maxf(ray->near, 0.0f)) + 1), FLT_MIN);
    float reach = any_hit ? ray->far : with_slack(query->hit.distance);
    struct RTCRayHit record;
    record.ray =
        (struct RTCRay){from[0], from[1], from[2], start, along[0], along[1], along[2], 0, reach, UINT32_MAX, 0, 0};
    record.hit.geomID = record.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;

    bool has_rules = !(ray->mask & layer->common_mask) || (ray->flags & RAY_CULL_BACKS);
    RTCFilterFunctionN filter = has_rules ? keep_nearest_allowed : any_hit ? NULL : keep_nearest;
    cast(layer->scene, query, &record, any_hit, filter);
    if (any_hit && record.ray.tfar == -INFINITY) query->hit.instance = 0;
    if (any_hit || record.hit.geomID == RTC_INVALID_GEOMETRY_ID || !may_hide_a_tie(&record.hit)) return;

    // Embree's manual forbids a filter to lengthen the ray, so a second, short ray lists the hits round the first.
    record.ray.tnear = maxf(start, query->hit.distance * (1 - 0x1p-14f));
    record.ray.tfar = with_slack(query->hit.distance);
    query->rejects_all = true;
    cast(layer->scene, query, &record, true, filter);
    query->rejects_all = false;
}

static void search_dynamic_instance(const DynamicInstance *instance, Query *query, vec3 along) {
    InstanceRule rule = instance->rule;
    if (!(rule.mask & query->ray->mask)) return;
    vec3 from = affine_point(&instance->local_from_world, query->ray->origin);
    along = affine_vector(&instance->local_from_world, along);
    if (is_sound(from, along)) search_layer(&(Layer){instance->blas, rule.mask, {&rule, 1, 1}}, query, from, along);
}

// A node or a leaf of the dynamic TLAS, whose box the ray enters.
typedef struct Waiting {
    uint32_t number;
    bool is_leaf;
    float enter;
} Waiting;

// Ize, "Robust BVH Ray Traversal", 2013.
static void search_dynamic(const CpuAccel *tree, Query *query, vec3 along) {
    const vec3 tiny = splat3(SMALLEST_DIRECTION / 100), from = query->ray->origin;
    const vec3 inverse = 1.0f / select3(abs3(along) < tiny, tiny, along);
    const float near = maxf(query->ray->near, 0);
    Waiting stack[TLAS_STACK + 1];
    stack[0] = (Waiting){tree->dynamic.root, false, 0};
    for (uint32_t top = 1; top && !is_answered(query);) {
        Waiting next = stack[--top];
        if (next.enter > with_slack(query->hit.distance)) continue;
        if (next.is_leaf) {
            search_dynamic_instance(&tree->dynamic_instances.at[next.number], query, along);
            continue;
        }
        const TlasNode *node = &tree->dynamic.nodes.at[next.number];
        for (uint32_t slot = 0, bottom = top; slot < node->count; slot++) {
            vec3 low = (node->boxes[slot].min - from) * inverse, high = (node->boxes[slot].max - from) * inverse;
            float enter = maxf(largest(min3(low, high)), near), leave = -largest(-max3(low, high));
            if (enter > with_slack(leave)) continue;
            uint32_t at = top++;
            for (; at > bottom && stack[at - 1].enter < enter; at--) stack[at] = stack[at - 1];
            stack[at] = (Waiting){node->children[slot], !node->height, enter};
        }
    }
}

static void search(const CpuAccel *tree, Query *query, vec3 along) {
    search_layer(&tree->built, query, query->ray->origin, along);
    if (!dynamic_tlas_is_empty(&tree->dynamic)) search_dynamic(tree, query, along);
}

// Embree takes a zero in a direction for a tiny positive number, so a ray in the plane of a box's upper face misses it.
static void search_other_leanings(const CpuAccel *tree, Query *query, uint32_t zero_axes) {
    for (uint32_t axes = zero_axes; axes; axes = (axes - 1) & zero_axes) {
        vec3 along = query->ray->direction;
        for (int i = 0; i < 3; i++)
            if (axes >> i & 1) along[i] = -SMALLEST_DIRECTION;
        search(tree, query, along);
    }
}

Hit cpu_accel_trace(const CpuAccel *tree, const Ray *ray) {
    Query query = {.ray = ray, .hit = {NONE, NONE, ray->far, vec2(0, 0)}};
    Lanes zeros = (ray->direction == 0.0f) & (Lanes){1, 2, 4, 0};
    uint32_t zero_axes = (uint32_t)(zeros[0] | zeros[1] | zeros[2]);
    if (!is_sound(ray->origin, ray->direction) || !(ray->near < ray->far) || zero_axes == 7) return query.hit;
    search(tree, &query, ray->direction);
    // A shadow ray may graze either side of an outline: it is not worth four times the work under a sun overhead.
    if (zero_axes && !(ray->flags & RAY_ANY_HIT)) search_other_leanings(tree, &query, zero_axes);
    return query.hit;
}
