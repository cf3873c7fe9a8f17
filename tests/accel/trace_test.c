// The ray query of both devices, against brute force in doubles.
#include "support/devices.h"

#include "accel/cpu_trees.h"
#include "base/map.h"
#include "shaders/geometry/cast_rays.h"

#include <float.h>

typedef struct Soup {
    Float3 *positions;
    uint32_t *indices;
    uint32_t vertex_count, triangle_count;
} Soup;

static Soup soup_of(Context *cx, uint32_t vertex_count, uint32_t triangle_count) {
    Soup soup = {NEW(cx, Float3, vertex_count), NEW(cx, uint32_t, 3 * triangle_count), vertex_count, triangle_count};
    assert_ok(cx, soup.positions && soup.indices);
    for (uint32_t i = 0; i < 3 * triangle_count; i++) soup.indices[i] = i % vertex_count;
    return soup;
}

static void soup_free(Soup *soup) {
    mem_free(soup->positions);
    mem_free(soup->indices);
}
#define SOUP SCOPED(soup_free) Soup

static AccelInstance instance_of(const Soup *soup) {
    return (AccelInstance){GEOMETRY_TRIANGLES,   soup->positions, soup->indices, soup->vertex_count,
                           soup->triangle_count, AFFINE_IDENTITY, .mask = 1};
}

static float random_signed(uint64_t *state) { return (float)(hash_u64(++*state) >> 40) * 0x1p-23f - 1; }

static vec3 random_point(uint64_t *state) {
    vec3 point = {0};
    for (int i = 0; i < 3; i++) point[i] = random_signed(state);
    return point;
}

static Affine random_place(uint64_t *state, double spread, bool mirror) {
    vec3 at = random_point(state), axis = normalize(random_point(state)) * 0.6f, scale = random_point(state) * 0.4f + 1;
    Pose pose = {{at[0] * spread, at[1] * spread, at[2] * spread},
                 {axis[0], axis[1], axis[2], 0.8},
                 {mirror ? -scale[0] : scale[0], scale[1], scale[2]}};
    return affine_from_pose(&pose);
}

// Quads of `side` by `side`, whose halves start from every corner in turn. The caller places the vertices.
static Soup grid_of(Context *cx, uint32_t side) {
    Soup grid = soup_of(cx, (side + 1) * (side + 1), 2 * side * side);
    for (uint32_t quad = 0; quad < side * side; quad++) {
        uint32_t v = quad / side * (side + 1) + quad % side;
        uint32_t halves[2][3] = {{v, v + 1, v + side + 2}, {v, v + side + 2, v + side + 1}};
        for (uint32_t i = 0; i < 3; i++) {
            grid.indices[6 * quad + i] = halves[0][(i + quad) % 3];
            grid.indices[6 * quad + 3 + i] = halves[1][(i + quad / 3) % 3];
        }
    }
    return grid;
}

// From (0, 0, 0) to (side, side, 0), facing +Z.
static Soup floor_of(Context *cx, uint32_t side) {
    Soup grid = grid_of(cx, side);
    for (uint32_t row = 0, i = 0; row <= side; row++)
        for (uint32_t column = 0; column <= side; column++) grid.positions[i++] = (Float3){column, row, 0};
    return grid;
}

// Closed, lumpy, and of about unit radius.
static Soup ball_of(Context *cx, uint32_t side) {
    Soup ball = grid_of(cx, side);
    for (uint32_t row = 0, i = 0; row <= side; row++) {
        for (uint32_t column = 0; column <= side; column++) {
            float ring = row % side ? sinf(PI * row / side) : 0, turn = 2 * PI * (column % side) / side;
            vec3 point = vec3(ring * cosf(turn), cosf(PI * row / side), ring * sinf(turn));
            ball.positions[i++] = pack3(point * (1 + 0.05f * sinf(9 * point[0]) * sinf(7 * point[1])));
        }
    }
    return ball;
}

static RayRecord ray_along(vec3 origin, vec3 direction) {
    return (RayRecord){pack3(origin), 0, pack3(normalize(direction)), FAR_AWAY};
}

static void aim_at_the_middle(RayRecord *rays, uint32_t count, uint64_t *random) {
    for (uint32_t i = 0; i < count; i++) {
        vec3 origin = random_point(random) * 4;
        rays[i] = ray_along(origin, random_point(random) * 3 - origin);
    }
}

typedef struct Trial {
    Context *cx;
    Device *device;
    const AccelInstance *instances;
    uint32_t instance_count;
    const RayRecord *rays;
    uint32_t ray_count;
} Trial;

static HitRecord *cast_at(const Trial *trial, const Accel *accel, uint32_t mask, uint32_t flags) {
    Context *cx = trial->cx;
    SCOPED(buffer_free) Buffer rays = {0};
    SCOPED(buffer_free) Buffer hits = {0};
    HitRecord *result = NEW(cx, HitRecord, trial->ray_count);
    assert_ok(cx, result);
    assert_ok(cx, buffer_borrow(cx, trial->device, trial->rays, trial->ray_count * sizeof(RayRecord), &rays));
    assert_ok(cx, buffer_create(cx, trial->device, trial->ray_count * sizeof(HitRecord), &hits));
    CastRaysArgs args = {accel->address, rays.address, hits.address, mask, flags};
    assert_ok(cx, RUN_KERNEL(cx, trial->device, cast_rays, &args, trial->ray_count));
    assert_ok(cx, buffer_read(cx, &hits, 0, result, hits.size));
    return result;
}

