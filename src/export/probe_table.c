// The probes as one array of floats, which can be a texture. engines/luxel_probes.h gives the layout, and reads it.
#include "export/steps.h"

#define WALL_SHARPNESS 10.0f  // A probe fades out over the last tenth of its way to a wall.
#define MAX_TEXELS (1u << 24) // Past this a float cannot hold an address.

enum { HEAD_TEXELS = 6, CELL_TEXELS = 3, HARMONICS = 9, PROBE_TEXELS = HARMONICS + PROBE_WALLS + 1, LOBES_TEXELS = 9 };
enum { REFLECTIONS_HEAD_TEXELS = 4, REFLECTION_TEXELS = 6 };

// The cells and the probes have fixed places, and all else is appended after them.
typedef struct Table {
    Float4 *texels;
    size_t next;
} Table;

// Sets `address` to that of the texels that it returns.
static Float4 *append(Table *table, size_t count, float *address) {
    *address = (float)table->next;
    table->next += count;
    return table->texels + table->next - count;
}

static vec3 from_halves(const uint16_t *halves) {
    return vec3(half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2]));
}

static Float4 texel_of(vec3 v, float w) { return (Float4){v[0], v[1], v[2], w}; }

static Float4 row_of(const Affine *affine, int i) {
    const double *row = affine->m[i];
    return (Float4){(float)row[0], (float)row[1], (float)row[2], (float)row[3]};
}

static void write_head(const BakedLighting *lighting, Float4 *texels) {
    const float *origin = lighting->probes.origin, size = lighting->probes.size;
    const Affine *place = &lighting->scene_from_bake;
    Affine bake_from_cube = {{{size, 0, 0, origin[0]}, {0, size, 0, origin[1]}, {0, 0, size, origin[2]}}};
    Affine scene_from_cube = affine_multiply(place, &bake_from_cube), cube_from_scene = AFFINE_IDENTITY;
    affine_invert(&scene_from_cube, &cube_from_scene);
    for (int i = 0; i < 3; i++) {
        texels[i] = row_of(&cube_from_scene, i);
        texels[3 + i] = (Float4){(float)place->m[0][i], (float)place->m[1][i], (float)place->m[2][i], 0};
    }
}

static void write_cell(const ProbeCell *cell, size_t first_probe, Float4 *texels) {
    float addresses[4 * CELL_TEXELS] = {[8] = cell->children ? HEAD_TEXELS + CELL_TEXELS * cell->children : 0};
    for (int i = 0; i < 8; i++)
        if (cell->corners[i] != NO_PROBE) addresses[i] = (float)(first_probe + PROBE_TEXELS * cell->corners[i]);
    memcpy(texels, addresses, sizeof addresses);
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

// Of a volume, or of one of its groups.
static void write_light(const ProbeVolume *volume, size_t probe, Table *table, Float4 *harmonics,
                        float *lobes_address) {
    if (!volume->probes) return;
    for (int i = 0; i < HARMONICS; i++)
        harmonics[i] = texel_of(from_halves(volume->probes[probe].light[i]) * volume->scale, 0);
    if (has_lobes(volume, probe)) write_lobes(volume, probe, append(table, LOBES_TEXELS, lobes_address));
}

static size_t shadowmask_count(const ProbeVolume *volume) {
    size_t count = 0;
    while (count < MAX_SHADOWMASKS && volume->shadowmasks[count]) count++;
    return count;
}

static void write_shadowmasks(const ProbeVolume *volume, size_t probe, Table *table, Float4 *texels) {
    size_t count = shadowmask_count(volume);
    if (!count) return;
    Float4 *masks = append(table, count, &texels[0].w);
    texels[1].w = (float)count;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = volume->shadowmasks[i] + 4 * probe;
        masks[i] = pack4(vec4(bytes[0], bytes[1], bytes[2], bytes[3]) / 255.0f);
    }
}

