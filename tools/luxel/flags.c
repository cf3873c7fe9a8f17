#include "flags.h"

#include "base/calendar.h"
#include "base/white_point.h"
#include "terminal.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ALL (BAKE | RENDER | INFO | DEMO | MERGE | EXPORT | VIEW)
#define READERS (BAKE | RENDER | INFO | VIEW)
#define BAKERS (BAKE | INFO | VIEW)
#define DRAWERS (RENDER | VIEW)
#define HUGE_VALUE 1e12

typedef struct Flag Flag;

// Stores `text` in `field`, or prints why it cannot.
typedef bool (*Parser)(const Flag *flag, const char *text, void *field);

struct Flag {
    unsigned commands;
    const char *name;
    const char *value; // Its form, for the help; null for a flag that takes none. For a choice, the names in order.
    Parser parse;
    size_t offset, size; // In Options.
    const char *help;
    double least, most;
};

static bool refuse(const Flag *flag, const char *text, const char *wanted) {
    return fail_with("%s takes %s, not \"%s\"", flag->name, wanted, text);
}

// Exactly `count` finite numbers, with `separator` between them.
static bool read_numbers(const char *text, char separator, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? separator : '\0') || !isfinite(numbers[i])) return false;
        text = end + 1;
    }
    return true;
}

static bool in_range(const Flag *flag, const char *text, const double *numbers, int count) {
    for (int i = 0; i < count; i++)
        if (numbers[i] < flag->least || numbers[i] > flag->most)
            return fail_with("%s is %s, and %s be from %.10g to %.10g", flag->name, text,
                             count > 1 ? "each number must" : "must", flag->least, flag->most);
    return true;
}

