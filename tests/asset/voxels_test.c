// Voxel trees against a plain array: edits, rays and meshes.
#include "support/test.h"

#include "asset/voxels.h"
#include "base/map.h"
#include "shaders/geometry/voxel_traversal.h"

enum { SIDE = 40, LEAST = -21, GLASS = 3 }; // The array straddles the origin, where the tree's coordinates wrap.

typedef struct Twins {
    Voxels *voxels;
    uint8_t plain[SIDE][SIDE][SIDE];
    uint64_t seed;
} Twins;

static int roll(Twins *twins, int count) { return (int)(hash_u64(++twins->seed) % (uint64_t)count); }
static ivec3 roll_cell(Twins *twins, int side) {
    return ivec3(roll(twins, side), roll(twins, side), roll(twins, side));
}
static ivec3 nth_cell(int i) { return ivec3(i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE)) + LEAST; }

static uint8_t plain_at(const Twins *twins, ivec3 cell) {
    cell -= LEAST;
    return any_negative(cell | (SIDE - 1 - cell)) ? 0 : twins->plain[cell[2]][cell[1]][cell[0]];
}

static void edit_at_random(Context *cx, Twins *twins, int edits) {
    if (!twins->voxels) twins->voxels = voxels_create(cx, NULL);
    for (int edit = 0; edit < edits; edit++) {
        ivec3 low = roll_cell(twins, SIDE), high = low;
        uint8_t slot = (uint8_t)maxi(roll(twins, 6) - 2, 0);
        if (edit % 16) {
            assert_ok(cx, voxels_set(cx, twins->voxels, low + LEAST, slot));
        } else {
            high = min_ints(low + roll_cell(twins, 24), ivec3(SIDE, SIDE, SIDE) - 1);
            assert_ok(cx, voxels_fill(cx, twins->voxels, (CellBox){low + LEAST, high + LEAST}, slot));
        }
        for (int z = low[2]; z <= high[2]; z++)
            for (int y = low[1]; y <= high[1]; y++)
                for (int x = low[0]; x <= high[0]; x++) twins->plain[z][y][x] = slot;
    }
    assert_ok(cx, voxels_set_material(cx, twins->voxels, GLASS, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_GLASS)));
}

TEST(edits_match_a_plain_array_and_erasing_leaves_nothing) {
    Twins twins = {0};
    for (int round = 0; round < 8; round++) {
        edit_at_random(cx, &twins, 500);
        for (int i = 0; i < SIDE * SIDE * SIDE; i++)
            assert_int_equal(voxels_get(twins.voxels, nth_cell(i)), plain_at(&twins, nth_cell(i)));
    }
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) assert_ok(cx, voxels_set(cx, twins.voxels, nth_cell(i), 0));
    assert_true(voxels_are_empty(twins.voxels));
    release(twins.voxels);
}

TEST(a_run_of_cells_gives_the_tree_that_each_alone_would) {
    Twins run = {0}, alone = {0};
    edit_at_random(cx, &run, 500);
    edit_at_random(cx, &alone, 500);
    VoxelCursor trail = {0};
    ivec3 cell = {0};
    for (int i = 0; i < 100000; i++) {
        cell = (cell + SIDE + roll_cell(&run, 3) - 1) % SIDE;
        uint8_t slot = (uint8_t)(i / 5000 % 4);
        assert_ok(cx, voxels_set_next(cx, run.voxels, &trail, cell + LEAST, slot));
        assert_ok(cx, voxels_fill(cx, alone.voxels, (CellBox){cell + LEAST, cell + LEAST}, slot));
    }
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        assert_int_equal(voxels_get(run.voxels, nth_cell(i)), voxels_get(alone.voxels, nth_cell(i)));
    assert_int_equal(run.voxels->nodes.count, alone.voxels->nodes.count);
    assert_memory_equal(run.voxels->nodes.at, alone.voxels->nodes.at, run.voxels->nodes.count * sizeof(VoxelNode));
    release(run.voxels);
    release(alone.voxels);
}