static HitRecord *cast(const Trial *trial, uint32_t mask, uint32_t flags) {
    SCOPED(accel_free) Accel accel = {0};
    assert_ok(trial->cx, accel_build(trial->cx, trial->device, trial->instances, trial->instance_count, &accel));
    return cast_at(trial, &accel, mask, flags);
}

static double triple(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
}

typedef struct Crossing {
    double distance, u, v;
    double inset; // The least weight: below 0 outside the triangle.
    bool back;
} Crossing;

static Crossing cross_triangle(const AccelInstance *instance, uint32_t element, const RayRecord *ray) {
    vec3 corners[3], origin = unpack3(ray->origin);
    for (uint32_t i = 0; i < 3; i++)
        corners[i] =
            affine_point(&instance->world_from_local, unpack3(instance->positions[instance->indices[3 * element + i]]));
    double e1[3], e2[3], from[3], along[3] = {ray->direction.x, ray->direction.y, ray->direction.z};
    for (int i = 0; i < 3; i++) {
        e1[i] = (double)corners[1][i] - corners[0][i];
        e2[i] = (double)corners[2][i] - corners[0][i];
        from[i] = (double)origin[i] - corners[0][i];
    }
    double volume = triple(along, e1, e2);
    if (volume == 0) return (Crossing){.inset = -1};
    double u = triple(along, from, e2) / volume, v = triple(along, e1, from) / volume;
    return (Crossing){-triple(from, e1, e2) / volume, u, v, fmin(fmin(u, v), 1 - u - v),
                      volume * affine_determinant(&instance->world_from_local) > 0};
}

static bool is_allowed(const AccelInstance *instance, Crossing crossing, uint32_t mask, uint32_t flags) {
    return (instance->mask & mask) && !((flags & RAY_CULL_BACKS) && crossing.back && !instance->two_sided);
}

// The hit is a real one, and no triangle that the ray clearly crosses is nearer.
static void check_hit(const Trial *trial, const RayRecord *ray, HitRecord hit, uint32_t mask, uint32_t flags) {
    const double slack = 2e-3;
    if (hit.instance != NONE) {
        assert_true(hit.instance < trial->instance_count &&
                    hit.element < trial->instances[hit.instance].triangle_count);
        Crossing crossing = cross_triangle(&trial->instances[hit.instance], hit.element, ray);
        assert_true(is_allowed(&trial->instances[hit.instance], crossing, mask, flags) && crossing.inset > -slack);
        assert_true(hit.distance > ray->near && hit.distance <= ray->far);
        assert_near(hit.distance, crossing.distance, slack * fmax(1, crossing.distance / 100));
        assert_near(hit.barycentrics.x, crossing.u, slack);
        assert_near(hit.barycentrics.y, crossing.v, slack);
    }
    double reach = hit.instance == NONE ? ray->far : hit.distance;
    for (const AccelInstance *instance = trial->instances; instance < trial->instances + trial->instance_count;
         instance++) {
        for (uint32_t element = 0; element < instance->triangle_count; element++) {
            Crossing crossing = cross_triangle(instance, element, ray);
            if (crossing.inset > slack && is_allowed(instance, crossing, mask, flags) &&
                crossing.distance > ray->near + slack && crossing.distance < reach * (1 - 1e-5) - slack)
                fail_msg("ray %td passes through triangle %u of instance %td", ray - trial->rays, element,
                         instance - trial->instances);
        }
    }
}

// Returns how many rays hit.
static uint32_t check_accel(const Trial *trial, const Accel *accel, uint32_t mask, uint32_t flags) {
    OWNED HitRecord *nearest = cast_at(trial, accel, mask, flags);
    OWNED HitRecord *any = cast_at(trial, accel, mask, flags | RAY_ANY_HIT);
    uint32_t count = 0;
    for (uint32_t i = 0; i < trial->ray_count; i++) {
        check_hit(trial, &trial->rays[i], nearest[i], mask, flags);
        assert_int_equal(any[i].instance == NONE, nearest[i].instance == NONE);
        count += nearest[i].instance != NONE;
    }
    return count;
}

static uint32_t check_trial(const Trial *trial, uint32_t mask, uint32_t flags) {
    SCOPED(accel_free) Accel accel = {0};
    assert_ok(trial->cx, accel_build(trial->cx, trial->device, trial->instances, trial->instance_count, &accel));
    return check_accel(trial, &accel, mask, flags);
}

// Instances come, move and go, a few at a time and all at once.
static void check_dynamic_instances(Trial trial, const Soup *shape, uint64_t *random) {
    AccelInstance instances[150] = {0};
    SCOPED(accel_free) Accel accel = {0};
    assert_ok(trial.cx, accel_build(trial.cx, trial.device, NULL, 0, &accel));
    trial.instances = instances, trial.instance_count = COUNT_OF(instances);
    for (uint32_t round = 1; round <= 60; round++) {
        uint32_t dynamic[COUNT_OF(instances)], gone[COUNT_OF(instances)];
        InstanceChanges changes = {.instances = instances, .dynamic = dynamic, .gone = gone};
        for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
            uint64_t rng = hash_u64(++*random);
            if (round != 25 && rng % 10) continue;
            bool goes = rng / 10 % 5 == 0;
            instances[i] = instance_of(shape);
            instances[i].world_from_local = random_place(random, 4, i & 1);
            instances[i].mask = goes ? 0 : 1 + (i & 2);
            *(goes ? &gone[changes.gone_count++] : &dynamic[changes.dynamic_count++]) = i;
        }
        assert_ok(trial.cx, accel_update(trial.cx, &accel, &changes));
        if (round % 20) continue;
        assert_in_range(check_accel(&trial, &accel, 1, 0), 100, 399);
        assert_in_range(check_accel(&trial, &accel, 2, RAY_CULL_BACKS), 30, 399);
    }
}

