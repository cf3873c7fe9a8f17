// Entities: named transforms in a hierarchy. An entity's forward is +Z, and cameras and lights point along it.
//
// Units: metres and degrees.
// Ownership: the app's world holds an entity until it, or an ancestor, is despawned. Names and keys are copied.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_ENTITY_H
#define LUXEL_ENTITY_H

#include <luxel/core.h>

// A new entity at the origin, with no parent. The name is copied, and may be null.
LX_API lx_entity lx_spawn(lx_app *app, const char *name);

// Destroys an entity and its descendants.
LX_API lx_status lx_despawn(lx_app *app, lx_entity entity);

// Whether the id names an entity of this app that has not been despawned.
LX_API bool lx_is_alive(const lx_app *app, lx_entity entity);

// The entity's name, which it owns, or "" if it has none. Null for a stale id.
LX_API const char *lx_get_name(lx_app *app, lx_entity entity);

// The oldest entity of that name, or null.
LX_API lx_entity lx_find_entity(lx_app *app, const char *name);

// Gives the entity a key: a name of your own choosing that no other entity has. Unlike an id, it is saved with the
// world. It is copied, and null or "" removes it.
LX_API lx_status lx_set_key(lx_app *app, lx_entity entity, const char *key);

// The entity's key, which it owns, or "" if it has none. Null for a stale id.
LX_API const char *lx_get_key(lx_app *app, lx_entity entity);

// The entity that has that key, or null.
LX_API lx_entity lx_find_by_key(lx_app *app, const char *key);

// Walks all entities, oldest first: pass null to start, and stop at null.
LX_API lx_entity lx_next_entity(lx_app *app, lx_entity previous);

// Moves an entity in the hierarchy. It keeps its local transform. A null parent makes it a root, and a cycle is
// refused.
LX_API lx_status lx_set_parent(lx_app *app, lx_entity child, lx_entity parent);

// Reads the entity's parent, which is null for a root.
LX_API lx_status lx_get_parent(lx_app *app, lx_entity child, lx_entity *parent);

// An inactive entity and its descendants are not drawn, cast nothing and are left out of bakes.
LX_API lx_status lx_set_active(lx_app *app, lx_entity entity, bool active);

// Reads the entity's own flag, whatever its ancestors' are.
LX_API lx_status lx_get_active(lx_app *app, lx_entity entity, bool *active);

// Sets the position relative to the parent, in metres. An entity is scaled first, then rotated, then moved.
LX_API lx_status lx_set_position(lx_app *app, lx_entity entity, lx_vec3 position);

// Sets the rotation relative to the parent. The quaternion is normalised.
LX_API lx_status lx_set_rotation(lx_app *app, lx_entity entity, lx_quat rotation);

// Sets the scale along each of the entity's own axes.
LX_API lx_status lx_set_scale(lx_app *app, lx_entity entity, lx_vec3 scale);

// Reads the position relative to the parent, in metres.
LX_API lx_status lx_get_position(lx_app *app, lx_entity entity, lx_vec3 *position);

// Reads the rotation relative to the parent.
LX_API lx_status lx_get_rotation(lx_app *app, lx_entity entity, lx_quat *rotation);

// Reads the scale along each of the entity's own axes.
LX_API lx_status lx_get_scale(lx_app *app, lx_entity entity, lx_vec3 *scale);

// As lx_set_position(), in double precision, which transforms are kept in. It suits a world of many kilometres.
LX_API lx_status lx_set_precise_position(lx_app *app, lx_entity entity, const double position[3]);

// As lx_get_position(), in double precision.
LX_API lx_status lx_get_precise_position(lx_app *app, lx_entity entity, double position[3]);

// Turns the entity so that it faces `target`, with its +Y as near `up` as can be. Both are in world space.
// Facing straight down along an `up` of +Y, its +Y is toward -Z, as on a map.
LX_API lx_status lx_look_at(lx_app *app, lx_entity entity, lx_vec3 target, lx_vec3 up);

// Reads the entity's transform to world space. The matrix is column-major, as in glTF.
LX_API lx_status lx_get_world_matrix(lx_app *app, lx_entity entity, double world_from_local[16]);

// The world-space box round what is drawn of an entity and its descendants, or of the whole world for null.
// LX_ERROR_NOT_FOUND when that is nothing.
LX_API lx_status lx_get_bounds(lx_app *app, lx_entity entity, lx_bounds *bounds);

// A rotation of `degrees` about `axis`, anticlockwise when the axis points at the viewer.
LX_API lx_quat lx_quat_from_axis(lx_vec3 axis, float degrees);

#endif
