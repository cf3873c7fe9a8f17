// The probes as one array of floats, which can be a texture. engines/luxel_probes.h gives the layout, and reads it.
#include "export/steps.h"

#define WALL_SHARPNESS 10.0f  // A probe fades out over the last tenth of its way to a wall.
#define MAX_TEXELS (1u << 24) // Past this a float cannot hold an address.

enum { HEAD_TEXELS = 6, CELL_TEXELS = 3, PROBE_TEXELS = 9 + PROBE_WALLS + 1, LOBES_TEXELS = 9 };

static vec3 from_halves(const uint16_t *halves) {
    return vec3(half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2]));
}

static Float4 texel_of(vec3 v, float w) { return (Float4){v[0], v[1], v[2], w}; }

static void write_head(const BakedLighting *lighting, Float4 *texels) {
    const float *origin = lighting->probes.origin, size = lighting->probes.size;
    const Affine *place = &lighting->scene_from_bake;
    Affine bake_from_cube = {{{size, 0, 0, origin[0]}, {0, size, 0, origin[1]}, {0, 0, size, origin[2]}}};
    Affine scene_from_cube = affine_multiply(place, &bake_from_cube), cube_from_scene = AFFINE_IDENTITY;
    affine_invert(&scene_from_cube, &cube_from_scene);
    for (int i = 0; i < 3; i++) {
        const double *row = cube_from_scene.m[i];
        texels[i] = (Float4){(float)row[0], (float)row[1], (float)row[2], (float)row[3]};
        texels[3 + i] = (Float4){(float)place->m[0][i], (float)place->m[1][i], (float)place->m[2][i], 0};
    }
}

static void write_cell(const ProbeCell *cell, size_t first_probe, Float4 *texels) {
    float addresses[4 * CELL_TEXELS] = {[8] = cell->children ? HEAD_TEXELS + CELL_TEXELS * cell->children : 0};
    for (int i = 0; i < 8; i++)
        if (cell->corners[i] != NO_PROBE) addresses[i] = (float)(first_probe + PROBE_TEXELS * cell->corners[i]);
    memcpy(texels, addresses, sizeof addresses);
}

static void write_probe(const BakedLighting *lighting, const Probe *probe, const ProbeWalls *walls, Float4 *texels) {
    const ProbeVolume *volume = &lighting->probes;
    vec3 position = probe_position(probe), from_origin = position - vector_from(volume->origin);
    for (int i = 0; i < 9; i++) *texels++ = texel_of(from_halves(probe->light[i]) * volume->scale, 0);
    for (int i = 0; i < PROBE_WALLS; i++) {
        vec3 wall = from_halves(walls->of[i]);
        *texels++ = texel_of(wall * (-WALL_SHARPNESS * volume->size), WALL_SHARPNESS * (1 + dot(wall, from_origin)));
    }
    *texels = texel_of(affine_point(&lighting->scene_from_bake, position), 0);
}

static bool has_lobes(const ProbeVolume *volume, size_t probe) {
    return volume->lobes && length(from_halves(volume->lobes[probe].of[0].direction)) > 0;
}

static void write_lobes(const ProbeVolume *volume, size_t probe, Float4 *texels) {
    const ProbeLobes *lobes = &volume->lobes[probe];
    *texels++ = texel_of((probe_position(&volume->probes[probe]) - vector_from(volume->origin)) / volume->size, 0);
    for (size_t i = 0; i < COUNT_OF(lobes->of); i++) {
        *texels++ =
            texel_of(from_halves(lobes->of[i].direction), half_to_float(lobes->of[i].inverse_distance) * volume->size);
        *texels++ = texel_of(from_halves(lobes->of[i].light) * volume->scale, 0);
    }
}

bool write_probe_table(const Export *job, Bytes *file) {
    const ProbeVolume *volume = &job->lighting->probes;
    size_t first_probe = HEAD_TEXELS + CELL_TEXELS * (size_t)volume->cell_count;
    size_t next_lobes = first_probe + PROBE_TEXELS * (size_t)volume->probe_count, count = next_lobes;
    for (size_t i = 0; i < volume->probe_count; i++) count += has_lobes(volume, i) ? LOBES_TEXELS : 0;
    count += -count % PROBE_TABLE_WIDTH;
    if (count > MAX_TEXELS)
        return fail(job->cx, LX_ERROR_LIMIT, "%s: its probes would take %zu texels, and the limit is %u",
                    job->model->name, count, MAX_TEXELS);
    OWNED ProbeWalls *walls = find_probe_walls(job);
    OWNED Float4 *texels = walls ? NEW(job->cx, Float4, count) : NULL;
    if (!texels) return false;
    write_head(job->lighting, texels);
    for (size_t i = 0; i < volume->cell_count; i++)
        write_cell(&volume->cells[i], first_probe, texels + HEAD_TEXELS + CELL_TEXELS * i);
    for (size_t i = 0; i < volume->probe_count; i++) {
        Float4 *probe = texels + first_probe + PROBE_TEXELS * i;
        write_probe(job->lighting, &volume->probes[i], &walls[i], probe);
        if (!has_lobes(volume, i)) continue;
        probe[PROBE_TEXELS - 1].w = (float)next_lobes;
        write_lobes(volume, i, texels + next_lobes);
        next_lobes += LOBES_TEXELS;
    }
    return bytes_append(job->cx, file, texels, count * sizeof *texels);
}
