// The light tree, against brute force.
#include "support/test.h"

#include "base/map.h"
#include "gpu_scene/light_tree.h"
#include "shaders/light/light_tree.h"

enum { MOST_LIGHTS = 150, SAMPLES = 4000 };

typedef struct Tree {
    LightBound lights[MOST_LIGHTS];
    LightNode nodes[MOST_LIGHTS];
    uint32_t places[MOST_LIGHTS];
} Tree;

static float random_unit(uint64_t *state) { return (float)(hash_u64(++*state) >> 40) * 0x1p-24f; }

static vec3 random_point(uint64_t *state) {
    vec3 point = {0};
    for (int i = 0; i < 3; i++) point[i] = 2 * random_unit(state) - 1;
    return point;
}

// Points, panels, spots and bulbs, some with a range.
static void grow(Tree *tree, uint32_t count, uint64_t *random) {
    LightBound shuffled[MOST_LIGHTS];
    for (uint32_t i = 0; i < count; i++) {
        vec3 centre = random_point(random) * 3;
        vec3 extent = abs3(random_point(random)) * (float)(i % 3) * 0.4f;
        shuffled[i] = tree->lights[i] = (LightBound){.box = {centre - extent, centre + extent},
                                                     .axis = normalize(random_point(random)),
                                                     .spread_radians = PI * (float)(i % 4) / 3,
                                                     .power = 1 + (float)(i % 7),
                                                     .range = i % 5 ? FAR_AWAY : 3,
                                                     .light = i,
                                                     .wanders = i % 11 == 10};
    }
    size_t used = light_tree_build(shuffled, count, tree->nodes);
    assert_in_range(used, 1, light_tree_size(count));
    for (uint32_t place = 0; place < 4 * used; place++) {
        uint32_t child = tree->nodes[place / 4].children[place % 4];
        if (child != NONE && has(child, LIGHT_LEAF)) tree->places[child - LIGHT_LEAF] = place;
    }
}

static bool a_corner_shines_on(const LightBound *light, vec3 point, vec3 normal) {
    for (int corner = 0; corner < 8; corner++) {
        vec3 to_light = select3(((Lanes){1, 2, 4, 0} & corner) != 0, light->box.max, light->box.min) - point;
        float angle = acosf(-dot(normalize(to_light), light->axis));
        if (dot(to_light, normal) > 1e-3f && length(to_light) < light->range && angle < light->spread_radians + 1.57f)
            return true;
    }
    return false;
}

TEST(lights_are_chosen_as_often_as_their_pmf_says_and_none_that_shines_is_missed) {
    uint64_t random = 1;
    OWNED Tree *tree = NEW(cx, Tree, 1);
    for (uint32_t count = 1; count <= MOST_LIGHTS; count += 1 + count / 3) {
        grow(tree, count, &random);
        vec3 point = random_point(&random) * 3;
        vec3 normal = normalize(random_point(&random));
        uint32_t chosen[MOST_LIGHTS] = {0};
        for (uint32_t i = 0; i < SAMPLES; i++) {
            LightChoice choice = light_tree_sample(tree->nodes, point, normal, ((float)i + 0.5f) / SAMPLES);
            if (choice.light == NONE) continue;
            chosen[choice.light]++;
            assert_near(light_tree_pmf(tree->nodes, tree->places[choice.light], point, normal) / choice.pmf, 1, 1e-5);
        }
        for (uint32_t i = 0; i < count; i++) {
            float pmf = light_tree_pmf(tree->nodes, tree->places[i], point, normal);
            assert_near(chosen[i], pmf * SAMPLES, 1.01);
            assert_true(pmf > 0 || !a_corner_shines_on(&tree->lights[i], point, normal));
        }
    }
}

TEST(a_walk_finds_each_light_at_a_point_once) {
    uint64_t random = 2;
    OWNED Tree *tree = NEW(cx, Tree, 1);
    grow(tree, MOST_LIGHTS, &random);
    uint32_t total = 0;
    for (int round = 0; round < 500; round++) {
        vec3 point = random_point(&random) * 3;
        float gap = random_unit(&random);
        uint32_t found[MOST_LIGHTS] = {0};
        LightWalk walk = light_walk_from_root(tree->nodes, point, gap);
        for (uint32_t light; (light = next_light_near(tree->nodes, &walk, point, gap)) != NONE; total++) found[light]++;
        for (uint32_t i = 0; i < MOST_LIGHTS; i++) {
            float apart = largest(max3(tree->lights[i].box.min - point, point - tree->lights[i].box.max));
            if (fabsf(apart - gap) > 1e-5f) assert_int_equal(found[i], apart < gap && !tree->lights[i].wanders);
        }
    }
    assert_in_range(total, 500, 10000);
}

RUN_TESTS(CASE(lights_are_chosen_as_often_as_their_pmf_says_and_none_that_shines_is_missed),
          CASE(a_walk_finds_each_light_at_a_point_once))
