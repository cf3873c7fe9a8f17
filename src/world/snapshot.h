// All that a bake needs of a world. It is taken an entity at a time, in any order, and no later change affects what it
// has. So any thread may then make a scene description of it.
#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

typedef struct Snapshot Snapshot;

// Takes the environment, and the selection of `options->only`. Unless it `copies_materials`, those and their images
// must stay as they are for as long as the description does.
Snapshot *snapshot_create(Context *cx, World *world, const lx_bake_options *options, bool copies_materials);
void snapshot_free(Snapshot *snapshot); // Accepts null.

// Once for each entity that the world had at the start. After a failure it can only be freed.
bool snapshot_add(Context *cx, Snapshot *snapshot, World *world, Entity *entity);

// That leaves the bricks of grids to these. The first takes what it copies from `*bytes`, and returns whether all is
// copied. The second must come before an edit of the grid.
bool snapshot_copy_bricks(Snapshot *snapshot, size_t *bytes);
void snapshot_finish_grid(Snapshot *snapshot, const Voxels *voxels);

// What is drawn, in order of creation and with no skin poses, and what a rebake needs: hidden meshes that have
// lightmaps, identities and the selection. `desc` starts empty. It uses the snapshot up, and frees it in any case.
bool snapshot_describe(Context *cx, Snapshot *snapshot, SceneDesc *desc);