DEVICE_TEST(instances_mirrors_masks_and_culling_match_brute_force) {
    uint64_t random = 1;
    SOUP ball = ball_of(cx, 8);
    SOUP shards = soup_of(cx, 150, 50);
    for (uint32_t i = 0; i < shards.vertex_count; i++) shards.positions[i] = pack3(random_point(&random));
    AccelInstance instances[24];
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
        instances[i] = instance_of(i % 3 ? &ball : &shards);
        instances[i].world_from_local = random_place(&random, 3, i & 1);
        instances[i].movable = i & 2;
        instances[i].two_sided = i % 5 == 0;
        instances[i].mask = i & 4 ? 0x81 : 0x03;
    }
    RayRecord rays[400];
    aim_at_the_middle(rays, COUNT_OF(rays), &random);
    for (uint32_t i = 0; i < COUNT_OF(rays); i += 4) rays[i].near = 1, rays[i].far = 3;
    Trial trial = {cx, device, instances, COUNT_OF(instances), rays, COUNT_OF(rays)};
    assert_in_range(check_trial(&trial, 0x01, 0), 200, 399);
    assert_in_range(check_trial(&trial, 0x80, 0), 100, 399);
    assert_in_range(check_trial(&trial, 0xff, RAY_CULL_BACKS), 100, 399);
    assert_int_equal(check_trial(&trial, 0x10, 0), 0);
    shards.triangle_count = 4;
    check_dynamic_instances(trial, &shards, &random);
}

static DeviceBlas *built_ahead(Context *cx, Device *device, AccelInstance instance) {
    Builder *builder = builder_create(cx);
    DeviceBlas *blas = blas_prebuild(cx, builder, device_info(device), &instance);
    builder_destroy(builder);
    while (!blas_shared(blas)) assert_ok(cx, blas_send(cx, device, blas, &(size_t){500}));
    return blas;
}

// Two structures take in the same trees, of which one has no triangle that can be hit.
DEVICE_TEST(dynamic_instances_may_bring_trees_that_were_built_ahead) {
    uint64_t random = 3;
    SOUP ball = ball_of(cx, 8);
    SOUP flat = soup_of(cx, 3, 1);
    SOUP shards = soup_of(cx, 150, 50);
    for (uint32_t i = 0; i < shards.vertex_count; i++) shards.positions[i] = pack3(random_point(&random));
    const Soup *shapes[] = {&ball, &flat, &shards};
    DeviceBlas *blases[COUNT_OF(shapes)];
    for (size_t i = 0; i < COUNT_OF(shapes); i++) blases[i] = built_ahead(cx, device, instance_of(shapes[i]));
    AccelInstance instances[12];
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
        instances[i] = instance_of(shapes[i % 3]);
        instances[i].world_from_local = random_place(&random, 3, i & 1);
        instances[i].blas = blas_shared(blases[i % 3]);
    }
    RayRecord rays[200];
    aim_at_the_middle(rays, COUNT_OF(rays), &random);
    for (uint32_t built = 0; built < 2; built++) {
        SCOPED(accel_free) Accel accel = {0};
        assert_ok(cx, accel_build(cx, device, instances, built, &accel));
        const uint32_t all[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
        for (uint32_t count = 2; count <= COUNT_OF(all); count += 5) {
            InstanceChanges changes = {.instances = instances, .dynamic = all + built, .dynamic_count = count - built};
            assert_ok(cx, accel_update(cx, &accel, &changes));
        }
        Trial trial = {cx, device, instances, COUNT_OF(instances), rays, COUNT_OF(rays)};
        assert_in_range(check_accel(&trial, &accel, 0xff, 0), 40, 199);
    }
    for (size_t i = 0; i < COUNT_OF(shapes); i++) blas_free(blases[i]);
}

