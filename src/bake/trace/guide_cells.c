#include "bake/trace/guide_cells.h"

#define MOST_IN_CELL 16 // Pilots.
#define MOST_TARGETS (MOST_IN_CELL * PILOT_CONNECTIONS)
#define MOST_GUIDED 0.6f   // The share of rays that are guided where hot spots give all of the light.
#define LEAST_GUIDED 0.08f // Fewer are not worth the cost of the pdf.

float pilot_hot_light(const Pilot *pilot) {
    bool hot = pilot->brightest > HOT_SPOT_CONTRAST * (pilot->light - pilot->brightest) / PILOT_PATHS;
    float light = pilot->sum_of_squares / pilot->brightest;
    return hot && isfinite(light) ? light : 0;
}

// Irradiance / pi from all but hot spots.
static float ambient_light(const Pilot *pilot) { return maxf(pilot->light - pilot_hot_light(pilot), 0) / PILOT_PATHS; }

// ---- Points ----

// A pilot, or a hot spot that one sees.
typedef struct Point {
    vec3 position;
    float weight;
    uint32_t index;
} Point;

typedef struct Cluster {
    Point *points;
    uint32_t count;
    float weight;
    vec3 mean, variances;
} Cluster;

static Cluster cluster_of(Point *points, uint32_t count) {
    Cluster cluster = {.points = points, .count = count};
    for (uint32_t i = 0; i < count; i++) cluster.weight += points[i].weight;
    for (uint32_t i = 0; i < count; i++) cluster.mean += points[i].position * (points[i].weight / cluster.weight);
    for (uint32_t i = 0; i < count; i++) {
        vec3 offset = points[i].position - cluster.mean;
        cluster.variances += offset * offset * (points[i].weight / cluster.weight);
    }
    return cluster;
}

static uint32_t widest_axis(const Cluster *cluster) { return facing_of(cluster->variances) / 2; }

// Puts first the points that are below the mean on the widest axis, and returns how many those are.
static uint32_t split_cluster(const Cluster *cluster) {
    uint32_t axis = widest_axis(cluster), below = 0;
    for (uint32_t i = 0; i < cluster->count; i++) {
        if (!(cluster->points[i].position[axis] < cluster->mean[axis])) continue;
        SWAP(cluster->points[i], cluster->points[below]);
        below++;
    }
    return below;
}

// ---- A cell's lobes ----

// Lists the hot spots that a cell's pilots see, each weighted by the share of the cell's light that it gives. Shares
// are relative to each pilot's own light, so a dark room is not outvoted by the sunlit ground beside it.
static uint32_t list_targets(const GuideEvidence *evidence, const Cluster *cell, Point targets[MOST_TARGETS]) {
    uint32_t pilots = minu(cell->count, MOST_IN_CELL), count = 0, pilot_of[MOST_TARGETS];
    float ambient[MOST_IN_CELL], mean_hot = 0, total = 0;
    for (uint32_t i = 0; i < pilots; i++) {
        uint32_t pilot = cell->points[i].index;
        ambient[i] = ambient_light(&evidence->pilots[pilot]);
        for (uint32_t k = 0; k < PILOT_CONNECTIONS; k++) {
            Connection connection = evidence->connections[pilot * PILOT_CONNECTIONS + k];
            const HotSpot *spot = &evidence->hot_spots[connection.hot_spot];
            if (!isnormal(connection.light) || !(spot->radiance > HOT_SPOT_CONTRAST * ambient[i])) continue;
            mean_hot += connection.light / (float)pilots;
            pilot_of[count] = i;
            targets[count++] = (Point){unpack3(spot->position), connection.light, connection.hot_spot};
        }
    }
    if (!isnormal(mean_hot)) return 0;
    for (uint32_t i = 0; i < pilots; i++) total += ambient[i] / (ambient[i] + mean_hot);
    for (uint32_t i = 0; i < count; i++) total += targets[i].weight /= ambient[pilot_of[i]] + mean_hot;
    for (uint32_t i = 0; i < count; i++) targets[i].weight /= total;
    return isnormal(total) ? count : 0;
}

static float variance_of(const Cluster *cluster) { return dot(cluster->variances, splat3(1)); }

