// The mean squared error of a bake is least, for its time, when each texel's samples go with its standard deviation
// over the root of their cost (Neyman allocation). The deviation that counts is relative to the texel's light, and is
// what the denoiser will leave of it.
//
// A texel's own pilot samples are too few to tell that, so they are pooled with those round it in its chart.
#include "bake/trace/allocation.h"

#define BASE_SAMPLES 128 // At a noise level of 1 %.

// As shares of the base samples: what a texel takes for a relative deviation of 1, and its limits.
#define PATHS_A_DEVIATION 4.5f
#define FEWEST_PATHS (1.0f / 16)
#define MOST_PATHS 16
#define SOFT_SAMPLES_A_DEVIATION 1
#define MOST_SOFT_SAMPLES 2
#define HARD_SAMPLES_A_DEVIATION 3 // Their light is not denoised, and only a few texels of a pool have its edge.
#define MOST_HARD_SAMPLES 0.25f

#define PATH_POOL_RADIUS 6
#define DIRECT_POOL_RADIUS 2
#define PILOT_PATHS_A_POOL 384 // At a noise level of 1 %.
#define PRIOR_VARIANCE 2       // What is assumed of a pool with few pilots, as if from PRIOR_PATHS of them.
#define PRIOR_PATHS 4
#define USUAL_RAYS 2 // Of a path.

#define TILE_TEXELS (ATLAS_TILE_SIZE * ATLAS_TILE_SIZE)

uint32_t base_samples(const Bake *bake) {
    if (!adapts(bake)) return bake->options.samples;
    return maxu((uint32_t)lrintf(BASE_SAMPLES / square(bake->options.noise_percent)), 2);
}

#define SMALL_BAKE_TEXELS 2048 // For each base sample.

// A small bake is soon over anyway, so its easy texels are not spared.
static float fewest_paths(const Bake *bake) {
    float base = (float)base_samples(bake);
    return maxf(base * clampf(SMALL_BAKE_TEXELS * base / (float)bake->report.page_texels, FEWEST_PATHS, 1), 2);
}

uint32_t usual_paths(const Bake *bake) {
    uint32_t base = base_samples(bake);
    if (!adapts(bake)) return base;
    return bake->options.denoise == LX_DENOISE_OFF ? 4 * base : maxu(base / 2 + 8, (uint32_t)fewest_paths(bake));
}

// The nearest, by ratio, within the limits.
static uint32_t power_of_two(float wanted, float least, float most) {
    float within = wanted > least ? minf(wanted, most) : least;
    return minu(1u << highest_bit((uint32_t)(within * sqrtf(2))), MOST_ADAPTIVE_SAMPLES);
}

// ---- Pools ----

// Its arrays go by a texel's place in the tile, row by row, but for the first.
typedef struct Pools {
    uint16_t places[TILE_TEXELS];
    uint8_t reach[TILE_TEXELS][AXIS_DIRECTIONS]; // How many texels of the tile follow on, with no wall between.
    vec4 values[TILE_TEXELS], rows[TILE_TEXELS]; // What pool() takes, and its scratch.
} Pools;

static int step_along(uint32_t dir) { return direction_y(dir) * ATLAS_TILE_SIZE + direction_x(dir); }

static bool is_hidden(const TileEvidence *evidence, uint32_t texel) {
    return has(evidence->features[texel].flags, TEXEL_INVALID);
}

static bool are_linked(const TileEvidence *evidence, uint32_t from, uint32_t to, uint32_t dir) {
    return evidence->features[from].neighbors.to[dir] == (evidence->texels[to].index << 2 | dir) &&
           evidence->features[to].neighbors.to[dir ^ 1] == (evidence->texels[from].index << 2 | (dir ^ 1)) &&
           !is_hidden(evidence, from) && !is_hidden(evidence, to);
}

// In Morton order, the texels to the left and above have come already.
static void find_pools(const TileEvidence *evidence, Pools *pools) {
    uint32_t last_in_line[2][ATLAS_TILE_SIZE] = {0}, width = evidence->tile->page_width;
    for (uint32_t i = 0; i < evidence->count; i++) {
        uint32_t within = evidence->texels[i].index - texel_at(evidence->tile, 0, 0);
        uint32_t lines[2] = {within / width, within % width}, place = lines[0] * ATLAS_TILE_SIZE + lines[1];
        pools->places[i] = (uint16_t)place;
        for (uint32_t axis = 0; axis < 2; axis++) {
            uint32_t before = last_in_line[axis][lines[axis]], back = 2 * axis + 1;
            // A link may also cross a seam, to a texel that lies further along the same line.
            bool is_beside = before < i && pools->places[before] == (int)place + step_along(back);
            if (is_beside && are_linked(evidence, i, before, back))
                pools->reach[place][back] = 1 + pools->reach[pools->places[before]][back];
            last_in_line[axis][lines[axis]] = i;
        }
    }
    for (int place = TILE_TEXELS; place-- > 0;)
        for (uint32_t dir = 0; dir < AXIS_DIRECTIONS; dir += 2)
            if (pools->reach[place][dir + 1]) pools->reach[place - step_along(dir)][dir] = 1 + pools->reach[place][dir];
}