// Every instance has a BLAS of its own, and there are more than a driver is asked to build at once.
DEVICE_TEST(built_instances_follow_their_masks) {
    uint64_t random = 10;
    enum { INSTANCES = 600 };
    SOUP shards = soup_of(cx, 3 * INSTANCES, INSTANCES);
    for (uint32_t i = 0; i < shards.vertex_count; i++) shards.positions[i] = pack3(random_point(&random) * 0.6f);
    OWNED AccelInstance *instances = NEW(cx, AccelInstance, INSTANCES);
    for (uint32_t i = 0; i < INSTANCES; i++) {
        instances[i] = instance_of(&(Soup){&shards.positions[3 * i], shards.indices, 3, 1});
        instances[i].world_from_local = random_place(&random, 3, i % 3 == 0);
        instances[i].movable = i & 1;
        instances[i].two_sided = i % 5 == 0;
    }
    RayRecord rays[200];
    aim_at_the_middle(rays, COUNT_OF(rays), &random);
    Trial trial = {cx, device, instances, INSTANCES, rays, COUNT_OF(rays)};
    SCOPED(accel_free) Accel accel = {0};
    assert_ok(cx, accel_prebuild(cx, device, instances, INSTANCES, &accel));
    for (int i = 0; i < 18; i++) assert_ok(cx, accel_send(cx, &accel, &(size_t){1000}));
    assert_ok(cx, accel_send(cx, &accel, &(size_t){SIZE_MAX}));
    uint8_t masks[INSTANCES];
    uint32_t masked[INSTANCES + 1];
    for (int round = 0; round < 5; round++) { // All change, and then a few, and then half. One is listed twice.
        uint32_t count = 0, stride = round < 3 ? 1 : round == 3 ? 50 : 2;
        for (uint32_t i = 0; i < INSTANCES; masked[count++] = i, i += stride)
            instances[i].mask = masks[i] = round == 1 ? 2 : hash_u64(++random) % 4;
        masked[count++] = 0;
        assert_ok(cx, accel_update(cx, &accel, &(InstanceChanges){masks, masked, count, .instances = instances}));
        assert_int_equal(check_accel(&trial, &accel, 1, 0) == 0, round == 1);
        assert_in_range(check_accel(&trial, &accel, 2, RAY_CULL_BACKS), 20, 199);
    }
}

// The first pose is a point, and there are enough of them for a tree to be built anew.
// They bring a tree of their mesh, which is of no use to them unless `stamp` was that of a deformed one.
static void check_deformed_instances(Context *cx, Device *device, uint64_t stamp, uint32_t poses) {
    uint64_t random = 11;
    SOUP rest = ball_of(cx, 5);
    AccelInstance at_rest = instance_of(&rest);
    at_rest.deformed.stamp = stamp;
    DeviceBlas *blas = built_ahead(cx, device, at_rest);
    SOUP bent = ball_of(cx, 5);
    size_t bytes = rest.vertex_count * sizeof(Float3);
    SCOPED(buffer_free) Buffer positions = {0};
    SCOPED(buffer_free) Buffer indices = {0};
    SCOPED(accel_free) Accel accel = {0};
    assert_ok(cx, buffer_create(cx, device, bytes, &positions) && accel_build(cx, device, NULL, 0, &accel) &&
                      buffer_upload(cx, device, rest.indices, rest.triangle_count * sizeof(uint32_t[3]), &indices));
    RayRecord rays[200];
    aim_at_the_middle(rays, COUNT_OF(rays), &random);
    for (uint32_t pose = 0; pose < poses; pose++) {
        Affine bend = random_place(&random, 1, false);
        Bounds bounds = BOUNDS_EMPTY;
        for (uint32_t i = 0; i < rest.vertex_count; i++) {
            bent.positions[i] = pack3(affine_point(&bend, unpack3(rest.positions[i]) * (pose ? 1.5f : 0)));
            bounds = bounds_add(bounds, unpack3(bent.positions[i]));
        }
        AccelInstance deformed[2], expected[2];
        for (int i = 0; i < 2; i++) {
            deformed[i] = instance_of(&rest), expected[i] = instance_of(&bent);
            deformed[i].world_from_local = expected[i].world_from_local = random_place(&random, 1, i);
            deformed[i].deformed = (DeformedVertices){positions.address, indices.address, pose + 1, bounds};
            deformed[i].blas = blas_shared(blas);
        }
        InstanceChanges changes = {
            .instances = deformed, .dynamic = (uint32_t[]){pose & 1, ~pose & 1}, .dynamic_count = 2};
        assert_ok(cx, buffer_write(cx, &positions, 0, bent.positions, bytes) && accel_update(cx, &accel, &changes));
        if (pose > 1 && pose < 30) continue;
        Trial trial = {cx, device, expected, 2, rays, COUNT_OF(rays)};
        assert_in_range(check_accel(&trial, &accel, 1, pose & 1 ? RAY_CULL_BACKS : 0), pose ? 20 : 0, pose ? 199 : 0);
    }
    blas_free(blas);
}

