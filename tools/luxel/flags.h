// The command line. A new flag is a field here and a row in flags.c.
#pragma once

#include "base/array.h"

#include <luxel/luxel.h>

enum { BAKE = 1, RENDER = 2, INFO = 4, DEMO = 8, MERGE = 16, EXPORT = 32, VIEW = 64 }; // Commands, as bits.

typedef enum Quality { QUALITY_DRAFT, QUALITY_NORMAL, QUALITY_FINAL } Quality;

typedef struct Sky {
    lx_vec3 nits;
    const char *path; // Of an image, or null.
} Sky;

typedef struct Sun {
    lx_vec3 toward;
    float lux;
} Sun;

// A bearing and a height in degrees, or else a vector.
typedef struct SunDirection {
    bool is_vector;
    lx_vec3 values;
} SunDirection;

typedef struct Date {
    uint32_t year, month, day;
} Date;

typedef struct Size {
    uint32_t width, height;
} Size;

typedef struct WhiteBalance {
    bool automatic;
    float kelvin, tint; // As in lx_environment.
} WhiteBalance;

typedef struct Shard {
    uint32_t index, count; // Both 0 for a whole bake.
} Shard;

typedef struct Patterns {
    const char *at[1024];
    size_t count;
} Patterns;

typedef struct GroupWeights {
    lx_light_group at[64];
    size_t count;
} GroupWeights;

typedef struct Options {
    char **arguments; // Those that were read.
    const char *scene, *output, *report;
    lx_device_kind device;
    const char *gpu;
    uint32_t threads;
    bool help, quiet, strict, progress;
    Quality quality;

    Sky sky;
    float sky_intensity, sky_rotation_degrees;
    Sun sun;
    float time;
    lx_daylight daylight; // But for the next three, and the hour.
    SunDirection sun_direction;
    lx_vec2 place;
    Date date;
    lx_load_options load;

    lx_bake_options bake;
    Shard shard;
    const char *const *shards; // To be merged.
    uint32_t shard_count;
    Patterns only;

    lx_export_options export;

    const char *clip;
    float clip_seconds;
    Size size;
    const char *camera;
    lx_vec3 eye, target, up;
    float fov_degrees, exposure;
    lx_tone_map tone_map;
    WhiteBalance white_balance;
    uint32_t reference_samples;
    lx_render_options render;
    GroupWeights weights;
    lx_weather weather;

    uint64_t given[2]; // A bit for each flag.
} Options;

// Reads the arguments after the command's name. On wrong usage it prints the one line, and is false.
bool parse_flags(unsigned command, const char *command_name, char **arguments, Options *options);

// Appends the arguments that affect a bake's result, each ended by a 0: all but the flags that a merge has for itself.
bool append_bake_arguments(Context *cx, const Options *options, Bytes *bytes);
// Reads those arguments, and takes the rest from the merge's own options.
bool parse_bake_arguments(char **arguments, const Options *merge, Options *options);

// The library alone knows the ranges of bake options. This names the flag that it refuses.
bool check_bake_flags(lx_app *app, const Options *options);

// Takes from an earlier bake the options that no flag has set, but for the size of the lightmaps.
lx_bake_options bake_options_after(const Options *options, const lx_bake_options *earlier);

void print_flags(unsigned command);

bool flag_given(const Options *options, size_t offset);
#define GIVEN(options, field) flag_given(options, offsetof(Options, field))
