// Taking a bake into other engines. docs/exports.md describes each form.
//
// Units: bytes. An exposure is a multiplier.
// Ownership: the files are yours, and the model is only read.
// Threads: one call at a time on an app, from any thread. An export blocks.
#ifndef LUXEL_EXPORT_H
#define LUXEL_EXPORT_H

#include <luxel/components.h>

// What an export writes.
typedef enum lx_export_form LX_32_BITS {
    LX_EXPORT_FORM_WEB = 0,      // A small .glb, which Luxel and its three.js loader read.
    LX_EXPORT_FORM_LIGHTMAP = 1, // A .glb with final UVs, whose materials have MOZ_lightmap.
    LX_EXPORT_FORM_UNLIT = 2,    // A .glb whose textures hold the lit colour, for any viewer.
    LX_EXPORT_FORM_PAGES = 3,    // A folder of images and probes, with a manifest.
    LX_EXPORT_FORM_ENGINE = 4,   // A .glb with final UVs and all of the light, for Godot, raylib or your own engine.
    // A .glb with no baked light, whose materials have the baked ambient occlusion as their occlusionTexture.
    LX_EXPORT_FORM_OCCLUSION = 5,
} lx_export_form;

// The kind of image file for each lightmap page.
typedef enum lx_page_format LX_32_BITS {
    LX_PAGE_FORMAT_KTX2 = 0, // Half floats, as the baked file has them.
    LX_PAGE_FORMAT_EXR = 1,  // OpenEXR.
    LX_PAGE_FORMAT_HDR = 2,  // Radiance RGBE.
    LX_PAGE_FORMAT_PNG = 3,  // Eight bits, sRGB.
    // These two are KTX2 files that GPUs read as they are, at a byte a texel, with mipmaps. The charts are packed anew
    // for them, so the folder also gets the baked file with other UVs. docs/compression.md says more.
    LX_PAGE_FORMAT_BC6H = 4, // For desktops and consoles.
    LX_PAGE_FORMAT_ASTC = 5, // ASTC HDR, for phones and Apple's GPUs.
} lx_page_format;

// How to export. A form ignores the fields that are not its own.
typedef struct lx_export_options {
    uint32_t struct_size;       // Set by LX_DESC.
    lx_export_form form;        // Default: LX_EXPORT_FORM_WEB.
    lx_page_format page_format; // Of the pages form. Default: LX_PAGE_FORMAT_KTX2.
    float exposure;             // Multiplies light that goes into eight bits, where 1 is white. 0 meters the bake.
    lx_tone_map tone_map;       // Of the unlit form. Default: LX_TONE_MAP_NEUTRAL.
    uint32_t detail;    // Of the unlit form: its texels along the side of one of the bake's, from 1 to 16. Default: 1.
    bool short_indices; // Of the lightmap, unlit and engine forms: splits primitives, so that 16 bits index each.
    // May be null. Runs on the caller's thread, and last with the stage "write", before any file is touched.
    lx_progress_fn progress;
    void *progress_user; // Passed to `progress`.
    // Of BC6H and ASTC pages, from 1, for no mipmaps, to 5. 0 takes as many as cost little room.
    uint32_t mip_levels;
} lx_export_options;
#define lx_export_options_DEFAULTS LX_SIZED(lx_export_options), .tone_map = LX_TONE_MAP_NEUTRAL, .detail = 1

// What an export wrote.
typedef struct lx_export_report {
    uint32_t struct_size;    // Set by LX_DESC.
    float exposure;          // The exposure that was used, or 0 where no light went into eight bits.
    uint64_t files;          // How many files.
    uint64_t total_bytes;    // Their size. The fields that follow add up to it.
    uint64_t geometry_bytes; // Vertices and indices.
    uint64_t texture_bytes;  // The scene's own images.
    uint64_t lightmap_bytes; // Lightmap pages.
    uint64_t probe_bytes;    // Probes.
    uint64_t sky_bytes;      // The sky's image.
    uint64_t json_bytes;     // The glTF's JSON, or the manifest.
    uint64_t other_bytes;    // Animations, skins, what unknown extensions hold, and padding.
} lx_export_report;
#define lx_export_report_DEFAULTS LX_SIZED(lx_export_report)

// Writes a baked file, loaded with lx_load_model(), in another form. It need not be spawned, and no device is needed.
// `path` is a .glb, or for the pages form a folder, which is made if it is missing. A failure leaves both as they were.
// LX_ERROR_NOT_FOUND for a model that has no baked light. `options` and `report` may be null.
LX_API lx_status lx_export_baked(lx_app *app, lx_model_asset baked, const char *path, const lx_export_options *options,
                                 lx_export_report *report);

#endif
