// Places reflection probes: those that the scene asks for, one in each other room, and one for all that is outdoors.
//
// Light probes stand in free space wherever there are surfaces, so some of them serve as seeds. Each seed fits a box to
// what it sees. The box on which the most seeds agree becomes a probe and takes the seeds within it, until none are
// left.
#include "bake/reflections/room.h"
#include "bake/reflections/steps.h"
#include "base/pool.h"

#include <stdlib.h>

#define MOST_AUTOMATIC_PROBES 32
#define FEWEST_SEEDS 256
#define MOST_SEEDS 2048
#define TEXELS_A_SEED 1024
#define POSITIONS_TRIED 27
#define NESTED_AREA 0.4f // Of a room's floor.
#define WALL_FADE 0.02f  // This and the next two are shares of a box's shortest side.
#define OPENING_FADE 0.25f
#define RECESS_DEPTH 0.08f // A pane or a door that is set so far back still belongs to the room that it faces.
#define LEAST_OPENNESS 0.4f

typedef struct Seed {
    vec3 position; // Within its room.
    Room room;
    enum { SEED_SERVED, SEED_INDOORS, SEED_OUTDOORS } state; // One that is buried needs no probe.
} Seed;

typedef struct Placed {
    ReflectionProbe probe;
    double volume;
} Placed;

typedef struct Placer {
    ARRAY(Seed) seeds;
    ARRAY(SurveyHit) hits; // Of the latest surveys.
    ARRAY(Float4) places;
    ARRAY(Placed) placed;
    Bake *bake;
    vec3 directions[SURVEY_RAYS];
} Placer;

static void placer_free(Placer *placer) {
    array_free(&placer->seeds);
    array_free(&placer->hits);
    array_free(&placer->places);
    array_free(&placer->placed);
}

// ---- Surveys ----

static bool run_surveys(Context *cx, Placer *placer) {
    Bake *bake = placer->bake;
    uint32_t rays = (uint32_t)placer->places.count * SURVEY_RAYS;
    SCOPED(buffer_free) Buffer places = {0};
    SCOPED(buffer_free) Buffer hits = {0};
    if (!array_reserve(cx, &placer->hits, rays) ||
        !buffer_upload(cx, bake->device, placer->places.at, placer->places.count * sizeof(Float4), &places) ||
        !buffer_create(cx, bake->device, rays * sizeof(SurveyHit), &hits))
        return false;
    SurveyArgs args = {bake->scene.address, places.address, hits.address};
    return schedule(cx, &bake->scheduler, WORK(bake->device, survey_surroundings, &args, rays, 3)) &&
           buffer_read(cx, &hits, 0, placer->hits.at, hits.size);
}

static Survey survey_at(const Placer *placer, size_t place) {
    return (Survey){xyz(unpack4(placer->places.at[place])), &placer->hits.at[place * SURVEY_RAYS], placer->directions};
}

static bool fit_seed(Context *cx, void *user, size_t index) {
    (void)cx;
    Placer *placer = user;
    Survey survey = survey_at(placer, index);
    Seed *seed = &placer->seeds.at[index];
    *seed = (Seed){.position = survey.position, .state = SEED_SERVED};
    if (survey_is_buried(&survey)) return true;
    seed->room = fit_room(&survey);
    seed->state = room_is_enclosed(&seed->room) ? SEED_INDOORS : SEED_OUTDOORS;
    if (seed->state == SEED_INDOORS) close_room(&survey, &seed->room);
    return true;
}

// A seed sees mostly the surface that it is near, and so judges its box again from nearer the middle. The
// very middle may be in a pillar.
static bool refit_seed(Context *cx, void *user, size_t index) {
    (void)cx;
    Placer *placer = user;
    Survey survey = survey_at(placer, index);
    Seed *seed = &placer->seeds.at[index];
    if (seed->state != SEED_INDOORS) return true;
    Room room = fit_room(&survey);
    bool is_room = !survey_is_buried(&survey) && room_is_enclosed(&room);
    if (is_room) close_room(&survey, &room);
    if (is_room && room_holds(&room, seed->position))
        seed->room = room;
    else
        seed->room.fit *= room_seen_from(&seed->room, &survey).fit;
    return true;
}

