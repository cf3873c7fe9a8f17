// The sky is gathered into cells a little smaller than the lobe, and each pixel is a weighted mean of the cells near
// it.
#include "gpu_scene/environment_blur.h"

#include "base/pool.h"

#include "shaders/layout/math.h"

#define WIDEST_DEVIATION 0.6f // Radians. About that of the roughest reflection.
#define DEVIATIONS 3.0f       // Where the lobe ends.
#define MOST_ROWS 256
#define LEAST_PIXEL_ROWS 128

typedef struct SkyCell {
    vec3 direction, light; // The second is times the area.
    float area;
} SkyCell;

typedef struct Blur {
    SkyCell *cells;
    uint32_t rows; // Of twice as many cells.
    float deviation;
    Image *result;
} Blur;

static vec3 direction_of(uint32_t x, uint32_t y, uint32_t width, uint32_t height) {
    vec2 around = on_circle(((float)x + 0.5f) / (float)width),
         down = on_circle(((float)y + 0.5f) / (float)(2 * height));
    return vec3(around[0] * down[1], down[0], around[1] * down[1]);
}

static void gather_cells(const Image *sky, const Blur *blur) {
    float linear[256];
    for (int byte = 0; byte < 256; byte++) linear[byte] = linear_from_srgb((float)byte / 255);
    // A small sky is read several times a pixel, so that no cell is empty.
    uint32_t width = sky->width * ((2 * blur->rows - 1) / sky->width + 1);
    uint32_t height = sky->height * ((blur->rows - 1) / sky->height + 1);
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            size_t at = (size_t)(y * sky->height / height) * sky->width + x * sky->width / width;
            const uint8_t *bytes = (const uint8_t *)sky->pixels + 4 * at;
            vec3 nits = sky->format == LX_PIXELS_RGBA8 ? vec3(linear[bytes[0]], linear[bytes[1]], linear[bytes[2]])
                                                       : xyz(unpack4(((const Float4 *)sky->pixels)[at]));
            vec3 direction = direction_of(x, y, width, height);
            float area = sine_from(direction[1]);
            SkyCell *cell = &blur->cells[y * blur->rows / height * 2 * blur->rows + x * 2 * blur->rows / width];
            *cell = (SkyCell){cell->direction + direction, cell->light + nits * area, cell->area + area};
        }
    }
    for (uint32_t i = 0; i < 2 * blur->rows * blur->rows; i++)
        blur->cells[i].direction = normalize(blur->cells[i].direction);
}

static bool blur_row(Context *cx, void *user, size_t y) {
    (void)cx;
    const Blur *blur = user;
    const Image *result = blur->result;
    int rows = (int)blur->rows, columns = 2 * rows;
    float reach = DEVIATIONS * blur->deviation, polar = PI * ((float)y + 0.5f) / (float)result->height;
    int top = maxi((int)((polar - reach) / PI * (float)rows), 0);
    int bottom = mini((int)((polar + reach) / PI * (float)rows), rows - 1);
    float turn = polar > reach && PI - polar > reach ? asinf(minf(sinf(reach) / sinf(polar), 1)) : PI;
    int span = mini(2 * (int)(turn / PI * (float)rows) + 3, columns);
    float rim = cosf(reach);
    for (uint32_t x = 0; x < result->width; x++) {
        vec3 direction = direction_of(x, (uint32_t)y, result->width, result->height), light = splat3(0);
        float area = 0;
        int first = (int)x * columns / (int)result->width - span / 2 + columns;
        for (int row = top; row <= bottom; row++) {
            for (int column = first; column < first + span; column++) {
                const SkyCell *cell = &blur->cells[row * columns + column % columns];
                float weight = square(square(maxf(dot(cell->direction, direction) - rim, 0) / (1 - rim)));
                light += cell->light * weight;
                area += cell->area * weight;
            }
        }
        ((Float4 *)result->pixels)[y * result->width + x] = pack4(with_w(light / maxf(area, 1e-30f), 1));
    }
    return true;
}

Image *sky_blurred(Context *cx, const Image *sky, float amount) {
    Blur blur = {.deviation = maxf(WIDEST_DEVIATION * square(amount), PI / MOST_ROWS)};
    blur.rows = minu((uint32_t)(1.5f * PI / blur.deviation) + 4, MOST_ROWS);
    uint32_t height = maxu(blur.rows, LEAST_PIXEL_ROWS);
    OWNED SkyCell *cells = blur.cells = NEW(cx, SkyCell, 2 * (size_t)blur.rows * blur.rows);
    HELD Image *result = blur.result =
        cells ? image_create(cx, sky->name, 2 * height, height, LX_PIXELS_RGBA32F) : NULL;
    if (!result) return NULL;
    gather_cells(sky, &blur);
    return parallel_for(cx, height, blur_row, &blur) ? TAKE(result) : NULL;
}