// How much there is to gain by splitting a cluster of hot spots: its weight times the angle that it subtends.
static float split_priority(const Cluster *cluster, vec3 viewpoint) {
    vec3 away = cluster->mean - viewpoint;
    return cluster->weight * sqrtf(variance_of(cluster) / maxf(variance_of(cluster) + dot(away, away), 1e-30f));
}

static uint32_t cluster_targets(Cluster clusters[GUIDE_LOBES], vec3 viewpoint) {
    uint32_t count = 1;
    for (; count < GUIDE_LOBES; count++) {
        Cluster *widest = clusters;
        for (Cluster *other = clusters + 1; other < clusters + count; other++)
            if (split_priority(other, viewpoint) > split_priority(widest, viewpoint)) widest = other;
        uint32_t below = split_cluster(widest);
        if (below == 0 || below == widest->count) break;
        clusters[count] = cluster_of(widest->points + below, widest->count - below);
        *widest = cluster_of(widest->points, below);
    }
    return count;
}

static GuideLobe lobe_for(const GuideEvidence *evidence, const Cluster *cluster, float pmf) {
    float area = 0; // Of one hot spot, on average.
    for (const Point *point = cluster->points; point < cluster->points + cluster->count; point++)
        area += evidence->hot_spots[point->index].area * (point->weight / cluster->weight);
    return (GuideLobe){pack3(cluster->mean), variance_of(cluster) + area, pmf};
}

static bool add_cell(Context *cx, const GuideEvidence *evidence, const Cluster *cell, GuideCells *cells,
                     uint32_t node) {
    cells->nodes.at[node] = (GuideNode){GUIDE_LEAF, .first = NONE};
    Point targets[MOST_TARGETS];
    Cluster clusters[GUIDE_LOBES] = {cluster_of(targets, list_targets(evidence, cell, targets))};
    // Hot spots make far more than their share of the noise, so they get more than their share of the rays.
    float share = clusters[0].weight, guided = MOST_GUIDED * sqrtf(share);
    if (!(guided >= LEAST_GUIDED)) return true;

    cells->nodes.at[node].first = (uint32_t)cells->lobes.count;
    uint32_t count = cluster_targets(clusters, cell->mean);
    for (uint32_t i = 0; i < GUIDE_LOBES; i++) {
        bool used = i < count && isnormal(clusters[i].weight);
        GuideLobe lobe = used ? lobe_for(evidence, &clusters[i], guided * clusters[i].weight / share) : (GuideLobe){0};
        if (!array_push(cx, &cells->lobes, lobe)) return false;
    }
    return true;
}

// ---- Cells ----

static bool divide(Context *cx, const GuideEvidence *evidence, Cluster pilots, GuideCells *cells, uint32_t node) {
    uint32_t below = pilots.count > MOST_IN_CELL ? split_cluster(&pilots) : 0, first = (uint32_t)cells->nodes.count;
    if (below == 0 || below == pilots.count) return add_cell(cx, evidence, &pilots, cells, node);
    cells->nodes.at[node] = (GuideNode){widest_axis(&pilots), pilots.mean[widest_axis(&pilots)], first};
    if (!array_reserve(cx, &cells->nodes, first + 2)) return false;
    cells->nodes.count += 2;
    return divide(cx, evidence, cluster_of(pilots.points, below), cells, first) &&
           divide(cx, evidence, cluster_of(pilots.points + below, pilots.count - below), cells, first + 1);
}

bool guide_cells_fit(Context *cx, const GuideEvidence *evidence, GuideCells *cells) {
    OWNED Point *points = NEW(cx, Point, evidence->pilot_count);
    if (!points || !array_reserve(cx, &cells->nodes, FACINGS)) return false;
    cells->nodes.count = FACINGS;
    for (uint32_t facing = 0; facing < FACINGS; facing++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < evidence->pilot_count; i++)
            if (facing_of(unpack3(evidence->pilots[i].normal)) == facing)
                points[count++] = (Point){unpack3(evidence->pilots[i].origin), 1, i};
        if (!divide(cx, evidence, cluster_of(points, count), cells, facing)) return false;
    }
    return true;
}

void guide_cells_free(GuideCells *cells) {
    array_free(&cells->nodes);
    array_free(&cells->lobes);
}