static vec4 sum_along(const Pools *pools, const vec4 *values, int place, uint32_t dir, int radius) {
    vec4 sum = {0};
    for (int i = -mini(pools->reach[place][dir + 1], radius); i <= mini(pools->reach[place][dir], radius); i++)
        sum += values[place + i * step_along(dir)];
    return sum;
}

// Sums `values` over what each texel reaches of the square round it. `sums` go in the evidence's order.
static void pool(const TileEvidence *evidence, Pools *pools, int radius, vec4 *sums) {
    for (uint32_t i = 0; i < evidence->count; i++)
        pools->rows[pools->places[i]] = sum_along(pools, pools->values, pools->places[i], 0, radius);
    for (uint32_t i = 0; i < evidence->count; i++) sums[i] = sum_along(pools, pools->rows, pools->places[i], 2, radius);
}

// ---- Pilots ----

bool allocate_pilots(Context *cx, TileEvidence evidence) {
    OWNED Pools *pools = NEW(cx, Pools, 1);
    if (!pools) return false;
    find_pools(&evidence, pools);
    for (uint32_t i = 0; i < evidence.count; i++) pools->values[pools->places[i]] = splat3(1);
    const vec4 *sizes = pools->values;
    pool(&evidence, pools, PATH_POOL_RADIUS, pools->values);

    float base = (float)base_samples(evidence.bake), wanted = PILOT_PATHS_A_POOL * sqrtf(base / BASE_SAMPLES);
    for (uint32_t i = 0; i < evidence.count; i++) {
        bool hidden = is_hidden(&evidence, i);
        evidence.counts.paths[i] = hidden ? 0 : power_of_two(wanted / sizes[i][0], 1, maxf(base / 8, 2));
        evidence.counts.direct[i] = hidden ? 0 : power_of_two(base / 8, 2, 4); // At most one for each quarter.
    }
    return true;
}

// ---- Samples ----

// What the pilots have found. Its arrays go in the evidence's order.
typedef struct Survey {
    Pools pools;
    const DenoiserFeatures *features[TILE_TEXELS]; // By place.
    vec4 paths[TILE_TEXELS];   // Pooled: their number, their rays, their nearness, and the surface's curvature.
    vec4 samples[TILE_TEXELS]; // Pooled: the number of those of direct light.
    vec4 passes[PASS_INDIRECT + 1][TILE_TEXELS];                    // The mean of a pool, and the variance of a sample.
    float path_variance[TILE_TEXELS], direct_variance[TILE_TEXELS]; // Relative to the light.
} Survey;

// The most that the normal turns to a neighbour, in radians.
static float curvature_at(const Survey *survey, int place) {
    float most = 0;
    for (uint32_t dir = 0; dir < AXIS_DIRECTIONS; dir++) {
        uint32_t own = survey->features[place]->normal;
        uint32_t other = survey->pools.reach[place][dir] ? survey->features[place + step_along(dir)]->normal : own;
        if (other != own) most = maxf(most, length(unpack_direction(other) - unpack_direction(own)));
    }
    return most;
}

static void pool_pilots(const TileEvidence *evidence, Survey *survey) {
    Pools *pools = &survey->pools;
    for (uint32_t i = 0; i < evidence->count; i++) survey->features[pools->places[i]] = &evidence->features[i];
    for (uint32_t i = 0; i < evidence->count; i++) {
        Float4 found = evidence->sums[BAKE_PASSES * i + PASS_OTHER_DIRECTION];
        float paths = (float)evidence->counts.paths[i];
        pools->values[pools->places[i]] = vec4(paths, found.x, found.y, paths * curvature_at(survey, pools->places[i]));
    }
    pool(evidence, pools, PATH_POOL_RADIUS, survey->paths);
    for (uint32_t i = 0; i < evidence->count; i++)
        pools->values[pools->places[i]] = splat3((float)evidence->counts.direct[i]);
    pool(evidence, pools, DIRECT_POOL_RADIUS, survey->samples);
}

static void pool_pass(const TileEvidence *evidence, Survey *survey, uint32_t layer, uint32_t pass) {
    Pools *pools = &survey->pools;
    vec4 *pooled = survey->passes[pass];
    const Float4 *sums = &evidence->sums[layer * evidence->layer_size + pass];
    for (size_t i = 0; i < evidence->count; i++) pools->values[pools->places[i]] = unpack4(sums[BAKE_PASSES * i]);
    pool(evidence, pools, is_of_lights(pass) ? DIRECT_POOL_RADIUS : PATH_POOL_RADIUS, pooled);
    for (uint32_t i = 0; i < evidence->count; i++) {
        pooled[i] /= maxf((is_of_lights(pass) ? survey->samples : survey->paths)[i][0], 1);
        pooled[i][3] = maxf(pooled[i][3] - dot(pooled[i], pooled[i]), 0);
    }
}

