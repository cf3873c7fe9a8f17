// Intel's Open Image Denoise, loaded at run time, for denoising another baker's pages as its users would.
#pragma once

#include "asset/lighting.h"
#include "base/pool.h"

#include <dlfcn.h>

#define LIBRARY "libOpenImageDenoise.so.2"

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
#define LOAD(result, name, ...) found = found && (oidn->name = dlsym(oidn->library, "oidn" #name));
    OIDN_FUNCTIONS(LOAD)
    if (!found)
        return fail(cx, LX_ERROR_NOT_FOUND,
                    "Open Image Denoise (" LIBRARY
                    ") is not installed: get it with `micromamba create -p DIR -c conda-forge openimagedenoise` "
                    "and add DIR/lib to LD_LIBRARY_PATH");
    oidn->device = oidn->NewDevice(OIDN_DEVICE_TYPE_CPU);
    if (!oidn->device)
        return oidn_check(cx, oidn) && fail(cx, LX_ERROR_UNSUPPORTED, "Open Image Denoise does not run on this CPU");
    oidn->SetDeviceInt(oidn->device, "numThreads", (int)pool_threads(cx->pool));
    oidn->SetDeviceBool(oidn->device, "setAffinity", false);
    oidn->CommitDevice(oidn->device);
    return oidn_check(cx, oidn);
}

static bool check_oidn(Context *cx) {
    SCOPED(oidn_close) Oidn oidn = {0};
    return oidn_open(cx, &oidn);
}

static bool filter_with_oidn(Context *cx, const BakedLighting *lighting, Float4 *light) {
    SCOPED(oidn_close) Oidn oidn = {0};
    if (!oidn_open(cx, &oidn)) return false;
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        size_t width = lighting->pages[i].width, height = lighting->pages[i].height;
        void *filter = oidn.NewFilter(oidn.device, "RTLightmap");
        if (filter) {
            oidn.SetSharedFilterImage(filter, "color", light, OIDN_FORMAT_FLOAT3, width, height, 0, sizeof *light, 0);
            oidn.SetSharedFilterImage(filter, "output", light, OIDN_FORMAT_FLOAT3, width, height, 0, sizeof *light, 0);
            oidn.SetFilterInt(filter, "maxMemoryMB", 512); // Fixed, since its tiles shape its result.
            oidn.CommitFilter(filter);
            oidn.ExecuteFilter(filter);
            oidn.ReleaseFilter(filter);
        }
        if (!oidn_check(cx, &oidn)) return false;
        light += width * height;
    }
    return true;
}
