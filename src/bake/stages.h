// What the stages of a bake share. They run in the order in which they are declared here.
#pragma once

#include "bake/atlas.h"
#include "bake/scheduler.h"
#include "kernels/texel.h"

typedef struct Bake {
    lx_bake_options options;
    lx_bake_report report;
    Device *device;
    Scheduler scheduler;

    Snapshot set; // What does not move. The layout gives its meshes their lightmaps.
    BakedLighting *lighting;
    DeviceScene scene;
    Atlas atlas;

    // These have an entry for each of the atlas's cells.
    Guide *guides;
    Float4 *layers[LAYERS]; // Means. Null for a layer that could only be black, or is not wanted.
    Float4 *light;          // The layers' sum, which takes their place.
    Float4 *direction;      // The mean of the directions that it comes from. Or null.
} Bake;

// bake.c. `bake` starts as all zeros, and is to be freed even after a failure.
bool bake_open(Context *cx, Bake *bake, Device *device, World *world, const lx_bake_options *options);
void bake_free(Bake *bake);

// Lay out.

// survey.c: for each part, the sides of its triangles that need texels. Null for a part that is not a two-sided
// receiver.
typedef ARRAY(uint8_t *) Survey;
bool survey_sides_in_use(Context *cx, Bake *bake, Survey *survey);
void survey_free(Survey *survey);

// receivers.c: makes `lighting`, with pages that have sizes but no texels, and each receiver's lightmap.
bool lay_out_receivers(Context *cx, Bake *bake);
float primitive_density(const PlacedMesh *placed, const Primitive *primitive); // A factor; 0 for no lightmap.

// bake.c: makes `scene` and `atlas`.
bool stage_scene(Context *cx, Bake *bake);

// Trace.

bool trace_texels(Context *cx, Bake *bake); // trace.c: fills `guides` and `layers`.
bool bake_probes(Context *cx, Bake *bake);  // probes.c

// Finish.

bool denoise_layers(Context *cx, Bake *bake);                 // denoise.c
bool blend_layers(Context *cx, Bake *bake);                   // blend.c: turns `layers` into `light` and `direction`.
bool stop_leaks(Context *cx, Bake *bake);                     // leaks.c
bool dilate(Context *cx, const Atlas *atlas, Float4 *values); // dilate.c
bool stitch_seams(Context *cx, Bake *bake);                   // seams.c
bool warn_of_darkness(Context *cx, Bake *bake);               // darkness.c
bool fill_pages(Context *cx, Bake *bake);                     // pages.c
float light_scale_for(float brightest);                       // By which light is divided, to be held in halves.

static inline SceneOptions scene_options_of(const Bake *bake) {
    return (SceneOptions){
        .for_bake = true, .ray_max = bake->options.ray_max, .softness_degrees = bake->options.shadow_softness_degrees};
}
