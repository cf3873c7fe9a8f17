// The box that best stands for what is seen from a place.
#pragma once

#include "asset/reflections.h"
#include "base/transform.h"
#include "shaders/bake/survey_surroundings.h"

// Face 2 a is at the low end of axis a, and face 2 a + 1 at its high end.
enum { FACE_FLOOR = 2, FACE_CEILING = 3, FACES = 6 };

typedef struct Survey {
    vec3 position;
    const SurveyHit *hits;  // SURVEY_RAYS of them.
    const vec3 *directions; // Of those rays.
} Survey;

typedef struct Room {
    vec3 position; // Within it.
    Basis axes;
    float reach[FACES]; // From `position` to each face. OPEN_FACE_DISTANCE where it is open.
    float fit;          // How well it matches what is seen from there, from 0 to 1.
} Room;

// Whether it is inside something, or where no light comes.
bool survey_is_buried(const Survey *survey);

// The box is upright, and turned to follow the walls.
Room fit_room(const Survey *survey);

// Brings each open face in to where the faces beside it end. The room must be enclosed.
void close_room(const Survey *survey, Room *room);

// Whether it has two opposite faces. Any other place is outdoors.
bool room_is_enclosed(const Room *room);

// The same box as seen from another place, with its `fit` there.
Room room_seen_from(const Room *room, const Survey *survey);

// The share of each face through which something well beyond it is seen.
void measure_openness(const Survey *survey, const Room *room, float openness[FACES]);

// With every face open.
static inline Room open_room(vec3 position, Basis axes) {
    Room room = {.position = position, .axes = axes};
    for (int face = 0; face < FACES; face++) room.reach[face] = OPEN_FACE_DISTANCE;
    return room;
}

static inline Bounds room_bounds(const Room *room) {
    const float *reach = room->reach;
    return (Bounds){-vec3(reach[0], reach[2], reach[4]), vec3(reach[1], reach[3], reach[5])};
}

static inline vec3 room_middle(const Room *room) {
    return room->position + from_basis(room->axes, bounds_center(room_bounds(room)));
}

static inline vec3 room_size(const Room *room) { return room_bounds(room).max - room_bounds(room).min; }

static inline bool room_holds(const Room *room, vec3 point) {
    vec3 local = into_basis(room->axes, point - room->position);
    return largest(max3(room_bounds(room).min - local, local - room_bounds(room).max)) <= 0;
}