static bool find_seeds(Context *cx, Placer *placer) {
    const Bake *bake = placer->bake;
    const ProbeVolume *volume = &bake->lighting->probes;
    uint32_t wanted = minu(maxu((uint32_t)(bake->report.page_texels / TEXELS_A_SEED), FEWEST_SEEDS), MOST_SEEDS);
    size_t count = minu(wanted, volume->probe_count);
    for (size_t i = 0; i < count; i++)
        if (!array_push(cx, &placer->places,
                        pack4(scene_point(bake, volume->probes[i * volume->probe_count / count].position))))
            return false;
    if (!array_reserve(cx, &placer->seeds, count) || !run_surveys(cx, placer)) return false;
    placer->seeds.count = count;
    if (!parallel_for(cx, count, fit_seed, placer)) return false;
    for (size_t i = 0; i < count; i++) {
        const Room *room = &placer->seeds.at[i].room;
        if (placer->seeds.at[i].state != SEED_INDOORS) continue;
        placer->places.at[i] = pack4(lerp3(room->position, room_middle(room), 0.7f));
    }
    return run_surveys(cx, placer) && parallel_for(cx, count, refit_seed, placer);
}

// ---- From a room to a probe ----

static float shortest(vec3 size) { return -largest(-size); }

static lx_quat rotation_of(Basis axes) {
    Affine affine = {0};
    for (int row = 0; row < 3; row++)
        affine.m[row][0] = axes.x[row], affine.m[row][1] = axes.y[row], affine.m[row][2] = axes.z[row];
    Pose pose = pose_from_affine(&affine);
    return (lx_quat){(float)pose.rotation[0], (float)pose.rotation[1], (float)pose.rotation[2],
                     (float)pose.rotation[3]};
}

// A wall stops a probe, so that it does not show in the next room. At an opening it blends with its neighbour.
static bool add_probe(Context *cx, Placer *placer, const Survey *survey, const Room *room) {
    const Bake *bake = placer->bake;
    const double *origin = bake->scene.origin;
    vec3 size = room_size(room), at = room->position;
    float side = maxf(minf(shortest(size), bounds_diagonal(bake->scene.bounds)), MIN_REFLECTION_BOX), fades[FACES];
    measure_openness(survey, room, fades);
    for (int face = 0; face < FACES; face++)
        fades[face] = side * (fades[face] > LEAST_OPENNESS ? OPENING_FADE : WALL_FADE);
    ReflectionProbe probe = {
        .position = {(float)(at[0] + origin[0]), (float)(at[1] + origin[1]), (float)(at[2] + origin[2])},
        .rotation = rotation_of(room->axes),
        .min = public_from(room_bounds(room).min),
        .max = public_from(room_bounds(room).max),
        .fade_min = {fades[0], fades[2], fades[4]},
        .fade_max = {fades[1], fades[3], fades[5]},
        .normal_bias = side * RECESS_DEPTH};
    return array_push(cx, &placer->placed, (Placed){probe, (double)size[0] * size[1] * size[2]});
}

// Puts the probe as near the middle of `region`, which is in the room's space, as leaves it a clear view of the room.
// The room's own position is the last resort.
static bool add_probe_within(Context *cx, Placer *placer, const Room *room, Bounds region) {
    float strays[POSITIONS_TRIED + 1] = {[POSITIONS_TRIED] = 100};
    placer->places.count = 0;
    for (int i = 0; i < POSITIONS_TRIED; i++) {
        vec3 way = to_floats(ivec3(i % 3, i / 3 % 3, i / 9) - ivec3(1, 1, 1));
        vec3 local = bounds_center(region) + 0.25f * way * (region.max - region.min);
        strays[i] = length(way);
        if (!array_push(cx, &placer->places, pack4(room->position + from_basis(room->axes, local)))) return false;
    }
    if (!array_push(cx, &placer->places, pack4(room->position)) || !run_surveys(cx, placer)) return false;

    Survey best = survey_at(placer, POSITIONS_TRIED);
    float best_score = -INFINITY;
    for (int i = 0; i <= POSITIONS_TRIED; i++) {
        Survey survey = survey_at(placer, i);
        float score = room_seen_from(room, &survey).fit - 0.1f * strays[i];
        if (!survey_is_buried(&survey) && score > best_score) best = survey, best_score = score;
    }
    Room moved = room_seen_from(room, &best);
    return add_probe(cx, placer, &best, &moved);
}

// A booth in a hall is a room of its own. The space under a table is not, since it reaches the hall's walls.
static bool serves(const Room *room, const Seed *seed) {
    vec3 size = room_size(room), own = room_size(&seed->room);
    if (seed->state != SEED_INDOORS) return room_holds(room, seed->position);
    float area = own[0] * own[2] / (size[0] * size[2]);
    bool is_same_room = NESTED_AREA * area <= 1 && room_holds(room, room_middle(&seed->room)) &&
                        room_holds(&seed->room, room_middle(room));
    return area >= NESTED_AREA && (is_same_room || room_holds(room, seed->position));
}

