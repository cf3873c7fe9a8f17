// Parallax goes by inverse distance, so a box is fitted to that: each face in turn moves to the surface, or to the sky,
// at which the most rays agree with it. A ray's error is relative and bounded, so furniture and doors are outvoted.
#include "bake/reflections/room.h"

#define PLANES_A_FACE 12 // The most that are tried.
#define SWEEPS 2
#define COPLANAR 0.01f    // Of a plane's distance.
#define LEAST_REACH 0.1f  // Of an open face, as a share of the nearest face's.
#define WELL_BEYOND 1.25f // Times the distance to a face.

// A survey along a box's axes.
typedef struct Rays {
    float toward[FACES][SURVEY_RAYS]; // The cosine to each face's outward normal, or 0 if that is negative.
    float nearness[SURVEY_RAYS];      // One over the distance.
    uint8_t face[SURVEY_RAYS];        // Which face the surface is most like, or FACES for none.
} Rays;

static bool is_seen(SurveyHit hit) { return largest(abs3(unpack3(hit.normal))) > 0; }
static bool is_open(const Room *room, int face) { return room->reach[face] >= OPEN_FACE_DISTANCE; }

bool survey_is_buried(const Survey *survey) {
    uint32_t hits = 0, seen = 0;
    for (uint32_t i = 0; i < SURVEY_RAYS; i++) {
        hits += survey->hits[i].distance < FAR_AWAY;
        seen += is_seen(survey->hits[i]);
    }
    return 2 * seen < hits;
}

static void turn_rays(const Survey *survey, Basis axes, Rays *rays) {
    for (uint32_t i = 0; i < SURVEY_RAYS; i++) {
        vec3 direction = into_basis(axes, survey->directions[i]);
        vec3 outward = -into_basis(axes, unpack3(survey->hits[i].normal));
        rays->nearness[i] = 1 / clampf(survey->hits[i].distance, 1 / OPEN_FACE_DISTANCE, OPEN_FACE_DISTANCE);
        rays->face[i] = FACES;
        for (int face = 0; face < FACES; face++) {
            float sign = face & 1 ? 1 : -1;
            rays->toward[face][i] = maxf(sign * direction[face / 2], 0);
            if (is_seen(survey->hits[i]) && sign * outward[face / 2] == largest(abs3(outward)))
                rays->face[i] = (uint8_t)face;
        }
    }
}

// How far along a face's normal a ray ends.
static float depth_of(const Rays *rays, int face, uint32_t ray) {
    return rays->toward[face][ray] / rays->nearness[ray];
}

// One over the distance at which each ray leaves the box, if `left_out` is not there.
static void box_nearness(const Rays *rays, const Room *room, int left_out, float nearness[SURVEY_RAYS]) {
    for (uint32_t i = 0; i < SURVEY_RAYS; i++) nearness[i] = 1 / OPEN_FACE_DISTANCE;
    for (int face = 0; face < FACES; face++) {
        float inverse = face == left_out ? 0 : 1 / room->reach[face];
        for (uint32_t i = 0; i < SURVEY_RAYS; i++) nearness[i] = maxf(nearness[i], rays->toward[face][i] * inverse);
    }
}

// From 0 to 1, with `face` at `reach` and the other faces giving `nearness`.
static float fit_with(const Rays *rays, const float nearness[SURVEY_RAYS], int face, float reach) {
    vec4 errors = {0};
    for (uint32_t i = 0; i < SURVEY_RAYS; i += 4) {
        vec4 others, toward, seen;
        memcpy(&others, &nearness[i], sizeof others);
        memcpy(&toward, &rays->toward[face][i], sizeof toward);
        memcpy(&seen, &rays->nearness[i], sizeof seen);
        vec4 box = max3(others, toward * (1 / reach));
        errors += min3(4 * abs3(box - seen) / (box + seen), vec4(1, 1, 1, 1));
    }
    return 1 - (errors[0] + errors[1] + errors[2] + errors[3]) / SURVEY_RAYS;
}

// The surfaces that are like a face, then the end of all that is seen that way, and last the sky.
static uint32_t list_planes(const Rays *rays, int face, float planes[PLANES_A_FACE + 2]) {
    uint32_t count = 0;
    float farthest = 0;
    for (uint32_t k = 0; k < SURVEY_RAYS; k++) {
        uint32_t i = reverse_bits(k) >> 24, known = 0; // In an order that spreads over the sphere.
        float depth = depth_of(rays, face, i);
        if (rays->face[i] == FACES || !(depth > 0)) continue;
        farthest = maxf(farthest, depth);
        while (known < count && fabsf(planes[known] - depth) > COPLANAR * depth) known++;
        if (rays->face[i] == face && known == count && count < PLANES_A_FACE) planes[count++] = depth;
    }
    if (farthest > 0) planes[count++] = farthest;
    planes[count++] = OPEN_FACE_DISTANCE;
    return count;
}
_Static_assert(SURVEY_RAYS == 256, "eight bits are reversed");

