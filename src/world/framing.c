// Tries a few views with a coarse grid of rays each. Inside a room, the best is the one that shows the most planes most
// evenly: Vazquez et al., "Viewpoint Selection using Viewpoint Entropy", 2001.
#include "world/framing.h"

#include "base/view_fit.h"
#include "world/subject.h"

#include "shaders/layout/math.h"

#define OUTSIDE_FOV_DEGREES 35
#define INSIDE_FOV_DEGREES 60
#define SHALLOWEST_ROOM 0.1f // The usual distance to what is seen in it, over the subject's size.
#define GRID 8
#define RAYS (GRID * GRID)
#define ENTITY_VISITS (1u << 15) // A ray visits every entity, so fewer views are tried in a world of many.
#define BOX_PLANES 4             // An outside that shows no more than these is a box.

// All but the rays is in level space, where +Y is up and the front is +Z.
typedef struct Search {
    Raycaster *raycaster;
    World *world;
    Affine level_from_world, world_from_level;
    Lens lens;
    Bounds *boxes; // Of the subject's parts.
    size_t box_count;
    Bounds subject;
    uint32_t most_views;
} Search;

typedef struct Viewpoint {
    vec3 eye, forward;
} Viewpoint;

typedef struct Plane {
    vec3 normal, point;
    uint32_t hits;
} Plane;

// What a grid of rays finds of the subject.
typedef struct Sight {
    uint32_t hits, misses; // A ray that is stopped by something else is neither.
    float depth;           // The sum over the hits of log2 of their distance, over the subject's size.
    Plane planes[RAYS];    // Those with the most hits come first.
    uint32_t plane_count;
} Sight;

static const vec3 UP = {0, 1, 0};

static Affine level_basis(lx_vec3 given) {
    vec3 up = vec3_from(given);
    up = normalize(up / largest(abs3(up)));
    vec3 right = normalize(cross(up, fabsf(up[2]) < 0.9f ? vec3(0, 0, 1) : vec3(0, -up[2], 0)));
    vec3 front = cross(right, up);
    return (Affine){{{right[0], right[1], right[2]}, {up[0], up[1], up[2]}, {front[0], front[1], front[2]}}};
}

static void add_hit(Sight *sight, vec3 point, vec3 normal, float tolerance) {
    Plane *plane = sight->planes, *end = plane + sight->plane_count;
    while (plane < end && !(dot(plane->normal, normal) > 0.99f && fabsf(dot(point - plane->point, normal)) < tolerance))
        plane++;
    if (plane == end) sight->planes[sight->plane_count++] = (Plane){normal, point, 0};
    Plane counted = {plane->normal, plane->point, plane->hits + 1};
    for (; plane > sight->planes && plane[-1].hits < counted.hits; plane--) *plane = plane[-1];
    *plane = counted;
    sight->hits++;
}

static bool holds(Bounds box, vec3 point, float margin) {
    return largest(max3(box.min - point, point - box.max)) <= margin;
}

static bool cast(Context *cx, const Search *search, vec3 eye, vec3 direction, Sight *sight) {
    direction = unit_or(direction, UP);
    vec3 origin = affine_point(&search->world_from_level, eye),
         along = affine_vector(&search->world_from_level, direction);
    WorldRay ray = {{origin[0], origin[1], origin[2]}, {along[0], along[1], along[2]}, INFINITY};
    WorldHit hit;
    if (!world_raycast(cx, search->raycaster, search->world, &ray, &LX_DESC(lx_pick_options), &hit)) return false;
    vec3 point = eye + direction * (float)hit.distance;
    float tolerance = bounds_diagonal(search->subject) / 200;
    if (LX_IS_NULL(hit.entity)) {
        sight->misses++;
    } else if (holds(search->subject, point, tolerance)) {
        add_hit(sight, point, affine_vector(&search->level_from_world, unpack3(hit.normal)), tolerance);
        sight->depth += log2f((float)hit.distance / bounds_diagonal(search->subject));
    }
    return true;
}

// ---- From outside ----

static void set_subject(Search *search, const Parts *parts) {
    search->subject = BOUNDS_EMPTY;
    search->box_count = parts->count;
    for (size_t i = 0; i < parts->count; i++) {
        search->boxes[i] = parts->at[i].box;
        search->subject = bounds_join(search->subject, parts->at[i].box);
    }
}

