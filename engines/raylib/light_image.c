// Images of baked light. Light groups are blended when their weights change, so that drawing costs no more with them.
#include "level.h"

Texture2D float_texture(int width, int height) {
    Texture2D texture = {
        .width = width, .height = height, .mipmaps = 1, .format = PIXELFORMAT_UNCOMPRESSED_R16G16B16A16};
    texture.id = rlLoadTexture(NULL, width, height, texture.format, 1);
    SetTextureFilter(texture, TEXTURE_FILTER_BILINEAR);
    SetTextureWrap(texture, TEXTURE_WRAP_CLAMP);
    return texture;
}

RenderTexture2D render_target(Texture2D color, Texture2D depth) {
    RenderTexture2D target = {rlLoadFramebuffer(), color, depth};
    if (color.id) rlFramebufferAttach(target.id, color.id, RL_ATTACHMENT_COLOR_CHANNEL0, RL_ATTACHMENT_TEXTURE2D, 0);
    if (depth.id) rlFramebufferAttach(target.id, depth.id, RL_ATTACHMENT_DEPTH, RL_ATTACHMENT_TEXTURE2D, 0);
    return target;
}

// What is absent is black, and no failure.
static bool load_if_present(const Glb *glb, const json_t *json, Texture2D *texture) {
    *texture = glb_texture(glb, json);
    return texture->id || !json_is_object(json);
}

static bool load_textures(const Glb *glb, const json_t *json, LightTextures *textures) {
    textures->scale = gltf_number(json, "scale", 1);
    return load_if_present(glb, json, &textures->light) &&
           load_if_present(glb, json_object_get(json, "direction"), &textures->direction);
}

bool light_image_load(const Glb *glb, const json_t *json, LightImage *image) {
    for (size_t i = 0; i < LUXEL_MAX_GROUPS; i++)
        if (!load_textures(glb, json_array_get(json_object_get(json, "groups"), i), &image->groups[i])) return false;
    return load_textures(glb, json, &image->shown) &&
           load_if_present(glb, json_array_get(json_object_get(json, "shadowmasks"), 0), &image->shadowmask);
}

void light_image_unload(LightImage *image) {
    for (int i = 0; i <= LUXEL_MAX_GROUPS; i++) {
        const LightTextures *textures = i < LUXEL_MAX_GROUPS ? &image->groups[i] : &image->shown;
        UnloadTexture(textures->light);
        UnloadTexture(textures->direction);
    }
    UnloadTexture(image->shadowmask);
}

// Sums the groups' light, or once that is done, their directions.
static void add_groups(LightImage *image, Shader shader, const Vector3 *weights, int directions) {
    Texture2D *sum = directions ? &image->shown.direction : &image->shown.light;
    if (sum->format != PIXELFORMAT_UNCOMPRESSED_R16G16B16A16) { // Bytes would round each term.
        UnloadTexture(*sum);
        *sum = float_texture(sum->width, sum->height);
    }
    RenderTexture2D target = render_target(*sum, (Texture2D){0});
    BeginTextureMode(target);
    ClearBackground(BLANK);
    BeginBlendMode(BLEND_ADD_COLORS);
    for (int i = 0; i < LUXEL_MAX_GROUPS; i++) {
        const LightTextures *group = &image->groups[i];
        if (!group->light.id) continue;
        Vector3 gain = Vector3Scale(weights[i], group->scale / image->shown.scale);
        BeginShaderMode(shader);
        SetShaderValue(shader, GetShaderLocation(shader, "gain"), &gain, SHADER_UNIFORM_VEC3);
        SetShaderValue(shader, GetShaderLocation(shader, "adds_directions"), &directions, SHADER_UNIFORM_INT);
        SetShaderValueTexture(shader, GetShaderLocation(shader, "direction"),
                              directions ? group->direction : group->light);
        SetShaderValueTexture(shader, GetShaderLocation(shader, "total"),
                              directions ? image->shown.light : group->light);
        DrawTexture(group->light, 0, 0, WHITE);
        EndShaderMode();
    }
    EndBlendMode();
    EndTextureMode();
    rlUnloadFramebuffer(target.id);
}

void light_image_blend(LightImage *image, Shader shader, const Vector3 weights[LUXEL_MAX_GROUPS]) {
    if (image->shown.light.id) add_groups(image, shader, weights, false);
    if (image->shown.direction.id) add_groups(image, shader, weights, true);
}
