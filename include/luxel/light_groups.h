// Light groups: dimming and tinting parts of a bake while a program runs.
//
// A bake with `light_groups` keeps apart the light of "sun", "sky", "lamps", "emissive" and each group that
// lx_bake_settings names. Frames show the sum of the groups, each times its weight.
//
// Units: a weight is a linear RGB factor.
// Ownership: names are copied. The world holds the weights, which no bake sees and no file stores.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_LIGHT_GROUPS_H
#define LUXEL_LIGHT_GROUPS_H

#include <luxel/bake.h>

// A light group of the world's bakes.
typedef struct lx_light_group {
    uint32_t struct_size;          // Set by LX_DESC.
    char name[LX_GROUP_NAME_SIZE]; // Levels that were baked apart share a group that has the same name in each.
    lx_vec3 weight;                // {1, 1, 1}, until it is set.
} lx_light_group;
#define lx_light_group_DEFAULTS LX_SIZED(lx_light_group)

// Counts the light groups of the world's bakes. There are none unless a bake kept them apart.
LX_API lx_status lx_count_light_groups(lx_app *app, uint32_t *count);

// Reads one of them. `index` is below that count.
LX_API lx_status lx_get_light_group(lx_app *app, uint32_t index, lx_light_group *group);

// Multiplies a group's lightmaps and probes by `weight`, and so too its lights, its emissive surfaces or the sky. The
// bake stays valid, and the next frame shows the change. LX_ERROR_NOT_FOUND, with the names that there are, if no bake
// has the group.
LX_API lx_status lx_set_light_group_weight(lx_app *app, const char *name, lx_vec3 weight);

#endif