// Each update lists one of them, which is posed anew or goes. So a tree passes from one to another.
DEVICE_TEST(deformed_instances_that_are_not_listed_keep_their_poses) {
    enum { BALLS = 3 };
    uint64_t random = 5;
    SOUP rest = ball_of(cx, 3);
    SOUP first = ball_of(cx, 3);
    SOUP second = ball_of(cx, 3);
    SOUP third = ball_of(cx, 3);
    const Soup *bent[BALLS] = {&first, &second, &third};
    size_t bytes = rest.vertex_count * sizeof(Float3), stride = (bytes + 63) / 64 * 64;
    SCOPED(buffer_free) Buffer positions = {0};
    SCOPED(buffer_free) Buffer indices = {0};
    SCOPED(accel_free) Accel accel = {0};
    assert_ok(cx, buffer_create(cx, device, BALLS * stride, &positions) && accel_build(cx, device, NULL, 0, &accel) &&
                      buffer_upload(cx, device, rest.indices, rest.triangle_count * sizeof(uint32_t[3]), &indices));
    RayRecord rays[200];
    aim_at_the_middle(rays, COUNT_OF(rays), &random);
    AccelInstance deformed[BALLS] = {0}, expected[BALLS] = {0};
    for (uint32_t round = 0; round < 14; round++) {
        uint32_t ball = round % BALLS;
        bool goes = round % 5 >= 3;
        Affine bend = random_place(&random, 1, false);
        Bounds bounds = BOUNDS_EMPTY;
        for (uint32_t i = 0; i < rest.vertex_count; i++) {
            bent[ball]->positions[i] = pack3(affine_point(&bend, unpack3(rest.positions[i]) * 1.5f));
            bounds = bounds_add(bounds, unpack3(bent[ball]->positions[i]));
        }
        deformed[ball] = instance_of(&rest);
        deformed[ball].deformed = (DeformedVertices){(Float3 *)((char *)positions.address + ball * stride),
                                                     indices.address, round + 1, bounds};
        expected[ball] = goes ? (AccelInstance){0} : instance_of(bent[ball]);
        InstanceChanges changes = {
            .instances = deformed, .dynamic = &ball, .gone = &ball, .dynamic_count = !goes, .gone_count = goes};
        assert_ok(cx, buffer_write(cx, &positions, ball * stride, bent[ball]->positions, bytes) &&
                          accel_update(cx, &accel, &changes));
        Trial trial = {cx, device, expected, BALLS, rays, COUNT_OF(rays)};
        assert_in_range(check_accel(&trial, &accel, 1, 0), 10, COUNT_OF(rays));
    }
}

DEVICE_TEST(deformed_instances_follow_their_vertices) {
    check_deformed_instances(cx, device, 0, 36);
    check_deformed_instances(cx, device, 1, 2);
}

// Aims from inside a closed mesh at each edge or each vertex: merged and instanced, at the origin and far from it.
static void check_no_ray_leaves(Context *cx, Device *device, bool at_vertices) {
    uint64_t random = 2;
    SOUP ball = ball_of(cx, 40);
    OWNED RayRecord *rays = NEW(cx, RayRecord, 6 * ball.triangle_count);
    for (int round = 0; round < 4; round++) {
        AccelInstance instance = instance_of(&ball);
        instance.world_from_local = random_place(&random, round < 2 ? 1 : 1000, false);
        instance.movable = round & 1;
        for (uint32_t i = 0; i < 6 * ball.triangle_count; i++) {
            const uint32_t *corners = &ball.indices[i / 6 * 3];
            vec3 from = unpack3(ball.positions[corners[i % 3]]), to = unpack3(ball.positions[corners[(i + 1) % 3]]);
            vec3 target = at_vertices ? from : from + (to - from) * (0.5f + 0.49f * random_signed(&random));
            vec3 origin = affine_point(&instance.world_from_local, random_point(&random) * 0.3f);
            rays[i] = ray_along(origin, affine_point(&instance.world_from_local, target) - origin);
        }
        OWNED HitRecord *hits = cast(&(Trial){cx, device, &instance, 1, rays, 6 * ball.triangle_count}, 1, 0);
        for (uint32_t i = 0; i < 6 * ball.triangle_count; i++) assert_int_equal(hits[i].instance, 0);
    }
}

DEVICE_TEST(no_ray_leaves_a_closed_mesh_by_an_edge) { check_no_ray_leaves(cx, device, false); }

DEVICE_TEST(no_ray_leaves_a_closed_mesh_by_a_vertex) { check_no_ray_leaves(cx, device, true); }

DEVICE_TEST(rays_with_zero_components_hit_edges_and_the_lowest_triangle_wins) {
    SOUP floor = floor_of(cx, 8);
    RayRecord rays[17 * 17];
    for (uint32_t row = 0, i = 0; row < 17; row++)
        for (uint32_t column = 0; column < 17; column++, i++)
            rays[i] =
                (RayRecord){{0.5f * column, 0.5f * row, 2}, 0, {i & 1 ? 0.0f : -0.0f, i & 2 ? 0.0f : -0.0f, -1}, 9};
    AccelInstance instance = instance_of(&floor);
    OWNED HitRecord *hits = cast(&(Trial){cx, device, &instance, 1, rays, COUNT_OF(rays)}, 1, 0);
    for (uint32_t i = 0; i < COUNT_OF(rays); i++) {
        uint32_t lowest = 0;
        while (cross_triangle(&instance, lowest, &rays[i]).inset < 0) lowest++;
        // A driver gives an edge to one of its two sides, as a rasteriser does, even where that side has no triangle.
        if (device_info(device)->ray_queries) {
            bool on_outline = i / 17 % 16 == 0 || i % 17 % 16 == 0;
            if (on_outline && hits[i].instance == NONE) continue;
            assert_true(hits[i].instance == 0 && cross_triangle(&instance, hits[i].element, &rays[i]).inset >= 0);
        } else {
            assert_int_equal(hits[i].element, lowest);
        }
        assert_near(hits[i].distance, 2, 2 * FLT_EPSILON);
    }
}

