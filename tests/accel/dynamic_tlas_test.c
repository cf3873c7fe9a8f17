// Whatever the edits, the tree stays sound and shallow, tells what it has changed, and changes little.
#include "support/test.h"

#include "accel/dynamic_tlas.h"
#include "base/map.h"

enum { INSTANCES = 4000 };

typedef struct Crowd {
    DynamicTlas tree;
    Bounds boxes[INSTANCES];
    bool there[INSTANCES];
    TlasNode told[INSTANCES]; // The nodes as one who reads only the edited slots knows them.
} Crowd;

// Returns how many leaves are under it.
static uint32_t check_node(const Crowd *crowd, uint32_t number) {
    const DynamicTlas *tree = &crowd->tree;
    const TlasNode *node = &tree->nodes.at[number];
    assert_true(node->count >= 2 || (number == tree->root && !node->height));
    assert_memory_equal(node->boxes, crowd->told[number].boxes, node->count * sizeof(Bounds));
    assert_memory_equal(node->children, crowd->told[number].children, node->count * sizeof(uint32_t));
    uint32_t leaves = 0;
    for (uint32_t slot = 0; slot < node->count; slot++) {
        uint32_t child = node->children[slot];
        Bounds box;
        if (node->height) {
            assert_int_equal(tree->nodes.at[child].height, node->height - 1);
            box = tlas_node_bounds(&tree->nodes.at[child]);
            leaves += check_node(crowd, child);
        } else {
            uint32_t instance = tree->leaves.at[child].instance;
            assert_true(instance < INSTANCES && crowd->there[instance]);
            box = bounds_with_margin(crowd->boxes[instance], crowd->boxes[instance]);
            leaves++;
        }
        assert_true(largest(abs3(box.min - node->boxes[slot].min) + abs3(box.max - node->boxes[slot].max)) < 1e-4f);
    }
    return leaves;
}

// Places `count` instances from `first`, in a row from `x`; or with NAN takes them away.
static void update(Context *cx, Crowd *crowd, uint32_t first, uint32_t count, float x) {
    DynamicTlas *tree = &crowd->tree;
    uint32_t instances[INSTANCES], there = 0;
    for (uint32_t i = 0; i < count; i++) instances[i] = (first + i) % INSTANCES, crowd->there[instances[i]] = !isnan(x);
    InstanceChanges changes = {.dynamic = instances, .gone = instances};
    *(isnan(x) ? &changes.gone_count : &changes.dynamic_count) = count;
    assert_ok(cx, dynamic_tlas_begin(cx, tree, &changes));
    for (uint32_t i = 0; i < changes.dynamic_count; i++) {
        vec3 corner = vec3(x + 0.01f * (float)i, (float)(instances[i] % 7), 0);
        crowd->boxes[instances[i]] = (Bounds){corner, corner + 0.5f};
        assert_true(dynamic_tlas_set(tree, instances[i], crowd->boxes[instances[i]]) < INSTANCES);
    }
    dynamic_tlas_end(tree);

    for (size_t i = 0; i < tree->edited_nodes.count; i++) {
        const TlasNode *node = &tree->nodes.at[tree->edited_nodes.at[i]];
        TlasNode *told = &crowd->told[tree->edited_nodes.at[i]];
        for (uint32_t slot = 0; slot < node->count; slot++)
            if (node->edited_slots >> slot & 1)
                told->boxes[slot] = node->boxes[slot], told->children[slot] = node->children[slot];
    }
    for (uint32_t i = 0; i < INSTANCES; i++) there += crowd->there[i];
    assert_int_equal(check_node(crowd, tree->root), there);
    assert_int_equal(dynamic_tlas_is_empty(tree), !there);
}

TEST(any_run_of_edits_leaves_a_sound_tree) {
    OWNED Crowd *crowd = NEW(cx, Crowd, 1);
    for (uint32_t i = 0; i < 40; i++) update(cx, crowd, i, 1, (float)i);
    for (uint32_t i = 0; i < 40; i++) update(cx, crowd, i * 7 % 40, 1, NAN);
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t rng = hash_u64(round);
        update(cx, crowd, (uint32_t)(rng >> 32) % INSTANCES, round % 70 == 69 ? INSTANCES - 9 : rng % 200,
               round % 3 == 2 ? NAN : (float)(rng % 53));
    }
    dynamic_tlas_free(&crowd->tree);
}

TEST(an_edit_touches_few_nodes_however_many_instances_came_in_a_row) {
    OWNED Crowd *crowd = NEW(cx, Crowd, 1);
    for (uint32_t first = 0; first < INSTANCES; first += 100) update(cx, crowd, first, 100, 0.01f * (float)first);
    assert_in_range(crowd->tree.nodes.at[crowd->tree.root].height, 5, 11);
    update(cx, crowd, 1234, 1, -9);
    assert_in_range(crowd->tree.edited_nodes.count, 1, 40);
    dynamic_tlas_free(&crowd->tree);
}

RUN_TESTS(CASE(any_run_of_edits_leaves_a_sound_tree),
          CASE(an_edit_touches_few_nodes_however_many_instances_came_in_a_row))
