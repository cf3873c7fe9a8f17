// A k-d tree divides the photons by where they start and where they are heading, and each leaf becomes a beam. What
// stops them is left out of that, since shadow rays account for it.
#include "gpu_scene/beam_tree.h"

#define MOST_IN_BEAM 64
#define MAX_DEPTH 64
// A beam is as wide as its photons lie, and wider again by a blur that hides its outline. Beams of unlike widths would
// not sum evenly, so the blur comes from a group of them: it is the width of so many of the group's photons.
#define MOST_IN_GROUP 800
#define FEWEST_IN_GROUP 8 // Fewer are strays, and are spread over all that they were split from.
#define BLUR_PHOTONS 300
#define RADII_A_SPREAD 4 // The kernel's squared radius, over its mean squared distance from the axis.
#define TRIMMING_PASSES 4
#define MOST_DEVIATION 5 // Times the mean.
#define REACH 4          // A beam goes on past its longest photon, for this many standard deviations of their lengths.

typedef struct Bundle {
    Photon *photons;
    size_t count;
} Bundle;

static vec3 position_at(const Photon *photon, float distance) {
    return unpack3(photon->origin) + unpack3(photon->direction) * distance;
}

// Parts the photons at the mean of whichever coordinate varies most, and returns how many come first.
static size_t split(Bundle bundle) {
    float share = 1 / (float)bundle.count, mean_distance = 0, widest = 0, mean = 0, split_distance = 0;
    int axis = 0;
    for (size_t i = 0; i < bundle.count; i++) mean_distance += bundle.photons[i].distance * share;
    for (int end = 0; end < 2; end++) {
        float distance = end ? mean_distance : 0;
        vec3 first = position_at(bundle.photons, distance), sum = splat3(0), squares = splat3(0);
        for (size_t i = 0; i < bundle.count; i++) {
            vec3 offset = position_at(&bundle.photons[i], distance) - first;
            sum += offset;
            squares += offset * offset;
        }
        vec3 means = sum * share, variances = squares * share - means * means;
        for (int i = 0; i < 3; i++) {
            if (variances[i] <= widest) continue;
            widest = variances[i];
            mean = first[i] + means[i];
            axis = i;
            split_distance = distance;
        }
    }
    size_t below = 0;
    for (size_t i = 0; i < bundle.count; i++) {
        if (!(position_at(&bundle.photons[i], split_distance)[axis] < mean)) continue;
        SWAP(bundle.photons[i], bundle.photons[below]);
        below++;
    }
    return below;
}

// The mean of a bundle's core: the photons that stay within `limit` of that mean. GGX has a long tail, and a few
// photons from it would otherwise make a beam many times as wide as its neighbours.
typedef struct Core {
    vec3 origin, direction;
    float distance, limit;
} Core;

static float deviation(const Photon *photon, Core core) {
    vec3 start = unpack3(photon->origin) - core.origin;
    vec3 end = start + (unpack3(photon->direction) - core.direction) * core.distance;
    return dot(start, start) + dot(end, end);
}

#define FOR_EACH_IN_CORE(bundle, core)                                                                  \
    for (const Photon *photon = (bundle).photons; photon < (bundle).photons + (bundle).count; photon++) \
        if (!(deviation(photon, core) > (core).limit))

static Core core_of(Bundle bundle) {
    Core core = {unpack3(bundle.photons->origin), unpack3(bundle.photons->direction), 0, INFINITY};
    for (int pass = 0; pass < TRIMMING_PASSES; pass++) {
        Core next = {0};
        float count = 0;
        FOR_EACH_IN_CORE(bundle, core) {
            next.origin += unpack3(photon->origin) - core.origin;
            next.direction += unpack3(photon->direction);
            next.distance += photon->distance;
            count++;
        }
        next = (Core){core.origin + next.origin / count, unit_or(next.direction, core.direction), next.distance / count,
                      0};
        FOR_EACH_IN_CORE(bundle, core) next.limit += deviation(photon, next) * (MOST_DEVIATION / count);
        core = next;
    }
    return core;
}