#define DARK 0.05f // Shares of the scene's usual light.
#define BLACK 1e-5f
#define DARK_VARIANCE 1.5f
#define LEAST_LIGHT 1e-18f

// A dark place is either a room with lamps of its own, which is as noisy as any other, or a crevice that stray paths
// reach, which could take any number. So its noise counts in full only up to that of the first.
static float relative_variance(const Bake *bake, float variance, float light) {
    float usual = length(splat3(bake->guide.usual_light));
    return maxf(variance / square(light + DARK * usual + LEAST_LIGHT),
                minf(variance / square(light + BLACK * usual + LEAST_LIGHT), DARK_VARIANCE));
}

// The noisiest layer counts, since any light group may be shown alone.
static void survey_layer(const TileEvidence *evidence, Survey *survey, uint32_t layer) {
    for (uint32_t pass = PASS_DIRECT; pass <= PASS_INDIRECT; pass++) pool_pass(evidence, survey, layer, pass);
    for (uint32_t i = 0; i < evidence->count; i++) {
        vec4 direct = survey->passes[PASS_DIRECT][i];
        vec4 other = survey->passes[PASS_EMISSION][i] + survey->passes[PASS_INDIRECT][i];
        // Beside a shadow, it is the shadow that shows the noise of paths.
        float light = length(other) + maxf(length(direct) - sqrtf(direct[3]), 0);
        float prior = PRIOR_VARIANCE * square((length(other) + LEAST_LIGHT) / (light + LEAST_LIGHT));
        float variance = lerp(relative_variance(evidence->bake, other[3], light), prior,
                              PRIOR_PATHS / (survey->paths[i][0] + PRIOR_PATHS));
        survey->path_variance[i] = maxf(survey->path_variance[i], variance);
        survey->direct_variance[i] =
            maxf(survey->direct_variance[i], relative_variance(evidence->bake, direct[3], length(other + direct)));
    }
}

// In texels: how far the denoiser averages on an open plane, and the guess at how far a surface goes on beyond a chart
// or a tile.
#define WIDEST_AVERAGE 10
#define REACH_BEYOND 4

// About how many texels the denoiser will average with one. Light changes faster near other surfaces, and where its own
// curves.
static float texels_averaged(const Survey *survey, uint32_t texel) {
    vec4 mean = survey->paths[texel] / maxf(survey->paths[texel][0], 1);
    float radius = 1 / (1.0f / WIDEST_AVERAGE + mean[2] + 2 * mean[3]), sides[2] = {1, 1};
    int place = survey->pools.places[texel];
    for (uint32_t dir = 0; dir < AXIS_DIRECTIONS; dir++) {
        int reach = survey->pools.reach[place][dir];
        if (survey->features[place + reach * step_along(dir)]->neighbors.to[dir] != NONE) reach += REACH_BEYOND;
        sides[dir / 2] += minf((float)reach, radius);
    }
    return sides[0] * sides[1];
}

static uint32_t direct_samples_for(const Bake *bake, float variance) {
    float base = (float)base_samples(bake), least = maxf(fewest_paths(bake) / 8, clampf(base / 8, 2, 4));
    bool soft = has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS);
    return power_of_two(base * (soft ? SOFT_SAMPLES_A_DEVIATION : HARD_SAMPLES_A_DEVIATION) * sqrtf(variance), least,
                        maxf(base * (soft ? MOST_SOFT_SAMPLES : MOST_HARD_SAMPLES), HARD_LIGHT_SAMPLES));
}

bool allocate_samples(Context *cx, TileEvidence evidence) {
    const Bake *bake = evidence.bake;
    OWNED Survey *survey = NEW(cx, Survey, 1);
    if (!survey) return false;
    find_pools(&evidence, &survey->pools);
    pool_pilots(&evidence, survey);
    for (uint32_t layer = 0; layer <= light_group_count(bake); layer++) survey_layer(&evidence, survey, layer);

    float base = (float)base_samples(bake), fewest = fewest_paths(bake);
    for (uint32_t i = 0; i < evidence.count; i++) {
        float averaged = bake->options.denoise == LX_DENOISE_OFF ? 1 : texels_averaged(survey, i);
        float cost = (1 + survey->paths[i][1] / maxf(survey->paths[i][0], 1)) / (1 + USUAL_RAYS);
        float paths = PATHS_A_DEVIATION * base * sqrtf(survey->path_variance[i] / (averaged * cost));
        evidence.counts.paths[i] = power_of_two(is_hidden(&evidence, i) ? 0 : paths, fewest, MOST_PATHS * base);
        evidence.counts.direct[i] = direct_samples_for(bake, survey->direct_variance[i]);
    }
    return true;
}
