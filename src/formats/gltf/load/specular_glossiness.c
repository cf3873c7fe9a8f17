// KHR_materials_pbrSpecularGlossiness, converted to the metallic-roughness material that reflects most like it.
//
// That model has diffuse = base (1 - F) (1 - metallic) and specular = F (1 - metallic) + base metallic, where F is a
// non-metal's reflectance. Taking `base` out of the two leaves a quadratic in `metallic`, which is solved for
// brightness.
#include "formats/gltf/load/loader.h"

#include "base/pool.h"
#include "shaders/layout/math.h"

#define F 0.04f

static float brightness(vec3 color) { return sqrtf(dot(color * color, vec3(0.299f, 0.587f, 0.114f))); }

// The base colour, with `metallic` as its fourth lane.
static vec4 solve_metal(vec3 diffuse, vec3 specular) {
    diffuse *= (1 - maxf(specular[0], maxf(specular[1], specular[2]))) / (1 - F);
    float b = brightness(diffuse) + brightness(specular) - 2 * F, c = F - brightness(specular);
    float metallic = c >= 0 ? 0 : clampf((sqrtf(b * b - 4 * F * c) - b) / (2 * F), 0, 1);

    vec3 from_diffuse = diffuse / maxf(1 - metallic, 1e-4f);
    vec3 from_specular = (specular - F * (1 - metallic)) / maxf(metallic, 1e-4f);
    vec3 base = from_diffuse + (from_specular - from_diffuse) * (metallic * metallic);
    return vec4(clampf(base[0], 0, 1), clampf(base[1], 0, 1), clampf(base[2], 0, 1), metallic);
}

static uint8_t byte_from(float value) { return (uint8_t)(value * 255 + 0.5f); }

typedef struct Texel {
    vec3 color;
    uint8_t alpha;
} Texel;

// The texel of `image` that lies under texel (x, y) of `grid`. White if there is no image.
static Texel texel_under(const Image *image, const Image *grid, size_t x, size_t y, const float linear[256]) {
    if (!image) return (Texel){vec3(1, 1, 1), 255};
    size_t column = (2 * x + 1) * image->width / (2 * grid->width),
           row = (2 * y + 1) * image->height / (2 * grid->height);
    const uint8_t *texel = (const uint8_t *)image->pixels + 4 * (row * image->width + column);
    return (Texel){vec3(linear[texel[0]], linear[texel[1]], linear[texel[2]]), texel[3]};
}

// The texture whose size and mapping the converted one of `role` takes.
static const TextureUse *template_for(const Material *material, TextureRole role) {
    const TextureUse *own = &material->textures[role];
    return own->image
               ? own
               : &material->textures[role == TEXTURE_BASE_COLOR ? TEXTURE_METALLIC_ROUGHNESS : TEXTURE_BASE_COLOR];
}

static bool convert_texture(Context *cx, const SpecularGlossiness *source, TextureRole role, TextureUse *result) {
    const Material *material = source->material;
    const Image *grid = template_for(material, role)->image;
    *result = *template_for(material, role);
    result->image = image_create(cx, grid->name, grid->width, grid->height, LX_PIXELS_RGBA8);
    if (!result->image) return false;

    float linear[256];
    for (int i = 0; i < 256; i++) linear[i] = linear_from_srgb((float)i / 255);
    uint8_t *out = result->image->pixels;
    for (size_t y = 0; y < grid->height; y++)
        for (size_t x = 0; x < grid->width; x++, out += 4) {
            Texel diffuse = texel_under(material->textures[TEXTURE_BASE_COLOR].image, grid, x, y, linear);
            Texel specular = texel_under(material->textures[TEXTURE_METALLIC_ROUGHNESS].image, grid, x, y, linear);
            vec4 metal =
                solve_metal(diffuse.color * unpack3(material->base_color), specular.color * unpack3(source->specular));
            if (role == TEXTURE_BASE_COLOR) {
                for (int k = 0; k < 3; k++) out[k] = byte_from(srgb_from_linear(metal[k]));
            } else {
                out[1] = byte_from(1 - source->glossiness * specular.alpha / 255);
                out[2] = byte_from(metal[3]);
            }
            out[3] = diffuse.alpha;
        }
    return true;
}

// A plain specular colour that is too dim for a metal scales the diffuse texture evenly, so factors can say it all.
static bool needs_new_textures(const SpecularGlossiness *source) {
    const TextureUse *textures = source->material->textures;
    return textures[TEXTURE_METALLIC_ROUGHNESS].image ||
           (textures[TEXTURE_BASE_COLOR].image && brightness(unpack3(source->specular)) > F);
}

static bool convert_textures(Context *cx, const SpecularGlossiness *source) {
    TextureUse base = {0}, metal = {0};
    if (!convert_texture(cx, source, TEXTURE_BASE_COLOR, &base) ||
        !convert_texture(cx, source, TEXTURE_METALLIC_ROUGHNESS, &metal)) {
        release(base.image);
        return false;
    }
    Material *material = source->material;
    release(material->textures[TEXTURE_BASE_COLOR].image);
    release(material->textures[TEXTURE_METALLIC_ROUGHNESS].image);
    material->textures[TEXTURE_BASE_COLOR] = base;
    material->textures[TEXTURE_METALLIC_ROUGHNESS] = metal;
    material->base_color = (Float3){1, 1, 1};
    material->metallic = material->roughness = 1;
    return true;
}

static void convert_factors(const SpecularGlossiness *source) {
    Material *material = source->material;
    vec4 metal = solve_metal(unpack3(material->base_color), unpack3(source->specular));
    material->base_color = pack3(metal);
    material->metallic = metal[3];
    material->roughness = 1 - source->glossiness;
    material->specular = minf(brightness(unpack3(source->specular)) / F, 1);
}

static bool convert_material(Context *cx, void *user, size_t index) {
    const SpecularGlossiness *source = &((const Loader *)user)->conversions.at[index];
    if (!needs_new_textures(source))
        convert_factors(source);
    else if (!convert_textures(cx, source))
        return false;
    if (source->glass) make_glass(source->material);
    return true;
}

bool convert_specular_glossiness(Context *cx, Loader *loader) {
    for (size_t i = 0; i < loader->conversions.count; i++) {
        const SpecularGlossiness *source = &loader->conversions.at[i];
        if (!needs_new_textures(source)) continue;
        loader->pixel_bytes += (double)image_size(template_for(source->material, TEXTURE_BASE_COLOR)->image) +
                               (double)image_size(template_for(source->material, TEXTURE_METALLIC_ROUGHNESS)->image);
    }
    if (!gltf_check_pixel_bytes(cx, loader->document, loader->pixel_bytes)) return fail_within(cx, "materials");
    return parallel_for(cx, loader->conversions.count, convert_material, loader);
}