DEVICE_TEST(the_lowest_of_coincident_instances_wins) {
    uint64_t random = 3;
    SOUP ball = ball_of(cx, 6);
    RayRecord rays[500];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++) rays[i] = ray_along(vec3(0, 0.1f, 0), random_point(&random));
    for (int movable = 0; movable < 2; movable++) {
        AccelInstance instances[9];
        for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
            instances[i] = instance_of(&ball);
            instances[i].movable = movable;
            instances[i].mask = i < 3 ? 1 : 3;
        }
        for (uint32_t mask = 1; mask <= 2; mask++) {
            OWNED HitRecord *hits =
                cast(&(Trial){cx, device, instances, COUNT_OF(instances), rays, COUNT_OF(rays)}, mask, 0);
            for (uint32_t i = 0; i < COUNT_OF(rays); i++) assert_int_equal(hits[i].instance, mask == 1 ? 0 : 3);
        }
    }
}

// Their boxes are flat, so a ray reaches each box and its triangle within rounding of one another. There are more
// copies than a leaf holds.
DEVICE_TEST(the_lowest_of_coincident_floors_wins) {
    enum { RAYS = 200000 };
    uint64_t random = 5;
    SOUP floor = floor_of(cx, 4);
    AccelInstance instances[40];
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
        instances[i] = instance_of(&floor);
        instances[i].world_from_local.m[0][0] = 1.13;
        instances[i].world_from_local.m[2][3] = -0.37;
    }
    uint32_t count = device_info(device)->kind == LX_DEVICE_CPU ? RAYS : RAYS / 100, wrong = 0;
    OWNED RayRecord *rays = NEW(cx, RayRecord, count);
    assert_ok(cx, rays);
    for (uint32_t i = 0; i < count; i++)
        rays[i] = ray_along(vec3(2, 2, 1) + random_point(&random) * 0.5f, random_point(&random) * 0.3f - vec3(0, 0, 1));
    OWNED HitRecord *hits = cast(&(Trial){cx, device, instances, COUNT_OF(instances), rays, count}, 1, 0);
    for (uint32_t i = 0; i < count; i++) wrong += hits[i].instance != 0;
    assert_int_equal(wrong, 0);
}

TEST(the_lowest_of_coplanar_floors_wins_on_the_cpu_however_they_are_triangulated) {
    uint64_t random = 13;
    SOUP fine = floor_of(cx, 7);
    SOUP coarse = floor_of(cx, 2);
    AccelInstance instances[] = {instance_of(&fine), instance_of(&coarse)};
    instances[0].world_from_local = (Affine){{{1.13, 0, 0, -4}, {0, 1.07, 0, -4}, {0, 0, 1, -0.37}}};
    instances[1].world_from_local = (Affine){{{3.1, 0.4, 0, -3.3}, {0, 3.3, 0, -3.2}, {0, 0, 1, -0.37}}};
    RayRecord rays[2000];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++)
        rays[i] = ray_along(vec3(0.1f, 0.2f, 0.1f), random_point(&random) * vec3(4, 4, 0) - vec3(0, 0, 1));
    Device *device = test_device_open(fixture, LX_DEVICE_CPU);
    OWNED HitRecord *hits = cast(&(Trial){cx, device, instances, 2, rays, COUNT_OF(rays)}, 1, 0);
    test_device_close(fixture, device);
    for (uint32_t i = 0; i < COUNT_OF(rays); i++) assert_int_equal(hits[i].instance, 0);
}

DEVICE_TEST(a_ray_steps_through_layers_by_its_near_and_includes_its_far) {
    uint64_t random = 4;
    SOUP floor = floor_of(cx, 4);
    AccelInstance instances[5];
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
        instances[i] = instance_of(&floor);
        instances[i].world_from_local.m[2][3] = -0.01 * i;
        instances[i].movable = i & 1;
    }
    RayRecord rays[300];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++)
        rays[i] = ray_along(vec3(2, 2, 1), random_point(&random) * 0.4f - vec3(0, 0, 1));
    Trial trial = {cx, device, instances, COUNT_OF(instances), rays, COUNT_OF(rays)};
    for (uint32_t layer = 0; layer < COUNT_OF(instances); layer++) {
        OWNED HitRecord *hits = cast(&trial, 1, 0);
        for (uint32_t i = 0; i < COUNT_OF(rays); i++) rays[i].far = hits[i].distance;
        OWNED HitRecord *again = cast(&trial, 1, 0);
        for (uint32_t i = 0; i < COUNT_OF(rays); i++) {
            assert_true(hits[i].instance == layer && again[i].instance == layer);
            rays[i].near = hits[i].distance;
            rays[i].far = INFINITY;
        }
    }
    assert_int_equal(check_trial(&trial, 1, 0), 0);
}

DEVICE_TEST(a_small_blocker_hides_a_slanted_kilometre) {
    uint64_t random = 5;
    SOUP slope = soup_of(cx, 3, 1);
    SOUP ball = ball_of(cx, 8);
    memcpy(slope.positions, (Float3[]){{-500, -300, 400}, {500, -300, 200}, {0, 600, -600.5f}}, 3 * sizeof(Float3));
    AccelInstance instances[] = {instance_of(&slope), instance_of(&ball)};
    for (int i = 0; i < 3; i++) instances[1].world_from_local.m[i][i] = 0.1;
    RayRecord rays[1000];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++)
        rays[i] = ray_along(vec3(0, 1, 1), random_point(&random) * 0.2f - vec3(0, 1, 1));
    assert_int_equal(check_trial(&(Trial){cx, device, instances, 2, rays, COUNT_OF(rays)}, 1, 0), COUNT_OF(rays));
}

