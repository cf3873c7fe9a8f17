// The light of one sample, by the light group of its source. A path's vertices do not depend on which sources shine, so
// one path serves all groups, and each term only has to be filed under its own.
#ifndef SHADERS_INTEGRATOR_GROUP_SUMS_H
#define SHADERS_INTEGRATOR_GROUP_SUMS_H

#include "shaders/integrator/next_event_estimation.h"

#define MAX_LIGHT_GROUPS 16u

THREAD_LOCAL LightSum group_sums[MAX_LIGHT_GROUPS];
THREAD_LOCAL uint lit_groups; // A bit for each of those that is in use. A sample meets few.

FN void clear_group_sums(void) { lit_groups = 0u; }

FN void add_to_group(uint group, vec3 light, vec3 direction) {
    if (!(largest(light) > 0.0f) || group >= MAX_LIGHT_GROUPS) return;
    group_sums[group] =
        light_sum_add(has(lit_groups, 1u << group) ? group_sums[group] : no_light_sum(), light, direction);
    lit_groups |= 1u << group;
}

// Declares `group`, and `groups_left`.
#define FOR_EACH_LIT_GROUP                                                                         \
    for (uint groups_left = lit_groups, group = 0u; groups_left != 0u; groups_left >>= 1, group++) \
        if (has(groups_left, 1u))

#endif