TEST(a_full_grid_is_one_node_and_can_be_carved) {
    HELD Voxels *voxels = voxels_create(cx, NULL);
    ivec3 least = ivec3(1, 1, 1) * LX_MIN_CELL;
    assert_ok(cx, voxels_fill(cx, voxels, (CellBox){least, ~least}, 7));
    assert_int_equal(voxels->nodes.at[0].link, VOXEL_UNIFORM | 7);
    assert_ok(cx, voxels_set(cx, voxels, ~least, 0));
    assert_int_equal(voxels_get(voxels, ~least), 0);
    assert_int_equal(voxels_get(voxels, least), 7);
    assert_false(voxels_fill(cx, voxels, (CellBox){least + 1, ~least - 1}, 2));
    assert_int_equal(cx->error.status, LX_ERROR_LIMIT);
}

static bool in_layer(const Twins *twins, ivec3 cell, uint32_t layer) {
    uint8_t slot = plain_at(twins, cell);
    return slot && (slot == GLASS) == (layer == GEOMETRY_NON_OPAQUE);
}

// Tries every plane of the grid, in doubles.
static double brute_force(const Twins *twins, uint32_t layer, Ray ray, ivec3 *found) {
    double best = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        for (int plane = LEAST; plane <= LEAST + SIDE && ray.direction[axis] != 0; plane++) {
            double distance = ((double)plane - ray.origin[axis]) / ray.direction[axis];
            if (distance <= ray.near || distance > ray.far || distance >= best) continue;
            ivec3 before = {0};
            for (int k = 0; k < 3; k++) before[k] = (int)floor(ray.origin[k] + distance * ray.direction[k]);
            ivec3 after = before;
            before[axis] = plane - (ray.direction[axis] > 0);
            after[axis] = plane - (ray.direction[axis] < 0);
            bool enters = in_layer(twins, after, layer);
            if (enters == in_layer(twins, before, layer) || (!enters && has(ray.flags, RAY_CULL_BACKS))) continue;
            best = distance;
            *found = enters ? after : before;
        }
    }
    return best;
}

// A third of their components are 0 or -0, and run along the cells' edges.
static Ray roll_ray(Twins *twins) {
    Ray ray = {.near = roll(twins, 2) ? 0 : (float)roll(twins, 1000) / 97,
               .far = roll(twins, 2) ? FAR_AWAY : 30.01f,
               .flags = roll(twins, 2) ? RAY_CULL_BACKS : 0};
    for (int axis = 0; axis < 3; axis++) {
        bool level = roll(twins, 3) == 0;
        ray.origin[axis] = (float)(roll(twins, 48) - 24) + (level ? 0 : (float)(1 + roll(twins, 9972)) / 9973);
        ray.direction[axis] = (level ? 0 : (float)(1 + roll(twins, 9000)) / 9001) * (roll(twins, 2) ? -1.0f : 1.0f);
    }
    return ray;
}

TEST(rays_equal_brute_force) {
    int hits = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        Twins twins = {.seed = seed << 32};
        edit_at_random(cx, &twins, 40 << seed);
        for (uint32_t i = 0; i < 8000; i++) {
            Ray ray = roll_ray(&twins);
            ivec3 cell = {0};
            double wanted = brute_force(&twins, i % 2, ray, &cell);
            bool near_non_opaque = false;
            Hit hit = trace_voxels(voxels_tree(twins.voxels), i % 2, ray, &near_non_opaque);
            Ray so_far = ray;
            so_far.far = hit.distance;
            if (i % 2 == GEOMETRY_OPAQUE && !near_non_opaque)
                assert_int_equal(
                    trace_voxels(voxels_tree(twins.voxels), GEOMETRY_NON_OPAQUE, so_far, &near_non_opaque).instance,
                    NONE);
            assert_int_equal(hit.instance != NONE, isfinite(wanted));
            if (hit.instance == NONE) continue;
            hits++;
            assert_near(hit.distance, wanted, 1e-5 * wanted);
            assert_false(any_negative(-((cell_under(hit.element, hit.barycentrics) - cell) & 0xffff)));
            assert_int_equal(slot_of(hit.element), plain_at(&twins, cell));
            if (ray.flags) assert_true(dot(face_normal(face_of(hit.element)), ray.direction) < 0);
        }
        release(twins.voxels);
    }
    assert_true(hits > 2000);
}

