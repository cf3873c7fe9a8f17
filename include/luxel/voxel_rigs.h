// Bones and clips for a grid of voxels, and wounds. Each voxel follows one bone rigidly. A volume that shows the grid
// is posed by lx_set_animator(), which takes no entity for each bone, or by lx_set_skeleton(). See docs/creatures.md.
//
// Units: seconds, and the cells of the grid at rest. Cell (0, 0, 0) has its centre at (0.5, 0.5, 0.5).
// Ownership: bones and clips belong to their grid. Arrays are copied.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_VOXEL_RIGS_H
#define LUXEL_VOXEL_RIGS_H

#include <luxel/animation.h>
#include <luxel/voxels.h>

// The most bones that a grid may have.
#define LX_MAX_BONES 255

// One bone of a grid: a capsule, which takes the voxels that are nearest to its surface or deepest within it.
typedef struct lx_bone {
    char name[32];   // Up to 31 bytes.
    uint32_t parent; // The number of the bone that carries it. A root has its own number.
    lx_vec3 head;    // The point about which it turns.
    lx_vec3 tail;    // Its other end.
    float radius;    // Half its thickness. It may be 0.
} lx_bone;

// Replaces the grid's bones, which are numbered from 0. Its clips stay.
LX_API lx_status lx_set_voxel_bones(lx_app *app, lx_voxels voxels, const lx_bone *bones, uint32_t count);

// Reads them back. The list is the grid's, and lasts until its bones or clips change.
LX_API lx_status lx_get_voxel_bones(lx_app *app, lx_voxels voxels, const lx_bone **bones, uint32_t *count);

// For lx_fill_voxel_bone(): hands the cells back to the nearest bone.
#define LX_NEAREST_BONE 255

// Gives a bone every cell of a box, which includes both of its corners, whether or not it is the nearest. Empty cells
// keep it for when they are filled. It has no effect while the grid has no bone of that number.
LX_API lx_status lx_fill_voxel_bone(lx_app *app, lx_voxels voxels, lx_cell from, lx_cell to, uint8_t bone);

// Reads which bone a cell follows, such as the cell of a hit. It is 0 in a grid that has no bones.
LX_API lx_status lx_get_voxel_bone(lx_app *app, lx_voxels voxels, lx_cell cell, uint32_t *bone);

// One bone's pose at one time, relative to its rest and before its parent's pose applies.
typedef struct lx_bone_key {
    uint32_t bone;    // The bone's number.
    float seconds;    // The time in the clip.
    lx_quat rotation; // About its head, in the grid's axes. All zeros is no rotation.
    lx_vec3 offset;   // How far it is moved, in cells.
} lx_bone_key;

// A clip for a grid's bones. A bone holds its first and last keys before and after them, and rests if it has none.
typedef struct lx_voxel_clip {
    uint32_t struct_size;        // Set by LX_DESC.
    const char *name;            // Up to 31 bytes, or null.
    float seconds;               // Its length. It lasts at least until its last key or event.
    bool stepped;                // Each key holds until the next. Otherwise they are interpolated.
    uint32_t key_count;          // How many keys it has.
    const lx_bone_key *keys;     // In any order. A bone has one at a time.
    uint32_t event_count;        // How many events it has.
    const lx_clip_event *events; // In any order.
} lx_voxel_clip;
#define lx_voxel_clip_DEFAULTS LX_SIZED(lx_voxel_clip)

// Adds a clip to a grid that has bones. Clips are numbered from 0, in the order in which they are added. `number` may
// be null.
LX_API lx_status lx_add_voxel_clip(lx_app *app, lx_voxels voxels, const lx_voxel_clip *clip, uint32_t *number);

// As lx_get_clip_info(), for a grid. What it points to lasts until the grid's bones or clips change.
LX_API lx_status lx_get_voxel_clip_info(lx_app *app, lx_voxels voxels, uint32_t clip, lx_clip_info *info);

// As lx_find_clip(), for a grid.
LX_API lx_status lx_find_voxel_clip(lx_app *app, lx_voxels voxels, const char *name, uint32_t *clip);

// Reads where in the world a bone of the entity's volume has its head, and how it is turned. Either may be null.
LX_API lx_status lx_get_bone_pose(lx_app *app, lx_entity entity, uint32_t bone, lx_vec3 *position, lx_quat *rotation);

// A sphere to carve from a volume.
typedef struct lx_wound {
    uint32_t struct_size; // Set by LX_DESC.
    lx_cell center;       // A cell of the grid at rest, as a hit gives it.
    float radius;         // In cells, between their centres. Default: 2.
    uint8_t rim_slot;     // The voxels that it lays bare are painted with this slot, unless it is 0.
} lx_wound;
#define lx_wound_DEFAULTS LX_SIZED(lx_wound), .radius = 2

// Gives the entity's volume a wounded copy of its grid. Other volumes keep the original, and the animator plays on.
// LX_ERROR_NOTHING_TO_DO if the sphere holds no voxel.
LX_API lx_status lx_wound_volume(lx_app *app, lx_entity entity, const lx_wound *wound);

// Takes a bone and its descendants from the entity's volume, which gets a copy of its grid as for a wound. Both faces
// of the cut are painted with `rim_slot`, unless it is 0.
//
// Returns a new entity, with no parent and named after the bone, that shows the limb just as it was. The limb's grid
// has those bones, with the severed one as bone 0 and its head in cell (0, 0, 0). It has the same clips, but for their
// events and the severed bone's keys; and one more, "severed", which the entity plays and which holds the pose. Null on
// failure, and with LX_ERROR_NOTHING_TO_DO if the limb has no voxel.
LX_API lx_entity lx_sever_limb(lx_app *app, lx_entity entity, uint32_t bone, uint8_t rim_slot);

#endif
