// What this folder's files share.
#ifndef LUXEL_LEVEL_H
#define LUXEL_LEVEL_H

#include "luxel_raylib.h"

#include <jansson.h>
#include <raymath.h>
#include <rlgl.h>

enum { LUXEL_MAX_GROUPS = 16, LUXEL_MAX_LIGHTS = 32, LUXEL_NONE = -1 };

// ---- glb.c ----

typedef struct Glb {
    unsigned char *bytes;
    const unsigned char *binary;
    size_t binary_size;
    json_t *json;
} Glb;

bool glb_open(const char *path, Glb *glb);
void glb_close(Glb *glb);
json_t *glb_item(const Glb *glb, const char *list, int index);
// False unless the accessor has just so many floats. An export gives each accessor a view of its own.
bool glb_read_floats(const Glb *glb, int accessor, float *values, size_t count);
// Of the KTX2 file in the object's `bufferView`. Its id is 0 if there is no such file, or if that is damaged.
Texture2D glb_texture(const Glb *glb, const json_t *object);
Texture2D glb_jpeg_texture(const Glb *glb, int index); // Likewise, of one of its images.

// Each takes null for an object with no members.
json_t *gltf_extension(const json_t *object, const char *name);
float gltf_number(const json_t *object, const char *key, float otherwise);
int gltf_index(const json_t *object, const char *key);
Vector4 gltf_vector(const json_t *object, const char *key, Vector4 otherwise);
Vector3 gltf_vector3(const json_t *object, const char *key, float otherwise);
bool gltf_is(const json_t *object, const char *key, const char *word);
Matrix gltf_transform(const json_t *node);

// ---- light_image.c ----

// Baked light, and where it has them, its directions.
typedef struct LightTextures {
    Texture2D light, direction;
    float scale;
} LightTextures;

// A page, or the reflection probes' image.
typedef struct LightImage {
    LightTextures shown;                    // The whole bake at first, and later a blend of its groups.
    LightTextures groups[LUXEL_MAX_GROUPS]; // A black one has no textures.
    Texture2D shadowmask;                   // The first, which has the sun and the three brightest mixed lights.
} LightImage;

bool light_image_load(const Glb *glb, const json_t *json, LightImage *image);
void light_image_unload(LightImage *image);
void light_image_blend(LightImage *image, Shader shader, const Vector3 weights[LUXEL_MAX_GROUPS]);
// It takes over the textures. The id of either may be 0.
RenderTexture2D render_target(Texture2D color, Texture2D depth);
Texture2D float_texture(int width, int height);

// ---- level.c ----

// What raylib's Material leaves out or rounds. Colours are linear.
typedef struct Surface {
    Vector4 color, uv_transform;
    Vector3 emission;
    Vector2 dielectric; // Its f0 and f90.
    float metallic, roughness, transmission, normal_scale, alpha_cutoff;
    bool blended, double_sided, unlit;
    int page, emission_group;
} Surface;

// A mesh as it is drawn.
typedef struct Part {
    Mesh mesh;
    Material material;
    Surface surface;
    Matrix transform; // Of its vertices, to which raylib has applied `rest`.
    Matrix rest;
    Vector3 center; // Of its vertices.
    const char *name;
    bool casts_shadows;
    float distance; // From the camera, squared.
} Part;

typedef struct Light {
    Vector3 position, forward, intensity; // In candela, or lux if it is directional.
    Vector2 cone;                         // The scale and offset of KHR_lights_punctual.
    float range;                          // 0 for no limit.
    bool directional, baked;
    int channel, group;
} Light;

struct LuxelLevel {
    Glb glb; // Once it is loaded, only its JSON is kept.
    const json_t *manifest;
    Model model;
    Part *parts;
    Light lights[LUXEL_MAX_LIGHTS]; // Directional ones come first.
    int part_count, light_count, page_count;
    LightImage *pages, reflections;
    Texture2D table, sky;
    LuxelView first_view;
    Vector3 weights[LUXEL_MAX_GROUPS];
    bool weighted, weights_changed;

    Shader surface_shader, sky_shader, blend_shader, output_shader;
    RenderTexture2D frame, shadow_map;
};

int level_group(const LuxelLevel *level, const char *name);

#endif
