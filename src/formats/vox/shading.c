// A .vox file's colours, materials and light, in Luxel's units.
#include "formats/vox/chunks.h"

#include "formats/bytes.h"

#define NITS_AT_FULL_EMISSION 2 // Each step of MagicaVoxel's "power" multiplies it by 4.

static lx_vec3 color_from(double red, double green, double blue) {
    return (lx_vec3){linear_from_srgb(saturate((float)red / 255)), linear_from_srgb(saturate((float)green / 255)),
                     linear_from_srgb(saturate((float)blue / 255))};
}

// MagicaVoxel's default palette: a 6x6x6 colour cube from white down, without black, and then ramps of red, green, blue
// and grey.
static lx_vec3 default_color(int index) {
    static const uint8_t LEVELS[] = {0xee, 0xdd, 0xbb, 0xaa, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11};
    int red = 5 - index / 36, green = 5 - index / 6 % 6, blue = 5 - index % 6;
    if (index < 215) return color_from(0x33 * red, 0x33 * green, 0x33 * blue);
    int level = LEVELS[(index - 215) % 10], ramp = (index - 215) / 10;
    return color_from(ramp % 3 == 0 ? level : 0, ramp % 2 == 1 ? level : 0, ramp >= 2 ? level : 0);
}

static float read_fraction(Dictionary dictionary, const char *key, double otherwise) {
    return saturate((float)look_up_number(dictionary, key, otherwise));
}

static lx_voxel_material with_old_material(lx_voxel_material material, Span chunk) {
    uint32_t kind = load_u32(chunk.at);
    float weight = bits_float(load_u32(chunk.at + 4));
    material.kind = kind <= LX_VOXEL_EMIT ? kind : LX_VOXEL_DIFFUSE;
    material.metallic = weight > 0 ? minf(weight, 1) : 0;
    material.alpha = 1 - material.metallic;
    material.nits = NITS_AT_FULL_EMISSION * material.metallic;
    return material;
}

lx_voxel_material vox_material(const VoxFile *file, uint8_t slot, const char **unsupported) {
    const uint8_t *rgb = file->colors ? file->colors + 4 * (size_t)(slot - 1) : NULL;
    lx_voxel_material material =
        LX_DESC(lx_voxel_material, .color = rgb ? color_from(rgb[0], rgb[1], rgb[2]) : default_color(slot - 1));
    *unsupported = NULL;
    if (file->old_materials[slot].size) return with_old_material(material, file->old_materials[slot]);

    Dictionary given = file->materials[slot];
    double weight = look_up_number(given, "_weight", 0); // Older files have it in place of each kind's own amount.
    material.roughness = read_fraction(given, "_rough", 0.1);
    material.metallic = read_fraction(given, "_metal", weight);
    material.alpha = 1 - read_fraction(given, "_trans", look_up_number(given, "_alpha", weight));
    material.ior = maxf((float)look_up_number(given, "_ri", 1 + look_up_number(given, "_ior", 0.3)), 1);
    material.attenuation = read_fraction(given, "_att", 0);
    material.nits = NITS_AT_FULL_EMISSION * read_fraction(given, "_emit", weight) *
                    powf(4, clampf((float)look_up_number(given, "_flux", 0), 0, 4));
    if (entry_is(given, "_type", "_metal")) {
        material.kind = LX_VOXEL_METAL;
    } else if (entry_is(given, "_type", "_glass")) {
        material.kind = LX_VOXEL_GLASS;
    } else if (entry_is(given, "_type", "_emit")) {
        material.kind = LX_VOXEL_EMIT;
    } else if (entry_is(given, "_type", "_blend")) {
        *unsupported = "blend";
        material.kind = material.alpha < 1 ? LX_VOXEL_GLASS : LX_VOXEL_METAL;
    } else if (entry_is(given, "_type", "_media") || entry_is(given, "_type", "_cloud")) {
        *unsupported = "cloud";
        material.kind = material.alpha < 1 ? LX_VOXEL_GLASS : LX_VOXEL_DIFFUSE;
    } else if (look_up(given, "_type").size && !entry_is(given, "_type", "_diffuse")) {
        *unsupported = "unknown";
    }
    return material;
}

// Older files have "_I" and "_color" in place of "_i" and "_k".
static float light_strength(Dictionary light) {
    return maxf((float)look_up_number(light, "_i", look_up_number(light, "_I", 0)), 0);
}

static lx_vec3 light_color(Dictionary light) {
    double rgb[3] = {255, 255, 255};
    look_up_numbers(light, "_k", rgb, 3);
    look_up_numbers(light, "_color", rgb, 3);
    return color_from(rgb[0], rgb[1], rgb[2]);
}

bool vox_environment(const VoxFile *file, lx_environment *environment) {
    double degrees[2] = {50, 50};
    look_up_numbers(file->sun, "_angle", degrees, 2);
    float elevation = radians_from((float)degrees[0]), azimuth = radians_from((float)degrees[1]);
    *environment =
        LX_DESC(lx_environment, .sky_nits = light_color(file->sky), .sky_intensity = light_strength(file->sky),
                .toward_sun = {cosf(elevation) * sinf(azimuth), sinf(elevation), cosf(elevation) * cosf(azimuth)},
                .sun_color = light_color(file->sun), .sun_lux = PI * light_strength(file->sun),
                .sun_radius_degrees = atanf(read_fraction(file->sun, "_area", 0)) * (180 / PI));
    return file->sun.pairs.at || file->sky.pairs.at;
}
