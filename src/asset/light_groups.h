// Which light group a source of light is in.
//
// It is in the group that its settings name. Failing that, one that a bake holds is in the automatic group of its kind.
// These go by names, so a file and a world need to remember nothing else, and levels that were baked apart agree.
#pragma once

#include "asset/model.h"

#define NO_GROUP UINT32_MAX

#define SUN_GROUP "sun"
#define SKY_GROUP "sky"
#define LAMPS_GROUP "lamps"
#define EMISSIVE_GROUP "emissive"

// `named` is what the source's entity has or inherits. Both give "" for no group. `material` is null for voxels.
const char *group_of_light(const char *named, const lx_light *light, bool movable);
const char *group_of_emission(const char *named, const Material *material, bool movable);

// These give a place among a lighting's groups, or NO_GROUP. `lighting` may be null.
uint32_t baked_group(const BakedLighting *lighting, const char *name);
uint32_t model_light_group(const ModelAsset *model, const ModelNode *node);
uint32_t model_emission_group(const ModelAsset *model, const ModelNode *node, const Material *material);

typedef struct LightGroup {
    GroupName name;
    lx_vec3 weight; // Multiplies its sources, and their baked light.
} LightGroup;
typedef ARRAY(LightGroup) LightGroups;

uint32_t find_group(const LightGroups *groups, const char *name); // Or NO_GROUP, whose weight is 1.

static inline vec3 group_weight(const LightGroups *groups, uint32_t group) {
    return group == NO_GROUP ? vec3(1, 1, 1) : vec3_from(groups->at[group].weight);
}

static inline bool is_unit_weight(vec3 weight) { return weight[0] == 1 && weight[1] == 1 && weight[2] == 1; }
