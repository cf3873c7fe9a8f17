// The light groups of a scene description: which of its `groups` each source is in, and what their weights do.
#pragma once

#include "scene/scene_desc.h"

// Adds a group with a weight of 1, unless it is there or is "". A description that is kept up to date lists the groups
// of emitters as they come, so that none has to learn its group's place when that first gets a weight.
bool scene_desc_list_group(Context *cx, SceneDesc *desc, const char *name);

// These three may give NO_GROUP.
static inline uint32_t light_group_index(const SceneDesc *desc, const LightInstance *light) {
    return find_group(&desc->groups, group_of_light(light->light_group.text, &light->light, light->movable));
}

static inline uint32_t mesh_group_index(const SceneDesc *desc, const MeshInstance *mesh, const Material *material) {
    return find_group(&desc->groups, group_of_emission(mesh->light_group.text, material, mesh->movable));
}

static inline uint32_t volume_group_index(const SceneDesc *desc, const VolumeInstance *volume) {
    return find_group(&desc->groups, group_of_emission(volume->light_group.text, NULL, volume->movable));
}

// As their groups' weights leave them. The sky's image is still the description's.
lx_light weighted_light(const SceneDesc *desc, const LightInstance *light);
Environment weighted_environment(const SceneDesc *desc);
