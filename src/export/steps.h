// The state of one export_baked(), and its steps.
#pragma once

#include "export/export.h"
#include "export/repack.h"
#include "formats/gltf/save/writer.h"

typedef struct MaterialCopy {
    uint32_t original, copy;
    bool is_unlit;
} MaterialCopy;

typedef ARRAY(FolderFile) FolderFiles;

typedef struct Export {
    Context *cx;
    ModelAsset *model;
    const GltfDocument *document;
    const BakedLighting *lighting;
    const lx_export_options *options;
    lx_export_report *report;
    Writer *writer; // The .glb, or else the folder's manifest.

    // Of the pages and engine forms.
    json_t *manifest;  // Within the writer's document.
    FolderFiles files; // The writer holds their bytes.
    Repacked repacked; // Where pages are compressed. `lighting` is then its own.

    // Of the lightmap, unlit and engine forms.
    uint32_t first_page_texture;
    Map material_by_use;
    ARRAY(MaterialCopy) material_copies;
    bool replaces_occlusion; // A material had an occlusion texture of its own.
    Material *neutral;       // Held. For a primitive that has no material.
} Export;

static inline bool is_form(const Export *job, lx_export_form form) { return job->options->form == form; }

// These forms put the light in materials, and have no LUXEL_lightmap.
static inline bool uses_lit_materials(const Export *job) {
    return is_form(job, LX_EXPORT_FORM_LIGHTMAP) || is_form(job, LX_EXPORT_FORM_UNLIT) ||
           is_form(job, LX_EXPORT_FORM_ENGINE) || is_form(job, LX_EXPORT_FORM_OCCLUSION);
}

static inline bool compresses_pages(const Export *job) {
    lx_page_format format = job->options->page_format;
    return is_form(job, LX_EXPORT_FORM_PAGES) && (format == LX_PAGE_FORMAT_BC6H || format == LX_PAGE_FORMAT_ASTC);
}

static inline const Material *material_of(const Export *job, const Primitive *primitive) {
    return primitive->material ? primitive->material : job->neutral;
}

// Reports progress to the caller. False after any failure, and if the caller cancels.
bool export_progress(Export *job, const char *stage, float fraction);

// meshes.c. Writes every mesh anew, and a copy for the nodes whose light or glass goes into materials.
void rewrite_meshes(Export *job);

// uv_sets.c
#define LIGHTMAP_UV_SET 1
typedef struct UvMove {
    uint32_t lightmap_from; // The set that becomes LIGHTMAP_UV_SET,
    uint32_t second_to;     // and where that one goes.
} UvMove;
UvMove plan_uv_move(Json primitive, const Material *material, uint32_t lightmap_set);
void move_uv_sets(Writer *writer, json_t *primitive, UvMove move);
void move_textures(Writer *writer, json_t *material, UvMove move);

// glass.c. The first is whether Luxel draws a primitive as glass, though its material in the file is none.
bool is_unstated_glass(const Export *job, Json primitive, const Material *material);
void state_glass(Writer *writer, json_t *json, const Material *glass);

// materials.c
void add_page_textures(Export *job);
typedef struct MaterialUse {
    const Material *glass; // What it is to be restated as, or null.
    uint32_t page;         // That it shows, or NO_INDEX.
    UvMove uv_move;
    bool one_sided;
} MaterialUse;
// A new value: the index of a copy of the material `index`, which may be NO_INDEX, for that use.
json_t *copy_for_use(Export *job, uint32_t index, const MaterialUse *use);
// Gives the copies the channels of KHR_animation_pointer that their originals have.
void animate_material_copies(Export *job);
bool can_show_page(const Export *job, const Material *material);

// ignored.c. The second marks such nodes and materials, once the meshes are written, and in the unlit form hides them.
bool is_ignored(const ModelAsset *model, const ModelNode *node);
void mark_ignored(Export *job);

// lights.c. The first comes before any light is removed. The second is for the forms that have no manifest.
void restate_lights(Export *job);
void state_root_lighting(Export *job);

// ldr.c. The first sets the report's exposure, which the others use.
void choose_exposure(Export *job);
void tonemap_texels(const Export *job, Float4 *radiance, uint32_t count, uint32_t *pixels);
Image *tonemap_page(const Export *job, const LightmapPage *page);
Image *linear_page(const Export *job, const LightmapPage *page); // As the last, but not sRGB.
Image *float_page(Context *cx, const LightmapPage *page, float factor);
static inline vec3 texel_light(const LightmapPage *page, size_t texel) {
    const uint16_t *halves = page->light + 4 * texel;
    return vec3(half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2])) * page->scale;
}

// unlit_texture.c. A page's surfaces as they look when lit.
Image *render_unlit_page(const Export *job, uint32_t page);

// occlusion.c. The first fails for a bake that has none.
bool check_occlusion(const Export *job);
Image *occlusion_page(Context *cx, const LightmapPage *page);
void show_occlusion(Export *job, json_t *material, uint32_t page);

// web.c. Packs what has been written since the writer was opened, and the lighting.
void pack_for_web(Export *job);

// manifest.c
void write_manifest(Export *job, json_t *manifest);
// Takes over `bytes`, and has `json` name them. A file's size is added to `part`, and its `json` may be null.
PRINTF_LIKE(5) void add_file(Export *job, Bytes *bytes, uint64_t *part, json_t *json, const char *format, ...);

// engine.c
#define ENGINE_EXTENSION "LUXEL_engine"
void add_engine_manifest(Export *job);

// folder.c
bool export_folder(Export *job, const char *path);

// Planes that approximate what occludes a probe. Each is a vector v of half floats, and hides the x for which
// v . (x - the probe's position) > 1. Those that are not needed are zeros.
#define PROBE_WALLS 6
typedef struct ProbeWalls {
    uint16_t of[PROBE_WALLS][3];
} ProbeWalls;

// probe_walls.c. A new block, with an item for each probe.
ProbeWalls *find_probe_walls(const Export *job);

// probe_table.c. Appends the array that engines/luxel_probes.h reads, in whole rows.
#define PROBE_TABLE_WIDTH 1024
bool write_probe_table(const Export *job, Bytes *file);

// An accessor that the writer has added, with its view, whose bytes may still be changed.
typedef struct AccessorData {
    json_t *accessor, *view;
    uint32_t view_index, component_type, count, stride;
    uint8_t *data;
} AccessorData;

// export.c
AccessorData accessor_data(const Writer *writer, const json_t *index);
static inline bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }
