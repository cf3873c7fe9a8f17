// Draws what `luxel export --form engine --short-indices` writes, in raylib with OpenGL 3.3. It needs Jansson,
// Zstandard and stb_image. MIT licence.
#ifndef LUXEL_RAYLIB_H
#define LUXEL_RAYLIB_H

#include <raylib.h>

typedef struct LuxelLevel LuxelLevel;

// A model of your own, which the probes light.
typedef struct LuxelObject {
    Model model;
    Matrix transform;
} LuxelObject;

typedef struct LuxelView {
    Camera3D camera;
    float exposure;        // Multiplies nits, so that 1 is white.
    float shadow_distance; // The sun's shadow map reaches so many metres from the camera, and its shadowmask beyond.
} LuxelView;

// `engines` is the folder that has luxel_probes.glsl, and this file's folder. On failure it logs why and returns null.
LuxelLevel *luxel_load(const char *path, const char *engines);
void luxel_unload(LuxelLevel *level);

// From the file's first camera, or else one that sees the whole level, with the exposure that the export metered.
LuxelView luxel_first_view(const LuxelLevel *level);

// Moves the mesh of each node of that name, which raylib does not animate. False if there is none.
bool luxel_place_node(LuxelLevel *level, const char *name, Matrix transform);

// The name of a light group, or null past the last.
const char *luxel_group_name(const LuxelLevel *level, int group);

// Multiplies a light group's light, lamps and emission by a linear colour. False if the level has no such group.
bool luxel_set_group_weight(LuxelLevel *level, const char *name, Vector3 weight);

// Fills the screen. Call it after BeginDrawing(), outside any other mode.
void luxel_draw(LuxelLevel *level, LuxelView view, const LuxelObject *objects, int object_count);

#endif