static lx_vec3 vec3_from(const double *numbers) {
    return (lx_vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

static bool set_true(const Flag *flag, const char *text, void *field) {
    (void)flag, (void)text;
    return *(bool *)field = true;
}

static bool parse_path(const Flag *flag, const char *text, void *field) {
    *(const char **)field = text;
    return *text || refuse(flag, text, "a path");
}

static bool add_name(const Flag *flag, const char *text, void *field) {
    Patterns *names = field;
    if (names->count == COUNT_OF(names->at))
        return fail_with("%s takes at most %zu names; a glob stands for many", flag->name, names->count);
    names->at[names->count++] = text;
    return *text || refuse(flag, text, "a name");
}

static bool parse_name(const Flag *flag, const char *text, void *field) {
    *(const char **)field = text;
    return *text || refuse(flag, text, flag->value);
}

static bool parse_float(const Flag *flag, const char *text, void *field) {
    double number;
    if (!read_numbers(text, 0, &number, 1)) return refuse(flag, text, "a number");
    if (!in_range(flag, text, &number, 1)) return false;
    if (flag->size == sizeof(double))
        *(double *)field = number;
    else
        *(float *)field = (float)number;
    return true;
}

// A share of the day, or the time on a 24-hour clock.
static bool parse_time(const Flag *flag, const char *text, void *field) {
    double phase, clock[2];
    bool on_clock = !text[strspn(text, "0123456789:")] && read_numbers(text, ':', clock, 2) && clock[1] < 60;
    if (on_clock) phase = (clock[0] + clock[1] / 60) / 24;
    if (!(on_clock || read_numbers(text, 0, &phase, 1)) || phase < 0 || phase > 1)
        return refuse(flag, text, "a time such as 14:00, or a phase from 0 to 1 in which 0.5 is noon");
    *(float *)field = (float)phase;
    return true;
}

static bool parse_whole(const Flag *flag, const char *text, void *field) {
    double number;
    if (!read_numbers(text, 0, &number, 1) || number != floor(number) || number < 0)
        return refuse(flag, text, "a whole number that is not negative");
    if (!in_range(flag, text, &number, 1)) return false;
    if (flag->size == sizeof(uint64_t))
        *(uint64_t *)field = (uint64_t)number;
    else
        *(uint32_t *)field = (uint32_t)number;
    return true;
}

static bool parse_bounces(const Flag *flag, const char *text, void *field) {
    *(uint32_t *)field = LX_ALL_BOUNCES;
    return !strcmp(text, "all") || parse_whole(flag, text, field);
}

// The field is an enum, whose order the names follow, or a bool for "off|on".
static bool parse_choice(const Flag *flag, const char *text, void *field) {
    const char *name = flag->value;
    for (unsigned index = 0; *name; index++) {
        size_t length = strcspn(name, "|");
        if (length == strlen(text) && !strncmp(name, text, length)) {
            if (flag->size == sizeof(bool))
                *(bool *)field = index;
            else
                *(unsigned *)field = index;
            return true;
        }
        name += length + (name[length] == '|');
    }
    return refuse(flag, text, flag->value);
}

static bool parse_point(const Flag *flag, const char *text, void *field) {
    double numbers[3];
    if (!read_numbers(text, ',', numbers, 3)) return refuse(flag, text, flag->value);
    if (!in_range(flag, text, numbers, 3)) return false;
    *(lx_vec3 *)field = vec3_from(numbers);
    return true;
}

static bool add_group_weight(const Flag *flag, const char *text, void *field) {
    GroupWeights *weights = field;
    const char *equals = strrchr(text, '=');
    double numbers[3];
    if (!equals || equals == text || equals - text >= LX_GROUP_NAME_SIZE) return refuse(flag, text, flag->value);
    if (read_numbers(equals + 1, ',', numbers, 1))
        numbers[1] = numbers[2] = numbers[0];
    else if (!read_numbers(equals + 1, ',', numbers, 3))
        return refuse(flag, text, flag->value);
    if (weights->count == COUNT_OF(weights->at))
        return fail_with("%s takes at most %zu groups", flag->name, weights->count);
    lx_light_group *group = &weights->at[weights->count++];
    *group = LX_DESC(lx_light_group, .weight = vec3_from(numbers));
    memcpy(group->name, text, (size_t)(equals - text));
    return in_range(flag, text, numbers, 3);
}

static bool is_direction(const Flag *flag, const char *text, lx_vec3 v) {
    return fabsf(v.x) + fabsf(v.y) + fabsf(v.z) > 1 / HUGE_VALUE || refuse(flag, text, "a direction with some length");
}

static bool parse_direction(const Flag *flag, const char *text, void *field) {
    return parse_point(flag, text, field) && is_direction(flag, text, *(lx_vec3 *)field);
}

static bool parse_sky(const Flag *flag, const char *text, void *field) {
    Sky *sky = field;
    *sky = (Sky){.nits = {1, 1, 1}};
    double numbers[3];
    bool looks_numeric = !text[strspn(text, "0123456789+-.,e ")] || read_numbers(text, ',', numbers, 3);
    return looks_numeric ? parse_point(flag, text, &sky->nits) : parse_path(flag, text, &sky->path);
}

static bool parse_sun(const Flag *flag, const char *text, void *field) {
    double numbers[4];
    if (!read_numbers(text, ',', numbers, 4)) return refuse(flag, text, flag->value);
    if (numbers[3] < 0) return refuse(flag, text, "lux that are not negative");
    if (!in_range(flag, text, numbers, 4)) return false;
    *(Sun *)field = (Sun){vec3_from(numbers), (float)numbers[3]};
    return is_direction(flag, text, vec3_from(numbers));
}

static bool parse_sun_direction(const Flag *flag, const char *text, void *field) {
    SunDirection *direction = field;
    double angles[2];
    direction->is_vector = !read_numbers(text, ',', angles, 2);
    if (direction->is_vector) return parse_direction(flag, text, &direction->values);
    if (fabs(angles[0]) > 360 || fabs(angles[1]) > 90)
        return refuse(flag, text, "an azimuth from -360 to 360 degrees, and then an elevation from -90 to 90");
    direction->values = (lx_vec3){(float)angles[0], (float)angles[1], 0};
    return true;
}

static bool parse_place(const Flag *flag, const char *text, void *field) {
    double degrees[2];
    if (!read_numbers(text, ',', degrees, 2) || fabs(degrees[0]) > 90 || fabs(degrees[1]) > 180)
        return refuse(flag, text, "a latitude and a longitude in degrees, south and west negative, such as 40.7,-74");
    *(lx_vec2 *)field = (lx_vec2){(float)degrees[0], (float)degrees[1]};
    return true;
}

// The year must come first, since the order of the other two differs by country.
static bool parse_date(const Flag *flag, const char *text, void *field) {
    double parts[3];
    if (text[strspn(text, "0123456789-")] || !read_numbers(text, '-', parts, 3) || parts[0] < flag->least ||
        parts[0] > flag->most || parts[1] < 1 || parts[1] > 12 || parts[2] < 1 || parts[2] > 31)
        return refuse(flag, text, "a date as YYYY-MM-DD, from 1600 to 2400");
    Date date = *(Date *)field = (Date){(uint32_t)parts[0], (uint32_t)parts[1], (uint32_t)parts[2]};
    return date.day <= days_in_month(date.year, date.month) || refuse(flag, text, "a day that the month has");
}

// Hours, or hours and minutes.
static bool parse_utc_offset(const Flag *flag, const char *text, void *field) {
    double hours, clock[2];
    if (read_numbers(text, ':', clock, 2) && clock[1] >= 0 && clock[1] < 60)
        hours = clock[0] + copysign(clock[1] / 60, clock[0]);
    else if (!read_numbers(text, 0, &hours, 1))
        return refuse(flag, text, "hours ahead of UTC, such as -5 or +5:30");
    if (!in_range(flag, text, &hours, 1)) return false;
    *(float *)field = (float)hours;
    return true;
}

static bool parse_white_balance(const Flag *flag, const char *text, void *field) {
    WhiteBalance *balance = field;
    *balance = (WhiteBalance){.automatic = !strcmp(text, "auto")};
    if (balance->automatic || !strcmp(text, "off")) return true;
    double numbers[2] = {0};
    if (!read_numbers(text, ',', numbers, strchr(text, ',') ? 2 : 1)) return refuse(flag, text, flag->value);
    if (numbers[0] < MIN_KELVIN || numbers[0] > MAX_KELVIN || fabs(numbers[1]) > MAX_TINT)
        return fail_with("%s is %s, and must be from %d to %d kelvin, with a tint from %d to %d", flag->name, text,
                         MIN_KELVIN, MAX_KELVIN, -MAX_TINT, MAX_TINT);
    *balance = (WhiteBalance){false, (float)numbers[0], (float)numbers[1]};
    return true;
}

static bool parse_size(const Flag *flag, const char *text, void *field) {
    double numbers[2];
    bool decimal = !text[strspn(text, "0123456789x")] && text[0] != '0'; // strtod would take 0x10 as sixteen.
    if (!decimal || !read_numbers(text, 'x', numbers, 2)) return refuse(flag, text, "WxH in pixels, such as 1920x1080");
    if (!in_range(flag, text, numbers, 2)) return false;
    *(Size *)field = (Size){(uint32_t)numbers[0], (uint32_t)numbers[1]};
    return true;
}

static bool parse_shard(const Flag *flag, const char *text, void *field) {
    double numbers[2];
    bool whole = !text[strspn(text, "0123456789/")] && read_numbers(text, '/', numbers, 2);
    if (!whole || numbers[0] > numbers[1]) return refuse(flag, text, "I/N, with I from 1 to N");
    if (!in_range(flag, text, numbers, 2)) return false;
    *(Shard *)field = (Shard){(uint32_t)numbers[0], (uint32_t)numbers[1]};
    return true;
}

// K, M and G are powers of 1024, with or without "B" or "iB" after them.
static bool parse_bytes(const Flag *flag, const char *text, void *field) {
    static const char units[] = "KMGT";
    char *end;
    double number = strtod(text, &end);
    const char *unit = *end && end != text ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        number = ldexp(number, 10 * (int)(unit - units + 1));
        end += equal_ignoring_case(end + 1, "B") || equal_ignoring_case(end + 1, "iB") ? strlen(end) : 1;
    }
    if (end == text || *end || !isfinite(number)) return refuse(flag, text, "a number of bytes, such as 512M or 2G");
    if (!in_range(flag, text, &number, 1)) return false;
    *(uint64_t *)field = (uint64_t)number;
    return true;
}

#define AT(field) .offset = offsetof(Options, field), .size = sizeof(((Options *)0)->field)
#define ANY_FLOAT -HUGE_VALUE, HUGE_VALUE
#define ANY_WHOLE 0, UINT32_MAX

// clang-format off
static const Flag flags[] = {
    {BAKE, "-o", "OUT.glb", parse_path, AT(output), "The baked file. It may be SCENE itself."},
    {MERGE, "-o", "OUT.glb", parse_path, AT(output), "The baked file."},
    {RENDER, "-o", "OUT.png|.exr|.pfm", parse_path, AT(output), "A tone-mapped image, or linear radiance."},
    {VIEW, "-o", "OUT.glb", parse_path, AT(output), "Where Ctrl+S saves a bake (SCENE-baked.glb, in this folder)."},
    {EXPORT, "-o", "OUT.glb|FOLDER", parse_path, AT(output), "A folder for --form pages, and else a .glb."},
    {DEMO, "-o", "NAME", parse_path, AT(output), "Writes NAME.glb and NAME.png (demo)."},
    {BAKERS, "--quality", "draft|normal|final", parse_choice, AT(quality),
     "A --noise of 2, 1 or 0.5, on 1, 4 or 16 million texels (normal)."},
    {RENDER, "--quality", "draft|normal|final", parse_choice, AT(quality), "4, 32 or 256 samples a pixel (normal)."},
    {DEMO, "--quality", "draft|normal|final", parse_choice, AT(quality), "Of both the bake and the image (normal)."},

    {READERS, "--sky", "R,G,B|FILE", parse_sky, AT(sky), "A uniform sky in nits, or an equirectangular image.",
     0, HUGE_VALUE},
    {READERS, "--sky-intensity", "FACTOR", parse_float, AT(sky_intensity), "Multiplies the sky (1).", 0, HUGE_VALUE},
    {READERS, "--sky-rotation", "DEGREES", parse_float, AT(sky_rotation_degrees), "Turns the sky about +Y (0).",
     ANY_FLOAT},
    {READERS, "--sun", "X,Y,Z,LUX", parse_sun, AT(sun), "The direction toward the sun, and its illuminance.", ANY_FLOAT},
    {READERS, "--time", "HH:MM|PHASE", parse_time, AT(time),
     "The time of day, as sky and sun. As a phase, 0 is midnight and 0.5 noon."},
    {READERS, "--daylight", "clear|overcast", parse_choice, AT(daylight.weather),
     "A physical sky and its sun, in real nits and lux. The next seven flags imply it (clear)."},
    {READERS, "--sun-direction", "AZIMUTH,ELEVATION|X,Y,Z", parse_sun_direction, AT(sun_direction),
     "Its sun, in degrees clockwise from north and above the horizon, or as a vector (200,50).", ANY_FLOAT},
    {READERS, "--place", "LATITUDE,LONGITUDE", parse_place, AT(place),
     "Puts its sun where it is seen from there, at --time on the local clock (12:00)."},
    {READERS, "--date", "YYYY-MM-DD", parse_date, AT(date), "The date at that place (2025-03-20).", 1600, 2400},
    {READERS, "--utc-offset", "HOURS", parse_utc_offset, AT(daylight.utc_offset_hours),
     "How far its clock is ahead of UTC, with any daylight saving (by the longitude).", -14, 14},
    {READERS, "--north", "DEGREES", parse_float, AT(daylight.north_degrees),
     "Where north lies, clockwise from -Z as seen from above (0).", -360, 360},
    {READERS, "--turbidity", "N", parse_float, AT(daylight.turbidity), "Haze: 1 is pure air, and 10 thick (2).", 1, 10},
    {READERS, "--ground-albedo", "N", parse_float, AT(daylight.ground_albedo), "Of the land round the scene (0.2).", 0, 1},
    {READERS, "--light-scale", "FACTOR", parse_float, AT(load.light_scale), "Multiplies the file's lights (1).",
     0, HUGE_VALUE},
    {READERS, "--voxel-size", "METRES", parse_float, AT(load.voxel_size), "The side of a .vox file's voxels (0.1).", 1e-6, 1e6},
    {READERS, "--frame", "N", parse_whole, AT(load.voxel_frame), "Of a .vox file's animation (0).", 0, 1e9},
    {READERS, "--scale", "FACTOR", parse_float, AT(load.meters_per_unit),
     "Metres in one unit of the file: 0.01 for centimetres (1).", 1e-6, 1e6},
    {READERS, "--settings", "FILE.json", parse_path, AT(load.settings_path),
     "Bake settings for nodes, materials and lights, by name."},
    {READERS, "--uri-root", "FOLDER", parse_path, AT(load.uri_root),
     "A folder tree from which the scene may read files, besides its own."},

    {BAKERS, "--noise", "PERCENT", parse_float, AT(bake.noise_percent),
     "About the error that a texel is left with. Each takes the paths that it needs (1).", 0.1, 16},
    {BAKERS, "--samples", "N", parse_whole, AT(bake.samples),
     "Paths for every texel, in place of --noise. 0 bakes only direct light, without sky or emission.", 0, LX_AUTO_SAMPLES - 1},
    {BAKERS, "--bounces", "N|all", parse_bounces, AT(bake.bounces), "The most reflections on the way to a texel (all).",
     1, 64},
    {BAKERS, "--texels-per-meter", "N", parse_float, AT(bake.texels_per_meter),
     "The lightmaps' density (the most that fits --max-texels).", 1e-6, HUGE_VALUE},
    {BAKERS, "--max-texels", "N", parse_whole, AT(bake.max_texels), "The texel budget for an automatic density (4e6).", 0, HUGE_VALUE},
    {BAKERS, "--resolution", "N", parse_whole, AT(bake.resolution),
     "Pins each receiver to a square of this side, a power of two from 32.", 1, UINT32_MAX},
    {BAKERS, "--page-size", "N", parse_whole, AT(bake.page_size), "The longest side of a page (4096).", ANY_WHOLE},
    {BAKERS, "--intensity", "FACTOR", parse_float, AT(bake.intensity), "Multiplies the baked light (1).", ANY_FLOAT},
    {BAKERS, "--ray-max", "METRES", parse_float, AT(bake.ray_max),
     "Past this a ray counts as reaching the sky (no limit).", ANY_FLOAT},
    {BAKERS, "--shadow-softness", "DEGREES", parse_float, AT(bake.shadow_softness_degrees),
     "The least angular radius of any light (0).", ANY_FLOAT},
    {BAKERS, "--denoise", "builtin|off", parse_choice, AT(bake.denoise), "Whether noise is filtered out (builtin)."},
    {BAKERS, "--directional", "off|on", parse_choice, AT(bake.directional),
     "Stores where light comes from, so that normal maps show (on)."},
    {BAKERS, "--probes", "off|on", parse_choice, AT(bake.probes), "Bakes probes for whatever has no lightmap (on)."},
    {BAKERS, "--reflections", "off|on", parse_choice, AT(bake.reflections),
     "Bakes reflection probes with them, for other engines (on)."},
    {BAKERS, "--reflection-size", "N", parse_whole, AT(bake.reflection_size),
     "A reflection probe's side: 64, 128, 256 or 512 (to suit the lightmaps).", ANY_WHOLE},
    {BAKERS, "--shadowmask", "off|on", parse_choice, AT(bake.shadowmask), "Bakes the shadows of mixed lights, for other engines (on)."},
    {BAKERS, "--light-groups", NULL, set_true, AT(bake.light_groups),
     "Keeps apart the light of the sun, sky, lamps and emissive surfaces."},
    {BAKERS, "--ambient-occlusion", "METRES", parse_float, AT(bake.occlusion_distance),
     "Also bakes ambient occlusion, within this distance (none).", ANY_FLOAT},
    {BAKERS, "--lightmap-uvs", "unwrap|keep", parse_choice, AT(bake.keep_uvs),
     "keep uses a mesh's TEXCOORD_1, where it has one (unwrap)."},
    {BAKE, "--only", "NAME...", add_name, AT(only), "Rebakes these nodes, and keeps the rest of a baked file's light."},
    {BAKERS, "--seed", "N", parse_whole, AT(bake.seed), "The random seed (0).", ANY_WHOLE},
    {BAKE, "--shard", "I/N", parse_shard, AT(shard), "Traces one of N shares, into a file for luxel merge.", 1, 65536},
    {BAKERS | MERGE, "--memory-budget", "BYTES", parse_bytes, AT(bake.memory_budget),
     "Working memory. What does not fit goes to disk, beside the output (1G).", 1, 1e15},
    {BAKERS | MERGE, "--ray-budget", "N", parse_whole, AT(bake.ray_budget),
     "The most rays in a dispatch (what takes a GPU 50 ms).", 1, HUGE_VALUE},
    {BAKERS | MERGE, "--max-frames-in-flight", "N", parse_whole, AT(bake.max_frames_in_flight),
     "The most batches of rays that may be queued (2).", ANY_WHOLE},

    {DRAWERS | DEMO, "--size", "WxH", parse_size, AT(size), "In pixels (1280x720).", 1, 16384},
    {DRAWERS, "--camera", "NAME|NUMBER", parse_name, AT(camera), "One of the file's cameras, numbered from 0 (the first)."},
    {DRAWERS, "--eye", "X,Y,Z", parse_point, AT(eye), "Where the camera is.", ANY_FLOAT},
    {DRAWERS, "--target", "X,Y,Z", parse_point, AT(target), "What it looks at.", ANY_FLOAT},
    {DRAWERS, "--up", "X,Y,Z", parse_direction, AT(up), "Which way is up in the image.", ANY_FLOAT},
    {DRAWERS, "--fov", "DEGREES", parse_float, AT(fov_degrees), "The vertical angle of view.", 1, 179},
    {RENDER, "--clip", "NAME|NUMBER", parse_name, AT(clip), "Poses the scene by one of its animations, numbered from 0."},
    {RENDER, "--clip-time", "SECONDS", parse_float, AT(clip_seconds),
     "The moment of that animation, or else of them all (0).", 0, HUGE_VALUE},
    {VIEW, "--clip", "NAME|NUMBER", parse_name, AT(clip), "The animation to play, numbered from 0 (0)."},
    {VIEW, "--clip-time", "SECONDS", parse_float, AT(clip_seconds), "Starts paused, at that moment of it.", 0, HUGE_VALUE},
    {RENDER, "--samples", "N", parse_whole, AT(render.samples), "Samples a pixel, in place of --quality.", 1, 1 << 20},
    {RENDER, "--frame-quality", "low|medium|high", parse_choice, AT(render.quality),
     "Below high, shows a bake as it is and traces no bounces, as other engines do (high)."},
    {RENDER, "--reference", "SAMPLES", parse_whole, AT(reference_samples),
     "Path-traces every pixel, and ignores baked light.", 1, 1 << 20},
    {RENDER, "--bounces", "N|all", parse_bounces, AT(render.bounces), "Of --reference (the bake's, or else all).", 1, 64},
    {DRAWERS, "--group-weight", "NAME=WEIGHT|R,G,B", add_group_weight, AT(weights),
     "Dims or tints a light group of a baked file. Give it once for each.", 0, 1e6},
    {DRAWERS, "--weather", "clear|overcast|cloudy|rain|storm|snow|blizzard|fog", parse_choice, AT(weather),
     "Clouds, rain, snow or fog, under whatever sky the scene has (none)."},
    {DRAWERS, "--show", "lit|albedo|normal|lightmap|texels|probes", parse_choice, AT(render.show), "Debug views (lit)."},
    {DRAWERS, "--exposure", "FACTOR", parse_float, AT(exposure),
     "Multiplies radiance for a .png, in place of metering and tone mapping.", 1e-12, HUGE_VALUE},
    {DRAWERS, "--tone-map", "none|neutral|aces|standard|agx", parse_choice, AT(tone_map),
     "How a .png's highlights roll off (neutral)."},
    {DRAWERS, "--white-balance", "auto|off|KELVIN[,TINT]", parse_white_balance, AT(white_balance),
     "The light that looks white in a .png (auto, or off with --exposure)."},

    {EXPORT, "--form", "web|lightmap|unlit|pages|engine|occlusion", parse_choice, AT(export.form),
     "For three.js; MOZ_lightmap; any viewer; images and a manifest; Godot or raylib; glTF's occlusionTexture (web)."},
    {EXPORT, "--page-format", "ktx2|exr|hdr|png|bc6h|astc", parse_choice, AT(export.page_format),
     "Of the pages form. GPUs read the last two compressed (ktx2)."},
    {EXPORT, "--mip-levels", "N", parse_whole, AT(export.mip_levels),
     "Of bc6h and astc pages. 1 has no mipmaps (as many as cost little room).", 1, 5},
    {EXPORT, "--exposure", "FACTOR", parse_float, AT(export.exposure),
     "Multiplies light that goes into eight bits (metered).", 1e-12, HUGE_VALUE},
    {EXPORT, "--tone-map", "none|neutral|aces|standard|agx", parse_choice, AT(export.tone_map),
     "How the unlit form's highlights roll off (neutral)."},
    {EXPORT, "--detail", "N", parse_whole, AT(export.detail),
     "Makes the unlit form's textures N times as fine as the lightmaps (1).", 1, 16},
    {EXPORT, "--short-indices", NULL, set_true, AT(export.short_indices),
     "Splits the lightmap, unlit or engine form's primitives, for 16-bit indices."},

    {ALL, "--device", "auto|cpu|gpu", parse_choice, AT(device), "auto takes a hardware GPU if there is one (auto)."},
    {ALL, "--gpu", "INDEX|NAME", parse_name, AT(gpu), "A GPU of luxel gpus, by index or part of its name (the best)."},
    {ALL, "--threads", "N", parse_whole, AT(threads), "Threads to work with (one a core).", 1, 1024},
    {ALL, "--report", "FILE.json", parse_path, AT(report), "Writes counts, warnings, times and peak memory."},
    {ALL, "--strict", NULL, set_true, AT(strict), "Fails on a warning, and writes nothing."},
    {ALL, "--quiet", NULL, set_true, AT(quiet), "Prints no notes, warnings or progress."},
    {ALL, "--progress", NULL, set_true, AT(progress), "Prints progress as lines, for a program to read."},
    {ALL, "--help", NULL, set_true, AT(help), "Prints this."},
};
// clang-format on

_Static_assert(COUNT_OF(flags) <= 8 * sizeof(((Options *)0)->given), "Options.given needs a bit for each flag");

static bool row_given(const Options *options, size_t row) { return options->given[row / 64] >> row % 64 & 1; }

bool flag_given(const Options *options, size_t offset) {
    for (size_t row = 0; row < COUNT_OF(flags); row++)
        if (flags[row].offset == offset && row_given(options, row)) return true;
    return false;
}

static const Flag *find_flag(unsigned commands, const char *argument) {
    static const char *const aliases[][2] = {{"-h", "--help"}, {"-q", "--quiet"}, {"--output", "-o"}};
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    argument = name;
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (!strcmp(name, aliases[i][0])) argument = aliases[i][1];
    for (size_t row = 0; row < COUNT_OF(flags); row++)
        if (flags[row].commands & commands && !strcmp(argument, flags[row].name)) return &flags[row];
    return NULL;
}

// Reads the flag at `*arguments`, and leaves that at its last argument.
static bool parse_flag(unsigned command, const char *command_name, char ***arguments, Options *options) {
    const char *argument = **arguments, *equals = strchr(argument, '='), *value = equals ? equals + 1 : NULL;
    const Flag *flag = find_flag(command, argument);
    if (!flag)
        return fail_with("%s is not a flag of %s; see luxel %s --help", argument,
                         find_flag(ALL, argument) ? "this command" : "any command", command_name);
    if (value && !flag->value) return fail_with("%s takes no value", flag->name);
    if (!value && flag->value) {
        value = *++*arguments;
        if (!value || find_flag(command, value)) return fail_with("%s needs a value: %s", flag->name, flag->value);
    }
    size_t row = (size_t)(flag - flags);
    options->given[row / 64] |= (uint64_t)1 << row % 64;
    return flag->parse(flag, value, (char *)options + flag->offset);
}

static void apply_quality(unsigned command, Options *options) {
    static const struct Preset {
        uint32_t texel_samples, max_texels, pixel_samples; // With none of the first, the noise level decides.
        float texels_per_meter;
    } usual[] = {{0, 1000000, 4, 0}, {0, 4000000, 32, 0}, {0, 16000000, 256, 0}},
      demo[] = {{16, 1000000, 2, 8}, {64, 1000000, 8, 20}, {256, 4000000, 64, 64}};
    static const float noise_percents[] = {2, 1, 0.5f};
    const struct Preset *preset = &(command == DEMO ? demo : usual)[options->quality];
    if (!GIVEN(options, bake.samples) && preset->texel_samples) options->bake.samples = preset->texel_samples;
    if (!GIVEN(options, bake.noise_percent)) options->bake.noise_percent = noise_percents[options->quality];
    if (!GIVEN(options, bake.max_texels)) options->bake.max_texels = preset->max_texels;
    if (!GIVEN(options, bake.texels_per_meter)) options->bake.texels_per_meter = preset->texels_per_meter;
    if (!GIVEN(options, render.samples)) options->render.samples = preset->pixel_samples;
    options->render.reference = GIVEN(options, reference_samples);
    if (options->render.reference) options->render.samples = options->reference_samples;
}

static bool check_combination(unsigned command, const char *command_name, const Options *options) {
    if (command & READERS && !options->scene) return fail_with("%s needs a scene: a .glb or .gltf file", command_name);
    if (command == EXPORT && !options->scene) return fail_with("export needs the .glb that luxel bake wrote");
    if (command == MERGE && !options->shard_count)
        return fail_with("merge needs the shards that luxel bake --shard wrote");
    if (command & (BAKE | RENDER | MERGE | EXPORT) && !options->output)
        return fail_with("%s needs -o %s", command_name, find_flag(command, "-o")->value);
    if (options->gpu && options->device == LX_DEVICE_CPU && command != VIEW)
        return fail_with("--gpu cannot go with --device cpu");
    if (GIVEN(options, sun_direction) && (GIVEN(options, place) || GIVEN(options, time) || GIVEN(options, sun)))
        return fail_with("--sun-direction cannot go with --place, --time or --sun, which each place the sun too");
    if (GIVEN(options, place) && GIVEN(options, sun))
        return fail_with("--place cannot go with --sun, which places the sun too");
    if (GIVEN(options, render.bounces) && !options->render.reference) return fail_with("--bounces needs --reference");
    if (GIVEN(options, bake.samples) && GIVEN(options, bake.noise_percent))
        return fail_with("--samples cannot go with --noise, which chooses each texel's samples");
    if (GIVEN(options, render.samples) && options->render.reference)
        return fail_with("--samples cannot go with --reference, which gives its own");
    lx_vec3 eye = options->eye, target = options->target;
    if (GIVEN(options, eye) && GIVEN(options, target) && eye.x == target.x && eye.y == target.y && eye.z == target.z)
        return fail_with("--eye and --target are the same point");
    return true;
}

static Options default_options(void) {
    return (Options){.quality = QUALITY_NORMAL,
                     .load = LX_DESC(lx_load_options),
                     .bake = LX_DESC(lx_bake_options),
                     .export = LX_DESC(lx_export_options),
                     .size = {1280, 720},
                     .up = {0, 1, 0},
                     .render = LX_DESC(lx_render_options)};
}

static bool read_arguments(unsigned command, const char *command_name, char **arguments, Options *options) {
    *options = default_options();
    options->arguments = arguments;
    options->load.voxels_as_meshes = !(command & DRAWERS);
    options->load.allow_lost_light = !(command & DRAWERS);
    size_t names_before = 0; // As of the latest flag.
    for (bool flags_ended = false; *arguments && !options->help; arguments++) {
        if (!flags_ended && !strcmp(*arguments, "--")) {
            flags_ended = true;
        } else if (!flags_ended && **arguments == '-') {
            names_before = options->only.count;
            if (!parse_flag(command, command_name, &arguments, options)) return false;
        } else if (command & (READERS | EXPORT) && !options->scene) {
            options->scene = *arguments;
        } else if (command ==
                   MERGE) { // The shards gather at the front of the arguments, over those that have been read.
            options->arguments[options->shard_count++] = *arguments;
            options->shards = (const char *const *)options->arguments;
        } else if (options->only.count > names_before) {
            if (!add_name(find_flag(command, "--only"), *arguments, &options->only)) return false;
        } else {
            return fail_with("%s is one word too many; see luxel %s --help", *arguments, command_name);
        }
    }
    apply_quality(command, options);
    if (command == EXPORT) options->device = LX_DEVICE_NONE; // It needs none, and a GPU takes long to start.
    return true;
}

bool parse_flags(unsigned command, const char *command_name, char **arguments, Options *options) {
    return read_arguments(command, command_name, arguments, options) &&
           (options->help || check_combination(command, command_name, options));
}

static bool affects_result(const Flag *flag) {
    return !(flag->commands & MERGE) && flag->offset != offsetof(Options, output) && flag->parse != parse_shard;
}

bool append_bake_arguments(Context *cx, const Options *options, Bytes *bytes) {
    for (char **argument = options->arguments; *argument; argument++) {
        const Flag *flag = **argument == '-' ? find_flag(BAKE, *argument) : NULL;
        bool has_value = flag && flag->value && !strchr(*argument, '=') && argument[1];
        if (!flag || affects_result(flag))
            for (int i = 0; i <= has_value; i++)
                if (!bytes_append(cx, bytes, argument[i], strlen(argument[i]) + 1)) return false;
        argument += has_value;
    }
    return true;
}

bool parse_bake_arguments(char **arguments, const Options *merge, Options *options) {
    if (!read_arguments(BAKE, "bake", arguments, options)) return false;
    if (!options->scene) return fail_with("%s: names no scene", merge->shards[0]);
    for (size_t row = 0; row < COUNT_OF(flags); row++)
        if (flags[row].commands & MERGE)
            memcpy((char *)options + flags[row].offset, (const char *)merge + flags[row].offset, flags[row].size);
    options->shard = merge->shard;
    options->shards = merge->shards;
    options->shard_count = merge->shard_count;
    return true;
}

bool check_bake_flags(lx_app *app, const Options *options) {
    if (lx_check_bake_options(app, &options->bake) == LX_OK) return true;
    const lx_error error = *lx_last_error(app);
    const Options defaults = default_options();
    // The flag at fault is the one without which the answer changes.
    for (size_t row = 0; row < COUNT_OF(flags); row++) {
        const Flag *flag = &flags[row];
        Options without = *options;
        memcpy((char *)&without + flag->offset, (const char *)&defaults + flag->offset, flag->size);
        if (row_given(options, row) && (lx_check_bake_options(app, &without.bake) == LX_OK ||
                                        strcmp(lx_last_error(app)->message, error.message) != 0))
            return fail_with("%s: %s", flag->name, error.message);
    }
    return fail_with("%s", error.message);
}

lx_bake_options bake_options_after(const Options *options, const lx_bake_options *earlier) {
    lx_bake_options merged = options->bake;
    for (size_t row = 0; row < COUNT_OF(flags); row++) {
        size_t within = flags[row].offset - offsetof(Options, bake);
        if (within < sizeof merged && !row_given(options, row) && affects_result(&flags[row]))
            memcpy((char *)&merged + within, (const char *)earlier + within, flags[row].size);
    }
    if (GIVEN(options, quality) || GIVEN(options, bake.noise_percent)) {
        merged.samples = options->bake.samples;
        merged.noise_percent = options->bake.noise_percent;
    }
    merged.texels_per_meter = options->bake.texels_per_meter;
    merged.resolution = options->bake.resolution;
    return merged;
}

void print_flags(unsigned command) {
    enum { COLUMN = 32 };
    for (size_t row = 0; row < COUNT_OF(flags); row++) {
        const Flag *flag = &flags[row];
        if (!(flag->commands & command)) continue;
        int width = printf("  %s %s", flag->name, flag->value ? flag->value : "");
        printf("%s%*s%s\n", width < COLUMN ? "" : "\n", width < COLUMN ? COLUMN - width : COLUMN, "", flag->help);
    }
}
