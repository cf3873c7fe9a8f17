// One entity's lightmap: baking it, asking about it, restoring it from a baked file, and clearing it.
//
// Units: texels, metres and seconds.
// Ownership: an entity holds its lightmap until it is cleared, baked again or despawned.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_LIGHTMAP_H
#define LUXEL_LIGHTMAP_H

#include <luxel/bake.h>

// The lightmap of one entity.
typedef struct lx_lightmap_info {
    uint32_t struct_size;         // Set by LX_DESC.
    uint32_t resolution;          // The side of its pinned square, or else of a square that has as many texels.
    uint64_t id;                  // A hash of the entity's key. It is the same after a rebake, and in another process.
    uint64_t texels;              // The texels that its surface reads.
    uint64_t valid_texels;        // Of them, those that were traced. The rest are padding.
    double seconds;               // Its share, by texels, of the time that its bake took. 0 for one from a file.
    float texels_per_meter;       // Its density.
    uint32_t charts;              // How many charts it has.
    uint32_t page;                // The first page that it lies on.
    uint32_t x, y, width, height; // The box round its texels on that page, which may hold other entities' too.
    uint32_t pages;               // How many pages it lies on. 0 where no light can reach it.
} lx_lightmap_info;
#define lx_lightmap_info_DEFAULTS LX_SIZED(lx_lightmap_info)

// Bakes a static entity and its descendants, while all other lightmaps keep their texels. It is lx_bake_all() with
// `options.only` set. `options` and `info` may be null; `info` is left alone if the entity itself gets no lightmap.
LX_API lx_status lx_bake_entity(lx_app *app, lx_entity entity, const lx_bake_options *options, lx_lightmap_info *info);

// Describes the entity's lightmap, after any bake, load or restore. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_lightmap_info(lx_app *app, lx_entity entity, lx_lightmap_info *info);

// A name for an entity's lightmap that suits a file or a buffer, baked or not: "gi_lightmap_", and then its key, or
// else its name and id, in letters, digits and underscores. LX_ERROR_LIMIT if `size` bytes are too few.
LX_API lx_status lx_get_lightmap_name(lx_app *app, lx_entity entity, char *name, size_t size);

// The options that the world's lighting was baked with, and the density that was used. LX_ERROR_NOT_FOUND for none.
LX_API lx_status lx_get_baked_options(lx_app *app, lx_bake_options *options);

// Removes the lightmaps of an entity and its descendants. When the world's last one goes, so do its probes, and frames
// compute its baked lights again. It does nothing to an entity that has gone, or has none.
LX_API lx_status lx_clear_lightmap(lx_app *app, lx_entity entity);

// A lightmap size that lx_derive_resolution() has chosen.
typedef struct lx_resolution {
    uint32_t struct_size;   // Set by LX_DESC.
    uint32_t resolution;    // A power of two from 32, fit for lx_bake_options.
    bool capped;            // Whether a limit lowered it, which logs a warning that names the limit.
    float texels_per_meter; // The density that it gives.
} lx_resolution;
#define lx_resolution_DEFAULTS LX_SIZED(lx_resolution)

// Finds the smallest square that gives a surface this density. It is limited to the most that the machine can bake, and
// to `cap`, for which 0 means the default page size.
LX_API lx_status lx_derive_resolution(lx_app *app, double square_meters, float texels_per_meter, uint32_t cap,
                                      lx_resolution *result);

// What lx_restore_lighting() did with the world's static mesh renderers.
typedef struct lx_restore_report {
    uint32_t struct_size; // Set by LX_DESC.
    uint32_t restored;    // Those that got their lightmap.
    uint32_t stale;       // Those whose entries were refused, each with a warning that gives the reason.
    uint32_t missing;     // Those for which the file has no entry.
    uint32_t lights;      // Lights that were found to be in the bake.
    uint32_t probes;      // Probes that were restored.
} lx_restore_report;
#define lx_restore_report_DEFAULTS LX_SIZED(lx_restore_report)

// Gives the world the lighting of a baked file, in place of any other, and traces no ray. `container` is that file,
// loaded with lx_load_model(); it need not be spawned, and may be released afterwards. `report` may be null.
LX_API lx_status lx_restore_lighting(lx_app *app, lx_model_asset container, lx_restore_report *report);

// Restores one entity's lightmap, with the file's probes and baked lights where the world has no others.
// LX_ERROR_NOT_FOUND if the file has no entry for it, and LX_ERROR_STALE_LIGHTMAP, with the reason, if it has changed.
LX_API lx_status lx_restore_lightmap(lx_app *app, lx_entity entity, lx_model_asset container);

#endif