// Walls that meet at right angles agree on four times their azimuth. The second mean leaves out those that do not.
static Basis axes_of_walls(const Survey *survey) {
    vec2 mean = {0, 0};
    for (int pass = 0; pass < 2; pass++) {
        vec2 sum = {0, 0};
        for (uint32_t i = 0; i < SURVEY_RAYS; i++) {
            Float3 normal = survey->hits[i].normal;
            vec2 twice = vec2(square(normal.x) - square(normal.z), 2 * normal.x * normal.z);
            vec2 fourfold = vec2(square(twice[0]) - square(twice[1]), 2 * twice[0] * twice[1]);
            if (dot2(fourfold, mean) >= 0.9f * length2(mean)) sum += fourfold;
        }
        if (length2(sum) > 1) mean = sum;
    }
    float azimuth = atan2f(mean[1], mean[0]) / 4, c = cosf(azimuth), s = sinf(azimuth);
    return (Basis){vec3(c, 0, s), vec3(0, 1, 0), vec3(-s, 0, c)};
}

Room fit_room(const Survey *survey) {
    Room room = open_room(survey->position, axes_of_walls(survey));
    Rays rays;
    float planes[FACES][PLANES_A_FACE + 2], nearness[SURVEY_RAYS];
    uint32_t counts[FACES];
    turn_rays(survey, room.axes, &rays);
    for (int face = 0; face < FACES; face++) counts[face] = list_planes(&rays, face, planes[face]);
    for (int step = 0; step < SWEEPS * FACES; step++) {
        int face = (FACE_FLOOR + step) % FACES;
        box_nearness(&rays, &room, face, nearness);
        room.fit = -1;
        for (uint32_t i = 0; i < counts[face]; i++) {
            float fit = fit_with(&rays, nearness, face, planes[face][i]);
            if (fit > room.fit) room.fit = fit, room.reach[face] = planes[face][i];
        }
    }
    return room;
}

bool room_is_enclosed(const Room *room) {
    for (int face = 0; face < FACES; face += 2)
        if (!is_open(room, face) && !is_open(room, face + 1)) return true;
    return false;
}

// The ground may go on past an opening, so of the faces beside it, the one that ends first counts. A face on which no
// ray has ended is an opening too, unless all rays have ended somewhere: then it is the far end of a corridor.
void close_room(const Survey *survey, Room *room) {
    Rays rays;
    turn_rays(survey, room->axes, &rays);
    float ends[FACES][FACES] = {0}; // How far each face's surface goes toward each other face.
    bool is_solid[FACES] = {0}, sees_sky = false;
    for (uint32_t i = 0; i < SURVEY_RAYS; i++) {
        int own = rays.face[i];
        sees_sky |= survey->hits[i].distance >= OPEN_FACE_DISTANCE;
        if (own == FACES || is_open(room, own) || depth_of(&rays, own, i) > WELL_BEYOND * room->reach[own]) continue;
        is_solid[own] = true;
        for (int face = 0; face < FACES; face++) ends[own][face] = maxf(ends[own][face], depth_of(&rays, face, i));
    }
    float nearest = -largest(max3(room_bounds(room).min, -room_bounds(room).max));
    for (int face = 0; face < FACES; face++) {
        if (is_solid[face] || !(sees_sky || is_open(room, face))) continue;
        for (int beside = 0; beside < FACES; beside++)
            if (is_solid[beside] && beside / 2 != face / 2)
                room->reach[face] = minf(room->reach[face], maxf(ends[beside][face], LEAST_REACH * nearest));
        if (is_open(room, face)) room->reach[face] = nearest;
    }
}

Room room_seen_from(const Room *room, const Survey *survey) {
    Room moved = open_room(survey->position, room->axes);
    vec3 shift = into_basis(room->axes, survey->position - room->position);
    for (int face = 0; face < FACES; face++)
        if (!is_open(room, face)) moved.reach[face] = room->reach[face] - (face & 1 ? shift : -shift)[face / 2];
    Rays rays;
    float nearness[SURVEY_RAYS];
    turn_rays(survey, moved.axes, &rays);
    box_nearness(&rays, &moved, FACE_FLOOR, nearness);
    moved.fit = fit_with(&rays, nearness, FACE_FLOOR, moved.reach[FACE_FLOOR]);
    return moved;
}

void measure_openness(const Survey *survey, const Room *room, float openness[FACES]) {
    Rays rays;
    float nearness[SURVEY_RAYS];
    turn_rays(survey, room->axes, &rays);
    for (int face = 0; face < FACES; face++) {
        box_nearness(&rays, room, face, nearness);
        uint32_t through = 0, beyond = 0;
        for (uint32_t i = 0; i < SURVEY_RAYS; i++) {
            if (rays.toward[face][i] < nearness[i] * room->reach[face]) continue;
            through++;
            beyond += depth_of(&rays, face, i) > WELL_BEYOND * room->reach[face];
        }
        openness[face] = through ? (float)beyond / (float)through : 0;
    }
}
