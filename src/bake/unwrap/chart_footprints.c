// Fits charts to whole texels, and finds the texels that bilinear fetches on them read.
//
// A chart's box runs from the centre of its first texel to that of its last, so a rectangle needs no padding.
#include "bake/unwrap/plan.h"

#include "base/pool.h"

#define INSET (4 * LAYOUT_ROUNDING)  // Texels by which a box stays short of those centres.
#define MARGIN (2 * LAYOUT_ROUNDING) // Texels by which triangles are widened.
#define COLLAPSE_TEXELS 0.4f         // A chart thinner than this lies along one row of centres.
#define RADIANS_PER_TEXEL 0.8f       // Light changes with the normal, so a small, curved chart gets more texels,
#define MAX_BEND_GAIN 4.0f           // up to this many times as many along a side,
#define MAX_BEND_TEXELS 8.0f         // and this many in all.
#define CHARTS_A_JOB 256

static uint16_t texels_along(float meters, float bend, float density, uint32_t most) {
    float steps = meters * density;
    // One texel would be sampled on one facet, and stand for others that face another way.
    if (bend > RADIANS_PER_TEXEL && steps > LAYOUT_ROUNDING) steps = maxf(steps, COLLAPSE_TEXELS);
    steps = maxf(minf(minf(bend / RADIANS_PER_TEXEL, MAX_BEND_TEXELS), MAX_BEND_GAIN * steps), steps);
    if (!(steps >= COLLAPSE_TEXELS)) return 1;
    return (uint16_t)minf(ceilf(steps - 0.25f) + 1, (float)most);
}

static float stretch_to(float uv, float size, uint32_t texels) {
    return texels > 1 ? INSET + uv / size * ((float)texels - 1 - 2 * INSET) : 0;
}

vec2 chart_texel(const Chart *chart, vec2 uv, uint32_t turns) {
    uint32_t width = chart->upright.width, height = chart->upright.height;
    float x = stretch_to(uv[0], chart->size[0], width), y = stretch_to(uv[1], chart->size[1], height);
    if (turns >= 2) {
        x = (float)width - 1 - x;
        y = (float)height - 1 - y;
    }
    return turns % 2 ? vec2((float)height - 1 - y, x) : vec2(x, y);
}

// A point between two rows of centres and two columns reads the four texels round it.
static void draw_triangle(Bitmap *bitmap, const vec2 corners[3]) {
    float top = minf(minf(corners[0][1], corners[1][1]), corners[2][1]);
    float bottom = maxf(maxf(corners[0][1], corners[1][1]), corners[2][1]);
    for (int row = (int)(top - MARGIN); row <= mini((int)(bottom + MARGIN), (int)bitmap->height - 2); row++) {
        float from = (float)row - MARGIN, to = (float)row + 1 + MARGIN, left = INFINITY, right = -INFINITY;
        for (int k = 0; k < 3; k++) {
            vec2 a = corners[k], b = corners[(k + 1) % 3];
            if (maxf(a[1], b[1]) < from || minf(a[1], b[1]) > to) continue;
            float slope = a[1] == b[1] ? 0 : (b[0] - a[0]) / (b[1] - a[1]);
            float enters = a[0] + (clampf(a[1], from, to) - a[1]) * slope;
            float leaves = b[0] + (clampf(b[1], from, to) - b[1]) * slope;
            left = minf(left, minf(enters, leaves));
            right = maxf(right, maxf(enters, leaves));
        }
        if (left > right) continue;
        int first = maxi((int)(left - MARGIN), 0), last = mini((int)(right + MARGIN) + 1, (int)bitmap->width - 1);
        for (int y = row; y <= row + 1; y++)
            bitmap_fill(bitmap, (Run){(uint16_t)first, (uint16_t)y, (uint16_t)(last - first + 1)});
    }
}

// Appends the runs of one of the chart's shapes.
static bool draw_shape(Context *cx, const UnwrapMesh *mesh, uint32_t index, uint32_t turns, Footprint *shape,
                       Runs *runs) {
    size_t first_run = runs->count;
    if (shape->width <= 2 || shape->height <= 2) { // A chart is connected and touches every side, so it fills these.
        for (uint16_t y = 0; y < shape->height; y++)
            if (!array_push(cx, runs, (Run){0, y, shape->width})) return false;
    } else {
        OWNED Bitmap bitmap = {0};
        if (!bitmap_reset(cx, &bitmap, shape->width, shape->height)) return false;
        for (uint32_t i = 0; i < bucket_size(&mesh->triangles, index); i++) {
            const vec2 *uvs = &mesh->uvs[3 * (size_t)bucket_items(&mesh->triangles, index)[i]];
            vec2 corners[3];
            for (int k = 0; k < 3; k++) corners[k] = chart_texel(&mesh->charts.at[index], uvs[k], turns);
            draw_triangle(&bitmap, corners);
        }
        if (!bitmap_append_runs(cx, &bitmap, runs)) return false;
    }
    shape->run_count = (uint32_t)(runs->count - first_run);
    return true;
}

typedef struct Drawing {
    const Plan *plan;
    const UnwrapMesh *mesh;
} Drawing;

static bool draw_charts(Context *cx, void *user, size_t job) {
    const Plan *plan = ((const Drawing *)user)->plan;
    const UnwrapMesh *mesh = ((const Drawing *)user)->mesh;
    uint32_t most = plan->square_side ? plan->square_side : plan->page_side;
    uint32_t first = (uint32_t)job * CHARTS_A_JOB, end = minu(first + CHARTS_A_JOB, (uint32_t)mesh->charts.count);
    Runs *runs = &mesh->runs.at[job];
    runs->count = 0;
    for (uint32_t i = first; i < end; i++) {
        Chart *chart = &mesh->charts.at[i];
        if (!chart->sides) continue;
        float density = mesh_density(plan, mesh, chart->level);
        uint16_t width = texels_along(chart->size[0], chart->bend[0], density, most);
        uint16_t height = texels_along(chart->size[1], chart->bend[1], density, most);
        chart->upright = (Footprint){.width = width, .height = height};
        chart->turned = (Footprint){.width = height, .height = width};
        if (!draw_shape(cx, mesh, i, 0, &chart->upright, runs) || !draw_shape(cx, mesh, i, 1, &chart->turned, runs))
            return false;
    }
    // The runs have stopped moving.
    for (size_t i = first, run = 0; i < end; i++) {
        Chart *chart = &mesh->charts.at[i];
        if (!chart->sides) continue;
        chart->upright.runs = runs->at + run;
        chart->turned.runs = chart->upright.runs + chart->upright.run_count;
        run += chart->upright.run_count + chart->turned.run_count;
    }
    return true;
}

bool draw_footprints(Context *cx, const Plan *plan, UnwrapMesh *mesh) {
    while (mesh->runs.count * CHARTS_A_JOB < mesh->charts.count)
        if (!array_push(cx, &mesh->runs, (Runs){0})) return false;
    return parallel_for(cx, mesh->runs.count, draw_charts, &(Drawing){plan, mesh});
}