static void write_probe(const BakedLighting *lighting, size_t probe, const ProbeWalls *walls, Table *table,
                        Float4 *texels) {
    const ProbeVolume *volume = &lighting->probes;
    vec3 position = probe_position(&volume->probes[probe]), from_origin = position - vector_from(volume->origin);
    for (int i = 0; i < PROBE_WALLS; i++) {
        vec3 wall = from_halves(walls->of[i]);
        texels[HARMONICS + i] =
            texel_of(wall * (-WALL_SHARPNESS * volume->size), WALL_SHARPNESS * (1 + dot(wall, from_origin)));
    }
    texels[PROBE_TEXELS - 1] = texel_of(affine_point(&lighting->scene_from_bake, position), 0);
    write_light(volume, probe, table, texels, &texels[PROBE_TEXELS - 1].w);
    write_shadowmasks(volume, probe, table, texels);
    if (!volume->groups) return;
    Float4 *harmonics = append(table, HARMONICS * (size_t)lighting->group_count, &texels[2].w);
    for (uint32_t i = 0; i < lighting->group_count; i++, harmonics += HARMONICS)
        write_light(&volume->groups[i], probe, table, harmonics, &harmonics->w);
}

static size_t reflections_size(const Reflections *reflections) {
    return reflections->probe_count ? REFLECTIONS_HEAD_TEXELS + REFLECTION_TEXELS * reflections->probe_count : 0;
}

// engines/luxel_reflections.glsl gives this part's layout.
static void write_reflections(const BakedLighting *lighting, Table *table) {
    const Reflections *reflections = &lighting->probes.reflections;
    if (!reflections->probe_count) return;
    Float4 *texels = append(table, reflections_size(reflections), &table->texels[3].w);
    *texels++ = (Float4){(float)reflections->probe_count, (float)reflections->size, (float)reflections->width,
                         (float)reflections->height};
    Affine bake_from_scene = AFFINE_IDENTITY;
    affine_invert(&lighting->scene_from_bake, &bake_from_scene);
    for (int i = 0; i < 3; i++) *texels++ = row_of(&bake_from_scene, i);
    for (const ReflectionProbe *probe = reflections->probes; probe < reflections->probes + reflections->probe_count;
         probe++) {
        *texels++ = (Float4){probe->position.x, probe->position.y, probe->position.z, probe->normal_bias};
        *texels++ = (Float4){probe->rotation.x, probe->rotation.y, probe->rotation.z, probe->rotation.w};
        const lx_vec3 box[] = {probe->min, probe->max, probe->fade_min, probe->fade_max};
        for (size_t i = 0; i < COUNT_OF(box); i++) *texels++ = (Float4){box[i].x, box[i].y, box[i].z, 0};
    }
}

static size_t appended_size(const BakedLighting *lighting) {
    const ProbeVolume *volume = &lighting->probes;
    size_t count = reflections_size(&volume->reflections), groups = volume->groups ? lighting->group_count : 0;
    for (size_t i = 0; i < volume->probe_count; i++) {
        count += shadowmask_count(volume) + LOBES_TEXELS * has_lobes(volume, i);
        for (size_t k = 0; k < groups; k++) count += HARMONICS + LOBES_TEXELS * has_lobes(&volume->groups[k], i);
    }
    return count;
}

bool write_probe_table(const Export *job, Bytes *file) {
    const ProbeVolume *volume = &job->lighting->probes;
    size_t first_probe = HEAD_TEXELS + CELL_TEXELS * (size_t)volume->cell_count;
    size_t first_appended = first_probe + PROBE_TEXELS * (size_t)volume->probe_count;
    size_t count = first_appended + appended_size(job->lighting);
    count += -count % PROBE_TABLE_WIDTH;
    if (count > MAX_TEXELS)
        return fail(job->cx, LX_ERROR_LIMIT, "%s: its probes would take %zu texels, and the limit is %u",
                    job->model->name, count, MAX_TEXELS);
    OWNED ProbeWalls *walls = find_probe_walls(job);
    OWNED Float4 *texels = walls ? NEW(job->cx, Float4, count) : NULL;
    if (!texels) return false;
    Table table = {texels, first_appended};
    write_head(job->lighting, texels);
    for (size_t i = 0; i < volume->cell_count; i++)
        write_cell(&volume->cells[i], first_probe, texels + HEAD_TEXELS + CELL_TEXELS * i);
    for (size_t i = 0; i < volume->probe_count; i++)
        write_probe(job->lighting, i, &walls[i], &table, texels + first_probe + PROBE_TEXELS * i);
    write_reflections(job->lighting, &table);
    return bytes_append(job->cx, file, texels, count * sizeof *texels);
}