DEVICE_TEST(ten_kilometres_out_matches_brute_force) {
    uint64_t random = 8;
    SOUP ball = ball_of(cx, 12);
    AccelInstance instance = instance_of(&ball);
    instance.world_from_local = (Affine){{{200, 0, 0, 10000}, {0, 0, 200, -10000}, {0, 200, 0, 10000}}};
    RayRecord rays[500];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++) {
        vec3 origin = affine_point(&instance.world_from_local, random_point(&random) * 0.3f);
        rays[i] = ray_along(origin, random_point(&random));
    }
    for (int movable = 0; movable < 2; movable++) {
        instance.movable = movable;
        assert_int_equal(check_trial(&(Trial){cx, device, &instance, 1, rays, COUNT_OF(rays)}, 1, 0), COUNT_OF(rays));
    }
}

// From there, a distance rounds by more than the margin of any box.
DEVICE_TEST(rays_from_ten_kilometres_find_no_cracks) {
    uint64_t random = 9;
    SOUP floor = floor_of(cx, 16);
    RayRecord rays[4000];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++) {
        vec3 target = random_point(&random) * vec3(0, 7, 0) + vec3(1 + i % 15, 8, 0);
        vec3 origin = (random_point(&random) + vec3(0, 0, 2)) * 4000;
        rays[i] = ray_along(origin, target - origin);
    }
    AccelInstance instance = instance_of(&floor);
    OWNED HitRecord *hits = cast(&(Trial){cx, device, &instance, 1, rays, COUNT_OF(rays)}, 1, 0);
    // The boxes of lavapipe's own trees have no margin at all, and a tenth of these rays slip between them.
    bool on_lavapipes_trees = device_info(device)->ray_queries && strstr(device_info(device)->name, "llvmpipe");
    uint32_t misses = 0;
    for (uint32_t i = 0; i < COUNT_OF(rays); i++) misses += hits[i].instance != 0;
    assert_in_range(misses, 0, on_lavapipes_trees ? COUNT_OF(rays) / 5 : 0);
}

// Nested triangles of growing size make a tree as deep as it is allowed to be, and copies of one give it no good split.
DEVICE_TEST(lopsided_trees_fit_the_stack) {
    uint64_t random = 6;
    SOUP nest = soup_of(cx, 3 * 900, 900);
    for (uint32_t i = 0; i < nest.triangle_count; i++) {
        float size = 1e-3f * powf(1.06f, (float)minu(i, 700));
        Float3 corners[3] = {{size, -size, -size}, {-size, size, -size}, {0.5f * size, 0.5f * size, size}};
        memcpy(&nest.positions[3 * i], corners, sizeof corners);
    }
    AccelInstance instances[40];
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
        instances[i] = instance_of(&nest);
        instances[i].movable = i > 0;
        instances[i].mask = i < 3 ? 1 : 2;
        for (int axis = 0; axis < 3; axis++) instances[i].world_from_local.m[axis][axis] = pow(1.1, i);
    }
    RayRecord rays[40];
    for (uint32_t i = 0; i < COUNT_OF(rays); i++) rays[i] = ray_along(vec3(0, 0, 0), random_point(&random));
    assert_in_range(check_trial(&(Trial){cx, device, instances, COUNT_OF(instances), rays, COUNT_OF(rays)}, 1, 0), 5,
                    39);
}