// The rays are aimed at points all through the subject's box, however thin that is. The points are Roberts' additive
// recurrence, whose steps are the inverse powers of the root of x^4 = x + 1.
static bool look_at_subject(Context *cx, const Search *search, vec3 eye, Sight *sight) {
    *sight = (Sight){0};
    for (int i = 0; i < RAYS; i++) {
        vec3 within = 0.5f + vec3(0.8191725f, 0.6710436f, 0.5497005f) * (float)i;
        within -= to_floats(floor_to_ints(within));
        vec3 point = search->subject.min + (search->subject.max - search->subject.min) * within;
        if (!cast(cx, search, eye, point - eye, sight)) return false;
    }
    return true;
}

// The first is from the front and somewhat to the right; the flatter the subject, the more from above. The others go
// round it, and then round again from higher up.
#define OUTSIDE_VIEWS 8
static Viewpoint outside_view(const Search *search, int index) {
    float tallness = (search->subject.max - search->subject.min)[1] / maxf(bounds_diagonal(search->subject), 1e-30f);
    float drop = index < 4 ? 1 - 0.6f * smooth_step(0.15f, 0.55f, tallness) : 2;
    vec3 forward = normalize(vec3(index & 1 ? 0.5f : -0.5f, -drop, index & 2 ? 0.75f : -0.75f));
    return (Viewpoint){fitting_eye(search->lens, forward, UP, search->boxes, search->box_count, NULL), forward};
}

// A later view must show twice as much as an earlier one, which a hill may hide or which may face a sheet's back.
static bool choose_outside_view(Context *cx, const Search *search, Viewpoint *best, Sight *seen) {
    *best = outside_view(search, 0);
    *seen = (Sight){.misses = RAYS};
    if (search->most_views && !look_at_subject(cx, search, best->eye, seen)) return false;
    for (int i = 1; i < (int)minu(OUTSIDE_VIEWS, search->most_views) && seen->hits < RAYS / 4; i++) {
        Viewpoint view = outside_view(search, i);
        Sight sight;
        if (!look_at_subject(cx, search, view.eye, &sight)) return false;
        if (sight.hits > 2 * seen->hits + RAYS / 16) *best = view, *seen = sight;
    }
    return true;
}

static bool looks_like_a_box(const Sight *sight) {
    uint32_t hits = 0;
    for (uint32_t i = 0; i < minu(sight->plane_count, BOX_PLANES); i++) hits += sight->planes[i].hits;
    return sight->hits >= RAYS / 2 && (float)hits >= 0.85f * (float)sight->hits;
}

// ---- From inside ----

typedef struct Contents {
    bool furnished; // Something lies well within it.
    bool lit;       // By a light, by emission or through glass.
    bool lit_outside;
} Contents;

static bool shines(const lx_environment *sky) {
    return sky->sun_lux > 0 || (sky->sky_nits.x + sky->sky_nits.y + sky->sky_nits.z) * sky->sky_intensity > 0;
}

static Contents contents_of(const Search *search, const Parts *parts) {
    const Entity *sky = world_active_environment(search->world);
    Contents contents = {.lit_outside = sky && shines(&sky->environment->settings)};
    Bounds inner = search->subject;
    vec3 wall = (inner.max - inner.min) * vec3(0.02f, 0, 0.02f);
    inner = (Bounds){inner.min + wall, inner.max - wall};
    for (const Part *part = parts->at; part < parts->at + parts->count; part++) {
        bool small = bounds_diagonal(part->box) < bounds_diagonal(inner) / 2;
        contents.furnished |= small && holds(inner, part->box.min, 0) && holds(inner, part->box.max, 0);
        contents.lit |= part->emits || part->unlit || part->transparent;
    }
    for (Entity *entity = world_oldest(search->world); entity; entity = entity->newer) {
        const lx_light *light = entity->light && entity_is_included(entity) ? &entity->light->settings : NULL;
        if (!light || !light->enabled) continue;
        vec3 position = unpack3(column_of(&entity_placement(entity)->world_from_local, 3));
        bool within =
            !light_is_distant(light) && holds(search->subject, affine_point(&search->level_from_world, position), 0);
        contents.furnished |= within;
        contents.lit |= within;
        contents.lit_outside |= !within;
    }
    return contents;
}

static bool look_ahead(Context *cx, const Search *search, Viewpoint view, Sight *sight) {
    *sight = (Sight){0};
    vec3 right = cross(view.forward, UP);
    for (int i = 0; i < RAYS; i++) {
        int column = i % GRID, row = i / GRID;
        vec2 at = (vec2((float)column, (float)row) + 0.5f) * (2.0f / GRID) - 1;
        at *= tanf(radians_from(search->lens.fov_degrees) / 2);
        if (!cast(cx, search, view.eye, view.forward + right * (at[0] * search->lens.aspect) + UP * at[1], sight))
            return false;
    }
    return true;
}

