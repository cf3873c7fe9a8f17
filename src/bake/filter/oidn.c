// Intel's Open Image Denoise, loaded at run time.
//
// It sees pages as pictures, and knows nothing of charts or walls. So its result is held close to the built-in
// denoiser's, which cannot leak.
#include "bake/stages.h"
#include "base/pool.h"

#include <dlfcn.h>

#define LIBRARY "libOpenImageDenoise.so.2"
#define LEEWAY 0.3f // The most by which the two may differ.

enum { OIDN_DEVICE_TYPE_CPU = 1, OIDN_FORMAT_FLOAT3 = 3 };

#define OIDN_FUNCTIONS(X)                                                                                 \
    X(void *, NewDevice, int type)                                                                        \
    X(void, SetDeviceInt, void *device, const char *name, int value)                                      \
    X(void, SetDeviceBool, void *device, const char *name, bool value)                                    \
    X(void, CommitDevice, void *device)                                                                   \
    X(int, GetDeviceError, void *device, const char **message)                                            \
    X(void, ReleaseDevice, void *device)                                                                  \
    X(void *, NewFilter, void *device, const char *type)                                                  \
    X(void, SetSharedFilterImage, void *filter, const char *name, void *pixels, int format, size_t width, \
      size_t height, size_t offset, size_t pixel_stride, size_t row_stride)                               \
    X(void, SetFilterInt, void *filter, const char *name, int value)                                      \
    X(void, CommitFilter, void *filter)                                                                   \
    X(void, ExecuteFilter, void *filter)                                                                  \
    X(void, ReleaseFilter, void *filter)

typedef struct Oidn {
    void *library, *device;
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses): a declaration
    OIDN_FUNCTIONS(DECLARE)
} Oidn;

static void oidn_close(Oidn *oidn) {
    if (oidn->device) oidn->ReleaseDevice(oidn->device);
    if (oidn->library) dlclose(oidn->library);
}

static bool oidn_check(Context *cx, const Oidn *oidn) {
    const char *message = NULL;
    return !oidn->GetDeviceError(oidn->device, &message) ||
           fail(cx, LX_ERROR_UNSUPPORTED, "Open Image Denoise: %s", message ? message : "failed");
}

static bool oidn_open(Context *cx, Oidn *oidn) {
    oidn->library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    bool found = oidn->library != NULL;
#define FIND(result, name, ...) found = found && (oidn->name = dlsym(oidn->library, "oidn" #name));
    OIDN_FUNCTIONS(FIND)
    if (!found)
        return fail(cx, LX_ERROR_NOT_FOUND,
                    "Open Image Denoise (" LIBRARY
                    ") is not installed: get it with `micromamba create -p DIR -c conda-forge openimagedenoise` "
                    "and add DIR/lib to LD_LIBRARY_PATH, or use the built-in denoiser");
    oidn->device = oidn->NewDevice(OIDN_DEVICE_TYPE_CPU);
    if (!oidn->device)
        return oidn_check(cx, oidn) && fail(cx, LX_ERROR_UNSUPPORTED, "Open Image Denoise does not run on this CPU");
    oidn->SetDeviceInt(oidn->device, "numThreads", (int)pool_threads(cx->pool));
    oidn->SetDeviceBool(oidn->device, "setAffinity", false);
    oidn->CommitDevice(oidn->device);
    return oidn_check(cx, oidn);
}

bool check_oidn(Context *cx) {
    SCOPED(oidn_close) Oidn oidn = {0};
    return oidn_open(cx, &oidn);
}

bool filter_with_oidn(Context *cx, Bake *bake, Float4 *light) {
    SCOPED(oidn_close) Oidn oidn = {0};
    if (!oidn_open(cx, &oidn)) return false;
    for (uint32_t i = 0; i < bake->lighting->page_count; i++) {
        size_t width = bake->lighting->pages[i].width, height = bake->lighting->pages[i].height;
        void *filter = oidn.NewFilter(oidn.device, "RTLightmap");
        if (filter) {
            oidn.SetSharedFilterImage(filter, "color", light, OIDN_FORMAT_FLOAT3, width, height, 0, sizeof *light, 0);
            oidn.SetSharedFilterImage(filter, "output", light, OIDN_FORMAT_FLOAT3, width, height, 0, sizeof *light, 0);
            oidn.SetFilterInt(filter, "maxMemoryMB", 512); // Fixed, since its tiles shape its result.
            oidn.CommitFilter(filter);
            oidn.ExecuteFilter(filter);
            oidn.ReleaseFilter(filter);
        }
        if (!oidn_check(cx, &oidn) || !scheduler_go_on(cx, &bake->scheduler)) return false;
        light += width * height;
    }
    return true;
}

typedef struct Filtered {
    const Bake *bake;
    Float4 *light;
} Filtered;

static vec4 noisy_light(const Bake *bake, int cell) {
    vec4 sum = {0};
    for (uint32_t layer = PASS_DIRECT; layer <= PASS_INDIRECT; layer++)
        if (pass_is_noisy(bake, layer)) sum += unpack4(bake->layers[layer][cell]);
    return sum;
}

static void add_passes(void *user, const Tile *tile) {
    const Filtered *filtered = user;
    FOR_EACH_CELL(tile) filtered->light[cell] = pack4(noisy_light(filtered->bake, cell));
}

static void replace_layers(void *user, const Tile *tile) {
    const Filtered *filtered = user;
    const Bake *bake = filtered->bake;
    FOR_EACH_CELL(tile) {
        vec4 builtin = noisy_light(bake, cell);
        vec3 leeway = min3(builtin * LEEWAY, builtin * 0.03f + 4 * sqrtf(maxf(builtin[3], 0)));
        vec3 light = min3(max3(unpack4(filtered->light[cell]), builtin - leeway), builtin + leeway);
        for (uint32_t layer = PASS_DIRECT; layer <= PASS_INDIRECT; layer++) {
            if (!pass_is_noisy(bake, layer)) continue;
            bake->layers[layer][cell] = pack4(light);
            light = splat3(0);
        }
    }
}

bool denoise_with_oidn(Context *cx, Bake *bake) {
    Filtered filtered = {bake, NEW_CELLS(cx, bake, Float4)};
    bool done = filtered.light && for_each_tile(cx, bake, add_passes, &filtered) && dilate(cx, bake, filtered.light) &&
                filter_with_oidn(cx, bake, filtered.light) && denoise_passes(cx, bake) &&
                for_each_tile(cx, bake, replace_layers, &filtered);
    spill_release(&bake->scratch, filtered.light);
    return done;
}
