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

LX_API bool lx_is_alive(const lx_app *app, lx_entity entity);

// Owned by the entity, and "" if it has none. Null for a stale id.
LX_API const char *lx_get_name(lx_app *app, lx_entity entity);

// The oldest entity of that name, or null.
LX_API lx_entity lx_find_entity(lx_app *app, const char *name);

// A key is a name of your own choosing that no other entity has. Unlike an id, it is saved with the world. It is
// copied; null or "" removes it, and an entity that has none reads "".
LX_API lx_status lx_set_key(lx_app *app, lx_entity entity, const char *key);
LX_API const char *lx_get_key(lx_app *app, lx_entity entity);
LX_API lx_entity lx_find_by_key(lx_app *app, const char *key);

// Walks all entities, oldest first: pass null to start, and stop at null.
LX_API lx_entity lx_next_entity(lx_app *app, lx_entity previous);

// The child keeps its local transform. A null parent makes it a root; a cycle is refused.
LX_API lx_status lx_set_parent(lx_app *app, lx_entity child, lx_entity parent);
LX_API lx_status lx_get_parent(lx_app *app, lx_entity child, lx_entity *parent);

// An inactive entity and its descendants are not drawn, cast nothing and are left out of bakes.
LX_API lx_status lx_set_active(lx_app *app, lx_entity entity, bool active);
LX_API lx_status lx_get_active(lx_app *app, lx_entity entity, bool *active);

// The transform, relative to the parent: scale first, then rotation, then position.
LX_API lx_status lx_set_position(lx_app *app, lx_entity entity, lx_vec3 position);
LX_API lx_status lx_set_rotation(lx_app *app, lx_entity entity, lx_quat rotation);
LX_API lx_status lx_set_scale(lx_app *app, lx_entity entity, lx_vec3 scale);
LX_API lx_status lx_get_position(lx_app *app, lx_entity entity, lx_vec3 *position);
LX_API lx_status lx_get_rotation(lx_app *app, lx_entity entity, lx_quat *rotation);
LX_API lx_status lx_get_scale(lx_app *app, lx_entity entity, lx_vec3 *scale);

// Transforms are kept as doubles. These two reach all of a position's digits, for a world of many kilometres.
LX_API lx_status lx_set_precise_position(lx_app *app, lx_entity entity, const double position[3]);
LX_API lx_status lx_get_precise_position(lx_app *app, lx_entity entity, double position[3]);

// Turns the entity so that it faces `target`, with its +Y as near `up` as can be. Both are in world space.
// Facing straight down along an `up` of +Y, its +Y is toward -Z, as on a map.
LX_API lx_status lx_look_at(lx_app *app, lx_entity entity, lx_vec3 target, lx_vec3 up);

// Column-major, as in glTF.
LX_API lx_status lx_get_world_matrix(lx_app *app, lx_entity entity, double world_from_local[16]);

// The world-space box round what is drawn of an entity and its descendants, or of the whole world for null.
// LX_ERROR_NOT_FOUND when that is nothing.
LX_API lx_status lx_get_bounds(lx_app *app, lx_entity entity, lx_bounds *bounds);

// A rotation of `degrees` about `axis`, anticlockwise when the axis points at the viewer.
LX_API lx_quat lx_quat_from_axis(lx_vec3 axis, float degrees);

#endif
