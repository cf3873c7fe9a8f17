// The mean squared error of a bake is least, for its time, when each texel's samples go with its standard deviation
// over the root of their cost (Neyman allocation). The deviation that counts is relative to the texel's light, and is
// what the denoiser will leave of it.
//
// A texel's own pilot samples are too few to tell that, so they are pooled with those round it in its chart.
#include "bake/trace/allocation.h"

#include "bake/trace/blocks.h"

float tuning[32] = {1, 0.5f, 6, 384, 3.6f, 0.42f, 8,    8, 20, 0.05f, 2, 4,  0.5f, 0.5f,  4,
                    1, 2,    1, 1,   8,    4,     1.5f, 0, 4,  0.04f, 8, 16, 0.6f, 32768, 1.5f};
float (*allocation_dump)[12];
#define PATH_POOL_RADIUS ((uint32_t)tuning[2])
#define PILOTS_A_POOL tuning[3]
#define GAIN tuning[4]
#define EXPONENT tuning[5]
#define WIDEST_FILTER tuning[6]
#define NEARNESS_WEIGHT tuning[7]
#define BEND_WEIGHT tuning[8]
#define DARK_SHARE tuning[9]
#define PRIOR_VARIANCE tuning[10]
#define PRIOR_SAMPLES tuning[11]
#define EMISSION_WEIGHT tuning[12]
#define COST_EXPONENT tuning[13]
#define LINK_REACH tuning[14]
#define DIRECT_GAIN tuning[15]
#define DIRECT_POOL_RADIUS ((uint32_t)tuning[16])
#define LEAST_PATHS tuning[17]
#define DARK_VARIANCE tuning[29]
#define MOST_PATHS tuning[19]
#define DIRECT_PILOTS ((uint32_t)tuning[20])

#define BLACK_SHARE 1e-5f
#define LEAST_LIGHT 1e-18f
#define TILE_TEXELS (ATLAS_TILE_SIZE * ATLAS_TILE_SIZE)
#define NO_LINK UINT16_MAX

uint32_t base_samples(const Bake *bake) {
    return adapts(bake) ? maxu((uint32_t)lrintf(128 / square(bake->options.noise_percent)), 2) : bake->options.samples;
}

// A small bake is over soon anyway, so it is not worth sparing its easy texels.
static float fewest_paths(const Bake *bake) {
    float base = (float)base_samples(bake);
    return maxf(base * clampf(1024 * base / (float)bake->report.page_texels, LEAST_PATHS / 16, 1), 2);
}

uint32_t usual_paths(const Bake *bake) {
    uint32_t base = base_samples(bake);
    if (!adapts(bake)) return base;
    return maxu(bake->options.denoise == LX_DENOISE_OFF ? 4 * base : base / 2 + 16, (uint32_t)fewest_paths(bake));
}

// What is known of a tile's texels, by their places in its evidence.
typedef struct Survey {
    uint16_t links[TILE_TEXELS][AXIS_DIRECTIONS]; // To the next texel of the tile that the denoiser will reach.
    float reach[TILE_TEXELS][AXIS_DIRECTIONS];    // How far it may go that way, in texels.
    vec4 values[TILE_TEXELS], rows[TILE_TEXELS];  // For pool().
    vec4 pilots[TILE_TEXELS];                     // Pooled: paths, their rays, their nearness, and the surface's bend.
    vec4 bounced[TILE_TEXELS], emitted[TILE_TEXELS], direct[TILE_TEXELS];
    vec4 direct_pilots[TILE_TEXELS];
    float path_variance[TILE_TEXELS], direct_variance[TILE_TEXELS]; // Of one sample, relative to the light.
} Survey;

static bool is_hidden(const TileEvidence *evidence, uint32_t texel) {
    return has(evidence->features[texel].flags, TEXEL_INVALID | TEXEL_IDLE);
}

static void link_pair(const TileEvidence *evidence, Survey *survey, uint32_t from, uint32_t to, uint32_t dir) {
    if (evidence->features[from].neighbors.to[dir] != (evidence->texels[to].index << 2 | dir) ||
        evidence->features[to].neighbors.to[dir ^ 1] != (evidence->texels[from].index << 2 | (dir ^ 1)) ||
        is_hidden(evidence, from) || is_hidden(evidence, to))
        return;
    survey->links[from][dir] = (uint16_t)to;
    survey->links[to][dir ^ 1] = (uint16_t)from;
}

// In Morton order, the texels to the left and above have come already.
static void find_links(const TileEvidence *evidence, Survey *survey) {
    const Tile *tile = evidence->tile;
    uint32_t last_in_row[ATLAS_TILE_SIZE] = {0}, last_in_column[ATLAS_TILE_SIZE] = {0};
    memset(survey->links, 0xff, sizeof survey->links);
    for (uint32_t texel = 0; texel < evidence->count; texel++) {
        uint32_t within = evidence->texels[texel].index - texel_at(tile, 0, 0);
        uint32_t x = within % tile->page_width, y = within / tile->page_width;
        link_pair(evidence, survey, last_in_row[y], texel, 0);
        link_pair(evidence, survey, last_in_column[x], texel, 2);
        last_in_row[y] = last_in_column[x] = texel;
    }
}