static Beam beam_through(Bundle bundle) {
    Core core = core_of(bundle);
    Beam beam = {pack3(core.origin), pack3(core.direction), .source = bundle.photons->origin};
    vec3 flux = splat3(0), moments = splat3(0);
    float count = 0, distance_variance = 0, nearest = INFINITY;
    for (size_t i = 0; i < bundle.count; i++) flux += unpack3(bundle.photons[i].flux);
    FOR_EACH_IN_CORE(bundle, core) {
        // At a distance t, the photon is `aside + t drift` off the axis.
        vec3 offset = unpack3(photon->origin) - core.origin, drift = unpack3(photon->direction) - core.direction;
        vec3 aside = offset - unpack3(photon->direction) * dot(offset, core.direction);
        moments += vec3(dot(aside, aside), dot(aside, drift), dot(drift, drift));
        distance_variance +=
            square(dot(position_at(photon, photon->distance) - core.origin, core.direction) - core.distance);
        beam.far = maxf(beam.far, photon->distance);
        count++;
        if (dot(offset, offset) >= nearest) continue;
        nearest = dot(offset, offset);
        beam.source = photon->origin;
    }
    beam.flux = pack3(flux);
    beam.radius_squared = pack3(moments * (RADII_A_SPREAD / count));
    beam.far += REACH * sqrtf(distance_variance / count);
    return beam;
}

static Float4 section_at(Beam beam, float t) {
    return pack4(with_w(unpack3(beam.origin) + unpack3(beam.direction) * t, sqrtf(beam_radius_squared(beam, t))));
}

static Float4 enclosing_sphere(Float4 first, Float4 second) {
    vec4 a = unpack4(first), b = unpack4(second);
    float apart = length(b - a), radius = 0.5f * (apart + a[3] + b[3]);
    if (radius <= maxf(a[3], b[3]) || apart == 0) return a[3] > b[3] ? first : second;
    return pack4(with_w(a + (b - a) * ((radius - a[3]) / apart), radius));
}

static BeamNode node_between(Float4 start, Float4 end, size_t after, uint32_t beam) {
    if (length(unpack4(end) - unpack4(start)) <= 1.01f * fabsf(end.w - start.w))
        start = end = enclosing_sphere(start, end);
    return (BeamNode){start, end, (uint32_t)after, beam};
}

static bool add_leaf(Context *cx, Bundle bundle, vec3 blur, BeamTree *tree) {
    Beam beam = beam_through(bundle);
    beam.radius_squared = pack3(unpack3(beam.radius_squared) + blur);
    // Surfaces cut a beam at a slant, so it reaches a radius past each end.
    beam.near = -sqrtf(beam_radius_squared(beam, 0));
    beam.far += sqrtf(beam_radius_squared(beam, beam.far));
    return array_push(cx, &tree->nodes,
                      node_between(section_at(beam, beam.near), section_at(beam, beam.far), tree->nodes.count + 1,
                                   (uint32_t)tree->beams.count)) &&
           array_push(cx, &tree->beams, beam);
}

static vec3 blur_for(Bundle group) {
    return unpack3(beam_through(group).radius_squared) * (BLUR_PHOTONS / maxf((float)group.count, MOST_IN_BEAM));
}

// `blur` is null above the groups.
static bool add_subtree(Context *cx, Bundle bundle, const vec3 *blur, int depth, BeamTree *tree) {
    size_t below = bundle.count > MOST_IN_BEAM && depth < MAX_DEPTH ? split(bundle) : 0, at = tree->nodes.count;
    if (below == 0 || below == bundle.count) return add_leaf(cx, bundle, blur ? *blur : blur_for(bundle), tree);
    if (!array_push(cx, &tree->nodes, (BeamNode){0})) return false;
    const Bundle parts[] = {{bundle.photons, below}, {bundle.photons + below, bundle.count - below}};
    for (const Bundle *part = parts; part < parts + COUNT_OF(parts); part++) {
        bool is_group = !blur && part->count <= MOST_IN_GROUP;
        vec3 own = !is_group                       ? splat3(0)
                   : part->count < FEWEST_IN_GROUP ? unpack3(beam_through(bundle).radius_squared)
                                                   : blur_for(*part);
        if (!add_subtree(cx, *part, is_group ? &own : blur, depth + 1, tree)) return false;
    }
    BeamNode first = tree->nodes.at[at + 1], second = tree->nodes.at[first.after];
    tree->nodes.at[at] = node_between(enclosing_sphere(first.start, second.start),
                                      enclosing_sphere(first.end, second.end), tree->nodes.count, NONE);
    return true;
}

bool beam_tree_build(Context *cx, Photon *photons, size_t count, BeamTree *tree) {
    return add_subtree(cx, (Bundle){photons, count}, NULL, 0, tree);
}

void beam_tree_free(BeamTree *tree) {
    array_free(&tree->nodes);
    array_free(&tree->beams);
}