// ---- The probes that the scene asks for ----

// Outdoors, a probe has no walls to end at, and so reaches halfway to the next.
static void share_outdoors(const Placer *placer, size_t place, Room *room) {
    float reach = OPEN_FACE_DISTANCE;
    for (size_t i = 0; i < placer->places.count; i++) {
        float distance = length(survey_at(placer, i).position - room->position);
        if (i != place && distance > 0) reach = minf(reach, distance / 2);
    }
    for (int face = 0; face < FACES; face++)
        if (face != FACE_FLOOR && face != FACE_CEILING) room->reach[face] = minf(room->reach[face], reach);
}

static Room authored_room(const Placer *placer, size_t place, const ReflectionProbeInstance *instance) {
    Survey survey = survey_at(placer, place);
    if (is_reflection_box(instance->size)) {
        Affine rigid = affine_rigid(&instance->world_from_local);
        Basis axes = {unpack3(column_of(&rigid, 0)), unpack3(column_of(&rigid, 1)), unpack3(column_of(&rigid, 2))};
        Room room = open_room(survey.position, axes);
        for (int face = 0; face < FACES; face++) {
            double scale = sqrt(column_dot(&instance->world_from_local, face / 2, face / 2));
            room.reach[face] = minf((float)(0.5 * scale * vec3_from(instance->size)[face / 2]), OPEN_FACE_DISTANCE);
        }
        return room;
    }
    Room room = fit_room(&survey);
    if (room_is_enclosed(&room))
        close_room(&survey, &room);
    else
        share_outdoors(placer, place, &room);
    return room;
}

static bool add_authored(Context *cx, Placer *placer) {
    const Bake *bake = placer->bake;
    const ReflectionProbeInstance *instances = bake->desc.reflection_probes.at;
    size_t count = bake->desc.reflection_probes.count;
    placer->places.count = 0;
    for (size_t i = 0; i < count; i++) {
        Affine scene_from_local = gpu_scene_from_world(&bake->scene, &instances[i].world_from_local);
        if (!array_push(cx, &placer->places, pack4(unpack3(column_of(&scene_from_local, 3))))) return false;
    }
    if (count && !run_surveys(cx, placer)) return false;
    for (size_t i = 0; i < count; i++) {
        Survey survey = survey_at(placer, i);
        Room room = authored_room(placer, i, &instances[i]);
        bool has_walls = is_reflection_box(instances[i].size) || room.reach[FACE_CEILING] < OPEN_FACE_DISTANCE;
        if (survey_is_buried(&survey))
            log_warning(cx, "the reflection probe at %g, %g, %g is inside an object, or where no light comes",
                        instances[i].world_from_local.m[0][3], instances[i].world_from_local.m[1][3],
                        instances[i].world_from_local.m[2][3]);
        if (!add_probe(cx, placer, &survey, &room)) return false;
        for (Seed *seed = placer->seeds.at; seed < placer->seeds.at + placer->seeds.count; seed++)
            if ((has_walls || seed->state == SEED_OUTDOORS) && room_holds(&room, seed->position))
                seed->state = SEED_SERVED;
    }
    return true;
}

// ---- Rooms ----

// Of the seeds that a seed's room would serve, those that have it in their own rooms agree with it. The rest are
// behind a wall, as when it has looked through a door.
typedef struct Votes {
    uint32_t agree, disagree;
} Votes;

static Votes count_votes(const Placer *placer, const Seed *with) {
    Votes votes = {0, 0};
    for (const Seed *seed = placer->seeds.at; seed < placer->seeds.at + placer->seeds.count; seed++)
        if (seed->state == SEED_INDOORS && serves(&with->room, seed))
            ++*(room_holds(&seed->room, with->position) ? &votes.agree : &votes.disagree);
    return votes;
}

typedef struct Ballot {
    const Placer *placer;
    uint32_t *counts;
} Ballot;

static bool count_agreeing(Context *cx, void *user, size_t index) {
    (void)cx;
    const Ballot *ballot = user;
    const Seed *seed = &ballot->placer->seeds.at[index];
    if (seed->state == SEED_INDOORS) ballot->counts[index] = count_votes(ballot->placer, seed).agree;
    return true;
}

