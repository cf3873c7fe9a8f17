#include "world/subject.h"

#include "shaders/layout/math.h"

#include <stdlib.h>

// How many times the subject's size a thing must be, for it to be left out.
#define GROUND_RATIO 2.5f
#define BACKDROP_RATIO 4.0f  // One that is plainly meant to be seen from inside.
#define DOUBTFUL_RATIO 12.0f // One that may be a model's own body.

#define SLAB_THICKNESS 0.25f // At most, of its width.
#define FEWEST_TILES 9
#define STRAY_GAP 0.25f    // At least, of the size of what it has strayed from.
#define SIZE_EXPONENT 0.3f // Two equal things are framed together until that takes ten times the size of one.
#define MOST_ROUNDS 4      // A table on a floor, under a dome, on a plain.

typedef enum Role { ROLE_SUBJECT, ROLE_GROUND, ROLE_BACKDROP, ROLE_STRAY } Role;

typedef struct Entry {
    Part part;
    Role role;
    float key; // To sort by.
} Entry;

typedef struct Entries {
    Entry *at;
    size_t count;
} Entries;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define FOR_EACH(entry, entries) for (Entry *entry = (entries).at; entry < (entries).at + (entries).count; entry++)

static vec3 extent_of(Bounds box) { return box.max - box.min; }
static float plan_area(Bounds box) { return extent_of(box)[0] * extent_of(box)[2]; }
static float sum_of(vec3 v) { return v[0] + v[1] + v[2]; }
static float gap_between(Bounds a, Bounds b) { return length(max3(max3(a.min - b.max, b.min - a.max), splat3(0))); }

static Bounds bounds_of(Entries entries, Role role) {
    Bounds box = BOUNDS_EMPTY;
    FOR_EACH(entry, entries) {
        if (entry->role == role) box = bounds_join(box, entry->part.box);
    }
    return box;
}

static int order_of(float a, float b) { return (a > b) - (a < b); }

static int compare_keys(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    return a->role != b->role ? (int)a->role - (int)b->role : order_of(a->key, b->key);
}

// Sorts by role and then by key, and returns those of one role.
static Entries sorted(Entries entries, Role role) {
    qsort(entries.at, entries.count, sizeof(Entry), compare_keys);
    while (entries.count && entries.at->role < role) entries.at++, entries.count--;
    while (entries.count && entries.at[entries.count - 1].role > role) entries.count--;
    return entries;
}

static float weighted_median_key(Entries entries, Role role, float (*weight)(const Part *)) {
    entries = sorted(entries, role);
    double total = 0, below = 0;
    FOR_EACH(entry, entries) total += weight(&entry->part);
    FOR_EACH(entry, entries) {
        below += weight(&entry->part);
        if (2 * below >= total) return entry->key;
    }
    return 0;
}

// ---- Shapes ----

static bool is_slab(Bounds box) {
    vec3 extent = extent_of(box);
    return extent[1] <= SLAB_THICKNESS * minf(extent[0], extent[2]);
}

// A dome, a ball or a box, which fills much of its bounds.
static bool is_hollow(const Part *part) {
    vec3 extent = extent_of(part->box);
    return fabsf(part->volume) > 0.25f * extent[0] * extent[1] * extent[2];
}

static bool is_sheet(const Part *part) { return length(part->vector_area) > 0.55f * sum_of(part->projected); }
static bool is_closed(const Part *part) { return length(part->vector_area) < 0.1f * sum_of(part->projected); }

// A slab, or an open surface that mostly faces up, as terrain and a studio's sweep do.
static bool could_be_ground(const Part *part) {
    float upward = is_hollow(part) ? part->vector_area[1] : fabsf(part->vector_area[1]);
    return part->projected[1] > 0.4f * plan_area(part->box) &&
           (is_slab(part->box) || upward > 0.36f * sum_of(part->projected));
}

static bool could_be_backdrop(const Part *part) {
    return is_sheet(part) || (is_hollow(part) && (part->volume < 0 || part->double_sided));
}

// Whether it is far larger than the subject, and stands well clear of it.
static bool is_backdrop_of(const Part *part, Bounds subject) {
    float size = bounds_diagonal(subject);
    bool plain = part->unlit || part->emits || (!is_sheet(part) && part->volume < 0);
    if (bounds_diagonal(part->box) < (plain ? BACKDROP_RATIO : DOUBTFUL_RATIO) * size) return false;
    if (is_sheet(part)) return gap_between(part->box, subject) > size / 2;
    vec3 low = subject.min - part->box.min, high = part->box.max - subject.max;
    return minf(minf(low[0], low[2]), -largest(-high)) > size / 2;
}

// ---- Paving ----

static int compare_heights(const void *first, const void *second) {
    const Part *a = first, *b = second;
    int order = order_of(a->box.max[1], b->box.max[1]);
    return order ? order : order_of(a->box.min[1], b->box.min[1]);
}

// Tiles or blocks of one height that cover a level area become one slab.
static void join_paving(Parts *parts) {
    qsort(parts->at, parts->count, sizeof(Part), compare_heights);
    size_t kept = 0;
    for (size_t first = 0, end; first < parts->count; first = end) {
        Part slab = parts->at[first];
        for (end = first + 1; end < parts->count && !compare_heights(&slab, &parts->at[end]); end++) {
            const Part *tile = &parts->at[end];
            slab.box = bounds_join(slab.box, tile->box);
            slab.projected += tile->projected;
            slab.vector_area += tile->vector_area;
            slab.level_area += tile->level_area;
            slab.triangles += tile->triangles;
        }
        if (end - first >= FEWEST_TILES && is_slab(slab.box) && slab.level_area > 0.5f * plan_area(slab.box))
            parts->at[kept++] = slab;
        else
            for (size_t i = first; i < end; i++) parts->at[kept++] = parts->at[i];
    }
    parts->count = kept;
}