// The entropy of its planes, and more for a view that reaches further. 0 for one that is not of a room.
static float score_of(const Sight *sight) {
    if (sight->hits < RAYS * 7 / 8 || sight->plane_count < BOX_PLANES) return 0;
    float entropy = 0, depth = exp2f(sight->depth / (float)sight->hits);
    for (uint32_t i = 0; i < sight->plane_count; i++) {
        float share = (float)sight->planes[i].hits / (float)sight->hits;
        entropy -= share * log2f(share);
    }
    return depth > SHALLOWEST_ROOM ? entropy * depth : 0;
}

// Level views toward the middle, from two rings of places round it, at two heights.
static bool choose_inside_view(Context *cx, const Search *search, bool lit, Viewpoint *best, bool *found) {
    static const vec2 places[] = {{1, 1}, {-1, 1}, {0, 1}, {1, 0}, {-1, 0}, {1, -1}, {-1, -1}, {0, -1}};
    const vec3 half = (search->subject.max - search->subject.min) / 2;
    Viewpoint chosen = *best;
    float most = 0;
    for (size_t i = 0; i < minu(4 * COUNT_OF(places), search->most_views); i++) {
        vec2 place = places[i / 4] * (i & 1 ? 0.4f : 0.8f);
        vec3 aside = half * vec3(place[0], 0, place[1]);
        Viewpoint view = {bounds_center(search->subject) + aside - half * vec3(0, i & 2 ? 0.5f : 0, 0),
                          unit_or(-aside, vec3(0, 0, -1))};
        Sight sight, vertical = {0};
        if (!cast(cx, search, view.eye, -UP, &vertical) || !cast(cx, search, view.eye, UP, &vertical)) return false;
        if (vertical.hits < 2 || vertical.planes[0].normal[1] < 0.99f) continue; // It needs a roof and a level floor.
        if (!look_ahead(cx, search, view, &sight)) return false;
        lit |= sight.misses > 0; // An opening lets the sky in.
        float score = score_of(&sight);
        if (score > most) most = score, chosen = view;
    }
    *found = lit && most > 0;
    if (*found) *best = chosen;
    return true;
}

static void describe(const Search *search, Viewpoint view, lx_framing *framing) {
    const Affine *world_from_level = &search->world_from_level;
    Bounds subject = affine_bounds(world_from_level, search->subject);
    float depth = dot(bounds_center(search->subject) - view.eye, view.forward);
    framing->eye = public_from(affine_point(world_from_level, view.eye));
    framing->target = public_from(affine_point(world_from_level, view.eye + view.forward * depth));
    framing->forward = public_from(affine_vector(world_from_level, view.forward));
    framing->fov_degrees = search->lens.fov_degrees;
    framing->subject = (lx_bounds){public_from(subject.min), public_from(subject.max)};
}

bool world_find_framing(Context *cx, Raycaster *raycaster, World *world, const lx_framing_options *options,
                        float aspect, lx_framing *framing) {
    bool has_fov = options->fov_degrees > 0;
    Search search = {raycaster, world, level_basis(options->up),
                     .lens = {has_fov ? options->fov_degrees : OUTSIDE_FOV_DEGREES, aspect}};
    affine_invert(&search.level_from_world, &search.world_from_level);
    uint32_t entities = 1;
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) entities++;
    search.most_views = ENTITY_VISITS / entities;
    OWNED Parts parts = {0}, subject = {0};
    if (!world_find_parts(cx, world, &search.level_from_world, &parts)) return false;
    if (!parts.count) return fail(cx, LX_ERROR_NOT_FOUND, "nothing is drawn");
    subject = (Parts){COPY(cx, parts.at, parts.count), parts.count, parts.count};
    OWNED Bounds *boxes = search.boxes = NEW(cx, Bounds, parts.count);
    if (!subject.at || !boxes || !keep_subject(cx, &subject)) return false;

    Viewpoint view;
    Sight sight;
    set_subject(&search, &subject);
    if (!choose_outside_view(cx, &search, &view, &sight)) return false;
    if (!sight.hits && !sight.misses) { // Something that was left out hides it from every side.
        set_subject(&search, &parts);
        if (!choose_outside_view(cx, &search, &view, &sight)) return false;
    }

    Contents contents = contents_of(&search, &parts);
    Search inside = search;
    if (!has_fov) inside.lens.fov_degrees = INSIDE_FOV_DEGREES;
    bool outside_is_dull = looks_like_a_box(&sight) || !contents.lit_outside;
    if (contents.furnished && outside_is_dull &&
        !choose_inside_view(cx, &inside, contents.lit, &view, &framing->inside))
        return false;
    describe(framing->inside ? &inside : &search, view, framing);
    return true;
}