// Those that agree only get fewer as probes are added. So votes are counted anew only for a seed that could still win.
static bool add_rooms(Context *cx, Placer *placer, size_t most) {
    OWNED uint32_t *counts = NEW(cx, uint32_t, placer->seeds.count);
    if (!counts || !parallel_for(cx, placer->seeds.count, count_agreeing, &(Ballot){placer, counts})) return false;
    uint32_t fewest = 2 + (uint32_t)placer->seeds.count / (8 * MOST_AUTOMATIC_PROBES);
    while (placer->placed.count < most) {
        const Room *best = NULL;
        float best_score = 0;
        for (size_t i = 0; i < placer->seeds.count; i++) {
            const Room *room = &placer->seeds.at[i].room;
            if (placer->seeds.at[i].state != SEED_INDOORS || (float)counts[i] * room->fit <= best_score) continue;
            Votes votes = count_votes(placer, &placer->seeds.at[i]);
            counts[i] = votes.agree;
            float score = room->fit * square((float)votes.agree) / (float)maxu(votes.agree + 2 * votes.disagree, 1);
            if (counts[i] >= fewest && score > best_score) best = room, best_score = score;
        }
        if (!best) break;
        Bounds region = room_bounds(best); // In a tall room, what reflects is mostly near the floor.
        region.max[1] = minf(region.max[1], region.min[1] + 2 * minf(room_size(best)[0], room_size(best)[2]));
        if (!add_probe_within(cx, placer, best, region)) return false;
        for (Seed *seed = placer->seeds.at; seed < placer->seeds.at + placer->seeds.count; seed++)
            if (serves(best, seed)) seed->state = SEED_SERVED;
    }
    return true;
}

// ---- Outdoors ----

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// Its box has only a floor, near the lowest that the seeds have found: the rest are over roofs. A scene in which no
// seed has found a room gets one too.
static bool add_outdoors(Context *cx, Placer *placer) {
    OWNED ARRAY(float) grounds = {0};
    Bounds region = BOUNDS_EMPTY;
    vec3 highest = bounds_center(placer->bake->scene.bounds);
    for (const Seed *seed = placer->seeds.at; seed < placer->seeds.at + placer->seeds.count; seed++) {
        if (seed->state != SEED_OUTDOORS) continue;
        const Room *room = &seed->room;
        if (bounds_empty(region) || room->position[1] > highest[1]) highest = room->position;
        region = bounds_add(region, room->position);
        if (room->reach[FACE_FLOOR] < OPEN_FACE_DISTANCE &&
            !array_push(cx, &grounds, room->position[1] - room->reach[FACE_FLOOR]))
            return false;
    }
    if (bounds_empty(region) && placer->placed.count) return true;
    if (bounds_empty(region)) region = placer->bake->scene.bounds;

    Room room = open_room(highest, (Basis){vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)});
    if (grounds.count) {
        qsort(grounds.at, grounds.count, sizeof(float), compare_floats);
        region.min[1] = grounds.at[grounds.count / 8];
        room.reach[FACE_FLOOR] = highest[1] - region.min[1];
    }
    return add_probe_within(cx, placer, &room, (Bounds){region.min - highest, region.max - highest});
}

// ---- All of them ----

static int smallest_first(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    return a->volume != b->volume ? (a->volume < b->volume ? -1 : 1)
                                  : compare_floats(&a->probe.position.x, &b->probe.position.x) * 4 +
                                        compare_floats(&a->probe.position.y, &b->probe.position.y) * 2 +
                                        compare_floats(&a->probe.position.z, &b->probe.position.z);
}

bool place_reflection_probes(Context *cx, Bake *bake, Reflections *reflections) {
    SCOPED(placer_free) Placer placer = {.bake = bake};
    for (uint32_t i = 0; i < SURVEY_RAYS; i++) placer.directions[i] = survey_direction(i);
    size_t most = minu((uint32_t)bake->desc.reflection_probes.count + MOST_AUTOMATIC_PROBES, LX_MAX_REFLECTION_PROBES);
    if (!find_seeds(cx, &placer) || !add_authored(cx, &placer) || !add_rooms(cx, &placer, most - 1) ||
        (placer.placed.count < most && !add_outdoors(cx, &placer)))
        return false;

    qsort(placer.placed.at, placer.placed.count, sizeof(Placed), smallest_first);
    reflections->probes = NEW(cx, ReflectionProbe, placer.placed.count);
    if (!reflections->probes) return false;
    for (size_t i = 0; i < placer.placed.count; i++)
        reflections->probes[reflections->probe_count++] = placer.placed.at[i].probe;
    return true;
}