static void find_reach(const TileEvidence *evidence, Survey *survey) {
    for (uint32_t dir = 0; dir < AXIS_DIRECTIONS; dir++) {
        for (uint32_t i = 0; i < evidence->count; i++) {
            uint32_t texel = dir & 1 ? i : evidence->count - 1 - i, next = survey->links[texel][dir];
            bool goes_on = evidence->features[texel].neighbors.to[dir] != NONE;
            survey->reach[texel][dir] = next != NO_LINK ? 1 + survey->reach[next][dir] : goes_on ? LINK_REACH : 0;
        }
    }
}

static void sum_along(const Survey *survey, uint32_t count, uint32_t axis, uint32_t radius, const vec4 *values,
                      vec4 *sums) {
    for (uint32_t texel = 0; texel < count; texel++) {
        vec4 sum = values[texel];
        for (uint32_t dir = 2 * axis; dir < 2 * axis + 2; dir++)
            for (uint32_t step = 0, at = texel; step < radius && (at = survey->links[at][dir]) != NO_LINK; step++)
                sum += values[at];
        sums[texel] = sum;
    }
}

// Sums `values` over what each texel reaches of the square round it.
static void pool(Survey *survey, uint32_t count, uint32_t radius, vec4 *pooled) {
    sum_along(survey, count, 0, radius, survey->values, survey->rows);
    sum_along(survey, count, 1, radius, survey->rows, pooled);
}

// The nearest, by ratio, within the limits.
static uint32_t power_of_two(float wanted, float least, float most) {
    float within = wanted > least ? minf(wanted, most) : least;
    return 1u << highest_bit((uint32_t)maxf(within * 1.4142f, 1));
}

bool allocate_pilots(Context *cx, TileEvidence evidence) {
    OWNED Survey *survey = NEW(cx, Survey, 1);
    if (!survey) return false;
    find_links(&evidence, survey);
    for (uint32_t i = 0; i < evidence.count; i++) survey->values[i] = vec4(1, 0, 0, 0);
    pool(survey, evidence.count, PATH_POOL_RADIUS, survey->pilots);
    float base = (float)base_samples(evidence.bake), wanted = PILOTS_A_POOL * sqrtf(base / 128);
    for (uint32_t i = 0; i < evidence.count; i++) {
        bool hidden = is_hidden(&evidence, i);
        evidence.counts.paths[i] = hidden ? 0 : power_of_two(wanted / survey->pilots[i][0], 1, maxf(base / 8, 2));
        evidence.counts.direct[i] = hidden ? 0 : base < 32 ? 2 : DIRECT_PILOTS;
    }
    return true;
}

// The most that the normal turns to a neighbour, in radians.
static float bend_at(const TileEvidence *evidence, const Survey *survey, uint32_t texel) {
    float bend = 0;
    uint32_t own = evidence->features[texel].normal;
    for (uint32_t dir = 0; dir < AXIS_DIRECTIONS; dir++) {
        uint32_t next = survey->links[texel][dir];
        if (next != NO_LINK && evidence->features[next].normal != own)
            bend = maxf(bend, length(unpack_direction(evidence->features[next].normal) - unpack_direction(own)));
    }
    return bend;
}

static void pool_pilots(const TileEvidence *evidence, Survey *survey) {
    for (uint32_t i = 0; i < evidence->count; i++) {
        Float4 costs = evidence->sums[BAKE_PASSES * i + PASS_OTHER_DIRECTION];
        float paths = (float)evidence->counts.paths[i];
        survey->values[i] = vec4(paths, costs.x, costs.y, paths * bend_at(evidence, survey, i));
    }
    pool(survey, evidence->count, PATH_POOL_RADIUS, survey->pilots);
    for (uint32_t i = 0; i < evidence->count; i++) survey->values[i] = vec4((float)evidence->counts.direct[i], 0, 0, 0);
    pool(survey, evidence->count, DIRECT_POOL_RADIUS, survey->direct_pilots);
}

// Gives the mean of the pooled samples, and the variance of one.
static void pool_pass(const TileEvidence *evidence, Survey *survey, uint32_t layer, uint32_t pass, vec4 *pooled) {
    for (uint32_t i = 0; i < evidence->count; i++)
        survey->values[i] = unpack4(evidence->sums[layer * evidence->layer_size + BAKE_PASSES * i + pass]);
    pool(survey, evidence->count, is_of_lights(pass) ? DIRECT_POOL_RADIUS : PATH_POOL_RADIUS, pooled);
    for (uint32_t i = 0; i < evidence->count; i++) {
        pooled[i] /= maxf((is_of_lights(pass) ? survey->direct_pilots : survey->pilots)[i][0], 1);
        pooled[i][3] = maxf(pooled[i][3] - dot(pooled[i], pooled[i]), 0);
    }
}

