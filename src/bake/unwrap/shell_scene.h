// The opaque shells of a scene, for rays on the host, with a flag for each of their sides.
//
// It leaves out all that may pass light or make it: cut-outs, glass, voxels, emitters and what casts no shadow. So a
// space that is sealed here is sealed in the bake too.
#pragma once

#include "accel/cpu_accel.h"
#include "bake/unwrap/shells.h"
#include "scene/scene_desc.h"

// Instances of a mesh that share their flags. A small mesh has a set for each instance.
typedef struct ShellSet {
    uint32_t shells;   // Among the scene's.
    Indices instances; // Among the description's meshes.
    bool *lit;         // For each side of each shell.
} ShellSet;

typedef struct ShellScene {
    const SceneDesc *desc;
    vec3 origin; // In the world.
    ARRAY(Shells) shells;
    ARRAY(ShellSet) sets;
    uint32_t *set_of; // These three are for each of the description's meshes.
    Affine *scene_from_local;
    uint32_t *first_primitives;
    Indices mesh_of_primitive;
    Builder *builder;
    CpuAccel *accel;
} ShellScene;

// `scene` starts as all zeros, and is to be freed even after a failure. No side is lit at first.
bool shell_scene_build(Context *cx, const SceneDesc *desc, ShellScene *scene);
void shell_scene_free(ShellScene *scene);

bool emits_light(const Material *material);
bool blocks_light(const MeshInstance *instance, const Material *material);

// One side of one triangle of one of the description's meshes.
typedef struct Facet {
    uint32_t mesh;
    uint32_t side; // Of a shell, or NONE on a degenerate triangle.
    vec3 corners[3];
    vec3 normal;    // Away from that side.
    float rounding; // How far floats may misplace a point on it.
} Facet;

Facet facet_of(const ShellScene *scene, const Shells *shells, uint32_t mesh, uint32_t triangle, bool back);

// Returns the distance to the side that the ray meets, or INFINITY.
float trace_shells(const ShellScene *scene, vec3 origin, vec3 direction, float reach, Facet *met);

static inline const ShellSet *shell_set_of(const ShellScene *scene, uint32_t mesh) {
    return &scene->sets.at[scene->set_of[mesh]];
}

static inline const Shells *shells_of(const ShellScene *scene, uint32_t mesh) {
    return &scene->shells.at[shell_set_of(scene, mesh)->shells];
}
