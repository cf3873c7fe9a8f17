// The world as a whole.
//
// Units: counts and bytes.
// Ownership: loaded entities belong to the world, and their assets go with them.
// Threads: one call at a time on an app, from any thread. Saving and loading block.
#ifndef LUXEL_WORLD_H
#define LUXEL_WORLD_H

#include <luxel/core.h>

// What a world holds. Apart from `entities`, it counts only what is active and enabled, and what a shown mesh uses.
typedef struct lx_world_info {
    uint32_t struct_size;        // Set by LX_DESC.
    uint32_t entities;           // All entities.
    uint32_t cameras;            // Camera components.
    uint32_t lights;             // Lights that give any light.
    uint32_t receivers;          // Static mesh renderers that get a lightmap.
    uint32_t occluders;          // Static mesh renderers that get none.
    uint32_t movables;           // Mesh renderers that are left out of bakes.
    uint32_t materials;          // Distinct materials.
    uint32_t textures;           // Distinct textures.
    uint32_t lightmapped;        // Mesh renderers that have a lightmap now.
    uint64_t triangles;          // Triangles, counted once for each mesh renderer that draws them.
    uint64_t emissive_triangles; // Those whose material gives light.
    uint64_t texture_bytes;      // The size of the textures, decoded.
    uint64_t lightmap_texels;    // The sizes of the pages that are in use, summed.
    uint64_t emissive_voxels;    // Voxels whose material gives light.
    uint64_t voxels;             // Voxels, counted once for each volume that shows them.
} lx_world_info;
#define lx_world_info_DEFAULTS LX_SIZED(lx_world_info)

// Counts what the world holds.
LX_API lx_status lx_get_world_info(lx_app *app, lx_world_info *info);

// Estimates how well emissive surfaces light the world: the lumens that they give, over the area of all surfaces.
LX_API lx_status lx_estimate_emitted_lux(lx_app *app, float *lux);

// Despawns every entity, and drops the world's point lights, baked light, light groups' weights and weather. It cancels
// a stepped bake. The ids of assets that you have not released stay valid, and the app's own settings stay as they are.
LX_API lx_status lx_clear_world(lx_app *app);

// Writes every entity and component, hidden or not, with the meshes, materials, clips, voxels, skies and baked light
// that they use, as one .glb. A failure leaves an earlier file whole. It leaves out a model's lx_model_info, and the
// extras, unknown extensions, points and lines of its file. A mesh with no triangles comes back as no mesh.
LX_API lx_status lx_save_world(lx_app *app, const char *path);

// Adds such a file's entities to the world, with new ids: find them by key or by name. Its point lights join the
// world's list. A failure adds nothing.
LX_API lx_status lx_load_world(lx_app *app, const char *path);

#endif