// Far below the scene's usual light, a place is either a room with lamps of its own, which is as noisy as any other, or
// a crevice that stray paths reach, which could take any number. So darkness counts up to the variance of the first.
static float relative_variance(const Bake *bake, float variance, float light) {
    float usual = bake->guide.usual_light * length(splat3(1));
    return maxf(variance / square(light + DARK_SHARE * usual + LEAST_LIGHT),
                minf(variance / square(light + BLACK_SHARE * usual + LEAST_LIGHT), DARK_VARIANCE));
}

// Each light group counts, since it may be shown alone.
static void add_variances(const TileEvidence *evidence, Survey *survey, uint32_t layer) {
    pool_pass(evidence, survey, layer, PASS_INDIRECT, survey->bounced);
    pool_pass(evidence, survey, layer, PASS_EMISSION, survey->emitted);
    pool_pass(evidence, survey, layer, PASS_DIRECT, survey->direct);
    for (uint32_t i = 0; i < evidence->count; i++) {
        vec4 direct = survey->direct[i];
        float light = length(survey->bounced[i] + survey->emitted[i]), pilots = survey->pilots[i][0];
        // Beside a shadow, it is the shadow that shows the noise of paths.
        float all = light + maxf(length(direct) - sqrtf(direct[3]), 0);
        float found =
            relative_variance(evidence->bake, survey->bounced[i][3] + EMISSION_WEIGHT * survey->emitted[i][3], all);
        float prior = PRIOR_VARIANCE * square((light + LEAST_LIGHT) / (all + LEAST_LIGHT));
        survey->path_variance[i] =
            maxf(survey->path_variance[i], lerp(found, prior, PRIOR_SAMPLES / (pilots + PRIOR_SAMPLES)));
        survey->direct_variance[i] =
            maxf(survey->direct_variance[i], relative_variance(evidence->bake, direct[3], light + length(direct)));
    }
}

// About how many texels the denoiser will share a texel's paths among. Light changes faster near other surfaces, and
// where its own bends.
static float sharing(const Survey *survey, uint32_t texel) {
    vec4 pilots = survey->pilots[texel] / maxf(survey->pilots[texel][0], 1);
    float radius = 1 / (1 / WIDEST_FILTER + NEARNESS_WEIGHT * 0.1f * pilots[2] + BEND_WEIGHT * 0.1f * pilots[3]);
    const float *reach = survey->reach[texel];
    return (1 + minf(reach[0], radius) + minf(reach[1], radius)) *
           (1 + minf(reach[2], radius) + minf(reach[3], radius));
}

bool allocate_samples(Context *cx, TileEvidence evidence) {
    const Bake *bake = evidence.bake;
    OWNED Survey *survey = NEW(cx, Survey, 1);
    if (!survey) return false;
    find_links(&evidence, survey);
    find_reach(&evidence, survey);
    pool_pilots(&evidence, survey);
    for (uint32_t layer = 0; layer <= light_group_count(bake); layer++) add_variances(&evidence, survey, layer);

    float base = (float)base_samples(bake);
    for (uint32_t i = 0; i < evidence.count; i++) {
        float shared = bake->options.denoise == LX_DENOISE_OFF ? 1 : sharing(survey, i);
        float cost = (1 + survey->pilots[i][1] / maxf(survey->pilots[i][0], 1)) / 3;
        float paths = GAIN * base * powf(survey->path_variance[i] / shared, EXPONENT) * powf(cost, -COST_EXPONENT);
        float direct = DIRECT_GAIN * base * sqrtf(survey->direct_variance[i]);
        bool hidden = is_hidden(&evidence, i), soft = has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS);
        evidence.counts.paths[i] = power_of_two(hidden ? 0 : paths, fewest_paths(bake),
                                                minf(MOST_PATHS * 2 * base, PART_SAMPLES * MOST_PARTS_A_TEXEL));
        evidence.counts.direct[i] =
            power_of_two(soft ? direct : 3 * direct, maxf(fewest_paths(bake) / 8, base < 32 ? 2 : 4),
                         maxf(soft ? 2 * base : base / 4, 16));
        if (allocation_dump) {
            vec4 p = survey->pilots[i];
            float *r = survey->reach[i], row[12] = {(float)evidence.counts.paths[i],
                                                    (float)evidence.counts.direct[i],
                                                    survey->path_variance[i],
                                                    survey->direct_variance[i],
                                                    p[0],
                                                    p[1],
                                                    p[2],
                                                    p[3],
                                                    r[0],
                                                    r[1],
                                                    r[2],
                                                    r[3]};
            memcpy(allocation_dump[evidence.texels[i].index], row, sizeof row);
        }
    }
    return true;
}