DEVICE_TEST(nothing_hits_an_empty_scene_or_a_triangle_without_area) {
    SOUP broken = soup_of(cx, 9, 3);
    Float3 corners[9] = {{0, 0, 0}, {0, 0, 0},   {0, 0, 0}, {-1, 0, 0}, {0, 0, 0},
                         {1, 0, 0}, {NAN, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    memcpy(broken.positions, corners, sizeof corners);
    AccelInstance instances[] = {instance_of(&broken), instance_of(&broken), instance_of(&broken)};
    instances[1].movable = true;
    instances[2].triangle_count = 0;
    RayRecord rays[] = {ray_along(vec3(0, 0, 1), vec3(0, 0, -1)), ray_along(vec3(-2, 0, 0), vec3(1, 0, 0))};
    for (uint32_t count = 0; count <= COUNT_OF(instances); count++) {
        OWNED HitRecord *hits = cast(&(Trial){cx, device, instances, count, rays, COUNT_OF(rays)}, 1, 0);
        assert_true(hits[0].instance == NONE && hits[1].instance == NONE);
    }
}

DEVICE_TEST(unsound_rays_end_and_miss) {
    SOUP ball = ball_of(cx, 12);
    AccelInstance instances[] = {instance_of(&ball), instance_of(&ball)};
    instances[1].movable = true;
    RayRecord rays[] = {
        {{NAN, 0, 0}, 0, {0, 0, 1}, 9}, {{0, 0, 0}, 0, {NAN, NAN, NAN}, 9},    {{0, 0, 0}, 0, {0, INFINITY, 0}, 9},
        {{0, 0, 0}, 0, {0, 0, 0}, 9},   {{0, -INFINITY, 0}, 0, {0, 1, 0}, 9},  {{0, 0, 0}, 0, {0, 0, 1}, NAN},
        {{0, 0, 0}, 9, {0, 0, 1}, 0},   {{1e30f, 0, 0}, 0, {-1, 0, 0}, 1e38f}, {{0, 0, 0}, 0, {0, 0, 1}, -1},
    };
    for (uint32_t flags = 0; flags <= RAY_ANY_HIT; flags++) {
        OWNED HitRecord *hits = cast(&(Trial){cx, device, instances, 2, rays, COUNT_OF(rays)}, 1, flags);
        for (uint32_t i = 0; i < COUNT_OF(rays); i++) assert_int_equal(hits[i].instance, NONE);
    }
}

TEST(the_devices_agree_and_threads_change_nothing) {
    uint64_t random = 7;
    SOUP ball = ball_of(cx, 100);
    AccelInstance instances[] = {instance_of(&ball), instance_of(&ball)};
    instances[1].world_from_local = random_place(&random, 0.5, true);
    instances[1].triangle_count--; // Makes it another BLAS, so both are merged.
    enum { RAYS = 10000 };
    OWNED RayRecord *rays = NEW(cx, RayRecord, RAYS);
    for (uint32_t i = 0; i < RAYS; i++) {
        vec3 origin = random_point(&random);
        rays[i] = ray_along(origin, random_point(&random));
    }
    HitRecord *hits[4];
    for (int i = 0; i < 4; i++) {
        lx_app_desc desc = test_app_desc(fixture, i < 2 ? LX_DEVICE_CPU : LX_DEVICE_GPU);
        desc.threads = i & 1 ? 5 : 1;
        Context own;
        assert_ok(&own, context_open(&own, &desc));
        Device *device = device_create(&own, desc.device, desc.validate_gpu);
        assert_ok(&own, device);
        HitRecord *found = cast(&(Trial){&own, device, instances, 2, rays, RAYS}, 1, 0);
        hits[i] = COPY(cx, found, RAYS);
        mem_free(found);
        device_destroy(device);
        context_close(&own);
    }
    assert_memory_equal(hits[0], hits[1], RAYS * sizeof(HitRecord));
    assert_memory_equal(hits[2], hits[3], RAYS * sizeof(HitRecord));
    uint32_t different = 0;
    for (uint32_t i = 0; i < RAYS; i++)
        different += hits[0][i].instance != hits[2][i].instance || hits[0][i].element != hits[2][i].element;
    assert_in_range(different, 0, 3); // Rays within rounding of an edge.
    for (int i = 0; i < 4; i++) mem_free(hits[i]);
}

TEST(a_processor_without_avx2_finds_the_same_bits) {
    uint64_t random = 12;
    SOUP ball = ball_of(cx, 20);
    AccelInstance instances[6];
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) {
        instances[i] = instance_of(&ball);
        instances[i].world_from_local = random_place(&random, 2, i & 1);
        instances[i].movable = i & 2;
    }
    Builder *builder = builder_create(cx);
    CpuAccel *tree = builder ? cpu_accel_build(cx, builder, instances, COUNT_OF(instances)) : NULL;
    assert_ok(cx, tree);
    uint32_t hits = 0;
    for (uint32_t i = 0; i < 20000; i++) {
        Ray ray = {random_point(&random) * 2, normalize(random_point(&random)), 0, FAR_AWAY, 1, i % 4};
        Hit plain = cpu_traverse(tree, ray.origin, ray.direction, ray.near, ray.far, ray.mask, ray.flags);
        Hit best = cpu_accel_trace(tree, &ray);
        hits += plain.instance != NONE;
        assert_int_equal(plain.instance == NONE, best.instance == NONE);
        if (ray.flags & RAY_ANY_HIT) continue;
        assert_true(plain.instance == best.instance && plain.element == best.element &&
                    plain.distance == best.distance);
        assert_memory_equal(&plain.barycentrics, &best.barycentrics, sizeof(vec2));
    }
    assert_in_range(hits, 2000, 18000);
    cpu_accel_free(tree);
    builder_destroy(builder);
}

RUN_TESTS(CASE(the_lowest_of_coplanar_floors_wins_on_the_cpu_however_they_are_triangulated),
          CASE(a_processor_without_avx2_finds_the_same_bits),
          DEVICE_CASES(instances_mirrors_masks_and_culling_match_brute_force),
          DEVICE_CASES(built_instances_follow_their_masks),
          DEVICE_CASES(dynamic_instances_may_bring_trees_that_were_built_ahead),
          DEVICE_CASES(deformed_instances_that_are_not_listed_keep_their_poses),
          DEVICE_CASES(deformed_instances_follow_their_vertices), DEVICE_CASES(no_ray_leaves_a_closed_mesh_by_an_edge),
          DEVICE_CASES(no_ray_leaves_a_closed_mesh_by_a_vertex),
          DEVICE_CASES(rays_with_zero_components_hit_edges_and_the_lowest_triangle_wins),
          DEVICE_CASES(the_lowest_of_coincident_instances_wins), DEVICE_CASES(the_lowest_of_coincident_floors_wins),
          DEVICE_CASES(a_ray_steps_through_layers_by_its_near_and_includes_its_far),
          DEVICE_CASES(a_small_blocker_hides_a_slanted_kilometre), DEVICE_CASES(ten_kilometres_out_matches_brute_force),
          DEVICE_CASES(rays_from_ten_kilometres_find_no_cracks), DEVICE_CASES(lopsided_trees_fit_the_stack),
          DEVICE_CASES(nothing_hits_an_empty_scene_or_a_triangle_without_area), DEVICE_CASES(unsound_rays_end_and_miss),
          CASE(the_devices_agree_and_threads_change_nothing))