// ---- Strays ----

// It grows as the length of the edges does, so both size and detail count.
static float interest_of(const Part *part) { return bounds_diagonal(part->box) * sqrtf((float)part->triangles); }

// The middle of the part that is nearest to the median of them all.
static Bounds find_core(Entries subject) {
    vec3 median = {0};
    for (int axis = 0; axis < 3; axis++) {
        FOR_EACH(entry, subject) entry->key = bounds_center(entry->part.box)[axis];
        median[axis] = weighted_median_key(subject, ROLE_SUBJECT, interest_of);
    }
    FOR_EACH(entry, subject) entry->key = length(bounds_center(entry->part.box) - median);
    vec3 core = bounds_center(sorted(subject, ROLE_SUBJECT).at->part.box);
    return (Bounds){core, core};
}

// Takes parts outward from the core, and stops at the gap where they have the most interest for their size.
static void mark_strays(Entries entries) {
    Entries subject = sorted(entries, ROLE_SUBJECT);
    if (subject.count < 2) return;
    Bounds core = find_core(subject), box = BOUNDS_EMPTY;
    FOR_EACH(entry, subject) entry->key = gap_between(entry->part.box, core);
    sorted(subject, ROLE_SUBJECT);
    double interest = 0, best = 0;
    size_t kept = subject.count;
    for (size_t count = 1; count <= subject.count; count++) {
        box = bounds_join(box, subject.at[count - 1].part.box);
        interest += interest_of(&subject.at[count - 1].part);
        float size = bounds_diagonal(box);
        size_t apart = count;
        while (apart < subject.count && gap_between(subject.at[apart].part.box, box) > STRAY_GAP * size) apart++;
        double score = interest / powf(size, SIZE_EXPONENT);
        if (apart == subject.count && score > best) best = score, kept = count;
    }
    for (size_t i = kept; i < subject.count; i++) subject.at[i].role = ROLE_STRAY;
}

// ---- Ground and backdrops ----

static float plan_of(const Part *part) { return plan_area(part->box); }

static void reassign(Entries entries, Role from, Role to) {
    FOR_EACH(entry, entries) {
        if (entry->role == from) entry->role = to;
    }
}

// By shape, and by size beside the others of their kind. A rug on a floor is no ground.
static void mark_scenery(Entries entries) {
    float most = 0;
    FOR_EACH(entry, entries) {
        entry->key = bounds_diagonal(entry->part.box);
        entry->role = could_be_ground(&entry->part) ? ROLE_GROUND : ROLE_SUBJECT;
        most = maxf(most, entry->key);
    }
    float usual = weighted_median_key(entries, ROLE_GROUND, plan_of);
    FOR_EACH(entry, entries) {
        if (entry->key < usual / 4) entry->role = ROLE_SUBJECT;
        if (entry->role == ROLE_SUBJECT && entry->key > most / 4 && could_be_backdrop(&entry->part))
            entry->role = ROLE_BACKDROP;
    }
}

// Each that joins the subject makes it larger, and may bring in the next.
static void absorb_backdrops(Entries entries) {
    Bounds subject = bounds_of(entries, ROLE_SUBJECT);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH(entry, entries) {
            if (entry->role != ROLE_BACKDROP || is_backdrop_of(&entry->part, subject)) continue;
            entry->role = ROLE_SUBJECT;
            subject = bounds_join(subject, entry->part.box);
            grew = true;
        }
    }
}

// Whether the ground is too large to be shown whole. What is lower than a slab is thick may be a button on it.
static bool ground_dwarfs(Entries entries, Bounds subject) {
    float ratio = GROUND_RATIO;
    FOR_EACH(entry, entries) {
        if (entry->role == ROLE_GROUND && is_closed(&entry->part) &&
            extent_of(entry->part.box)[1] > 2 * extent_of(subject)[1])
            ratio = DOUBTFUL_RATIO;
    }
    Bounds ground = bounds_of(entries, ROLE_GROUND);
    return !bounds_empty(ground) && bounds_diagonal(ground) > ratio * bounds_diagonal(subject);
}

static void assign_roles(Entries entries) {
    mark_scenery(entries);
    if (bounds_empty(bounds_of(entries, ROLE_SUBJECT))) reassign(entries, ROLE_GROUND, ROLE_SUBJECT);
    if (bounds_empty(bounds_of(entries, ROLE_SUBJECT))) reassign(entries, ROLE_BACKDROP, ROLE_SUBJECT);
    mark_strays(entries);
    absorb_backdrops(entries);
    if (!ground_dwarfs(entries, bounds_of(entries, ROLE_SUBJECT))) reassign(entries, ROLE_GROUND, ROLE_SUBJECT);

    // The subject has grown since the strays were marked, and they are judged again beside all of it.
    reassign(entries, ROLE_STRAY, ROLE_SUBJECT);
    mark_strays(entries);
}

bool keep_subject(Context *cx, Parts *parts) {
    join_paving(parts);
    OWNED Entry *storage = NEW(cx, Entry, parts->count);
    if (!storage) return false;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        Entries entries = {storage, parts->count};
        for (size_t i = 0; i < entries.count; i++) storage[i].part = parts->at[i];
        assign_roles(entries);
        parts->count = 0;
        FOR_EACH(entry, entries) {
            if (entry->role == ROLE_SUBJECT) parts->at[parts->count++] = entry->part;
        }
        if (parts->count == entries.count) break;
    }
    return true;
}