static uint64_t point_hash(vec3 point) {
    return hash_bytes(0, &(Float3){point[0] + 0, point[1] + 0, point[2] + 0}, 12);
}

// Each edge must be met by one that runs the other way between the same two points, which a T-junction breaks.
TEST(a_mesh_is_closed_and_holds_the_cells) {
    Twins twins = {0};
    edit_at_random(cx, &twins, 600);
    assert_ok(cx, voxels_set_material(cx, twins.voxels, GLASS, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_METAL)));
    HELD Mesh *mesh = voxels_mesh(cx, twins.voxels, "test", 1);
    assert_int_equal(mesh->primitive_count, 2);
    uint64_t open_edges = 0, counts[VOXEL_SLOTS] = {0};
    double volume = 0;
    for (uint32_t k = 0; k < mesh->primitive_count; k++) {
        const Geometry *geometry = mesh->primitives[k].geometry;
        for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++) {
            vec3 a = corner_position(geometry, i / 3, (int)(i % 3)),
                 b = corner_position(geometry, i / 3, (int)((i + 1) % 3));
            open_edges += hash_u64(3 * point_hash(a) + point_hash(b)) - hash_u64(3 * point_hash(b) + point_hash(a));
            volume += dot(a, cross(b, corner_position(geometry, i / 3, (int)((i + 2) % 3)))) / 18.0;
        }
    }
    voxels_count(twins.voxels, counts);
    assert_int_equal(open_edges, 0);
    assert_near(volume, (double)(counts[1] + counts[2] + counts[3]), 1e-3);

    voxels_clear(twins.voxels);
    assert_ok(cx, voxels_fill(cx, twins.voxels, (CellBox){ivec3(-9, -9, -9), ivec3(30, 20, 10)}, 1));
    HELD Mesh *box = voxels_mesh(cx, twins.voxels, "box", 1);
    assert_int_equal(box->primitives[0].geometry->triangle_count, 12);
    release(twins.voxels);
}

static lx_status edit_copy_and_mesh(Fixture *fixture, void *user) {
    (void)user;
    Context *cx = &fixture->cx;
    HELD Voxels *voxels = voxels_create(cx, NULL);
    if (!voxels) return cx->error.status;
    if (!voxels_fill(cx, voxels, (CellBox){ivec3(-1, 0, 0), ivec3(2, 2, 5)}, 1)) {
        assert_true(voxels_are_empty(voxels));
        return cx->error.status;
    }
    HELD Voxels *copy = voxels_copy(cx, voxels);
    HELD Mesh *mesh = copy && voxels_set(cx, copy, ivec3(99, 0, 0), 2) ? voxels_mesh(cx, copy, "test", 1) : NULL;
    return mesh ? LX_OK : cx->error.status;
}

TEST(a_failed_allocation_is_an_error) { fail_each_allocation(fixture, edit_copy_and_mesh, NULL); }

RUN_TESTS(CASE(edits_match_a_plain_array_and_erasing_leaves_nothing),
          CASE(a_run_of_cells_gives_the_tree_that_each_alone_would), CASE(a_full_grid_is_one_node_and_can_be_carved),
          CASE(rays_equal_brute_force), CASE(a_mesh_is_closed_and_holds_the_cells),
          CASE(a_failed_allocation_is_an_error))
