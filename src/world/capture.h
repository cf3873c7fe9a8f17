// Takes a stepped bake's snapshot a slice at a time, of the world as it was at the start. It is copy-on-write: whatever
// is about to change, or to be affected by a change, is captured first. Each entity is added to the next bake as it is.
#pragma once

#include "world/snapshot.h"

bool world_begin_capture(Context *cx, World *world, const lx_bake_options *options);
// Captures up to about `most` more entities. Once that is all, it ends and sets `snapshot`, which is else left as it
// is. It also reports a failure of the calls below, and so does every later step.
bool world_step_capture(Context *cx, World *world, size_t most, Snapshot **snapshot);
// Gives up any that is under way. Returns what it had taken, which can only be freed, or null.
Snapshot *world_end_capture(World *world);

// One of these comes before each change that a bake would see. They do nothing unless a capture is under way.
void world_capture_entity(World *world, Entity *entity);
void world_capture_tree(World *world,
                        Entity *root); // For a change that descendants, or other levels of detail, inherit.
void world_capture_material(World *world, const Material *material);
void world_capture_image(World *world, const Image *image);
void world_capture_grid(World *world, const Voxels *voxels);
