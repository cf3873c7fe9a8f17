// The app: creating it, its errors, its log and its device.
//
// Units: pixels and bytes.
// Ownership: an app is yours to destroy, and owns all that is made with it. Callbacks and their `user` pointers must
// outlive it.
// Threads: one call at a time on an app, from any thread. Apps share nothing. Each has its own workers, which may run
// `log`, `allocate` and the file callback; those may make no call on the app. The others run on the caller's thread.
#ifndef LUXEL_APP_H
#define LUXEL_APP_H

#include <luxel/core.h>

typedef enum lx_device_kind LX_32_BITS {
    LX_DEVICE_AUTO = 0, // A hardware GPU if there is one, else the CPU.
    LX_DEVICE_CPU = 1,
    LX_DEVICE_GPU = 2,  // Vulkan 1.2. A software driver is accepted when there is no other.
    LX_DEVICE_NONE = 3, // Loads, edits and saves, but neither renders nor bakes.
} lx_device_kind;

typedef enum lx_log_level LX_32_BITS {
    LX_LOG_INFO = 0,
    LX_LOG_WARNING = 1,
} lx_log_level;

// Receives one line, with no newline or control character. May run on a worker thread, but never on two at once.
typedef void (*lx_log_fn)(void *user, lx_log_level level, const char *line);

// Behaves as realloc, and frees when `size` is 0. Blocks are aligned to 16 bytes. Called from any thread.
typedef void *(*lx_allocate_fn)(void *user, void *block, size_t size);

// What frames can do. They are settled when the renderer starts, and all are on unless a program turns them off.
typedef enum lx_feature LX_32_BITS {
    LX_FEATURE_SHADOWS = 1 << 0, // Of lights, in frames. Bakes have theirs regardless.
    LX_FEATURE_POST_PROCESSING = 1 << 1,
    LX_FEATURE_SKELETONS = 1 << 2,
    LX_FEATURE_BONE_CONTROL = 1 << 3,
    LX_FEATURE_STENCIL = 1 << 4,
    LX_FEATURE_LIGHTMAPS = 1 << 5, // Without it, frames ignore all baked light.
    LX_FEATURE_MATERIAL_PLUGINS = 1 << 6,
    LX_FEATURE_ASYNC_PIPELINES = 1 << 7, // lx_start_renderer() compiles on a thread of its own, and returns at once.
    LX_FEATURE_DEVICE_LOST_RECOVERY = 1 << 8,
    LX_FEATURE_ALL = (1 << 9) - 1, // Of this release.
} lx_feature;

typedef enum lx_device_event LX_32_BITS {
    LX_DEVICE_EVENT_LOST = 0,
    LX_DEVICE_EVENT_RECOVERED = 1,
    LX_DEVICE_EVENT_RECOVERY_FAILED = 2,
} lx_device_event;

// Called from within the call that met the loss, and may make no call on the app. `error` is null for a recovery.
typedef void (*lx_device_event_fn)(void *user, lx_device_event event, const lx_error *error);

typedef enum lx_gpu_type LX_32_BITS {
    LX_GPU_SOFTWARE = 0,
    LX_GPU_VIRTUAL = 1,
    LX_GPU_INTEGRATED = 2,
    LX_GPU_DISCRETE = 3,
} lx_gpu_type;

typedef struct lx_gpu {
    char name[256];
    uint64_t memory_bytes;
    lx_gpu_type type;
    bool usable;     // It has all that Luxel needs of Vulkan.
    bool is_default; // LX_DEVICE_GPU takes it when none is named. LX_DEVICE_AUTO does too, unless it is software.
} lx_gpu;

#define LX_MAX_GPUS 32

// Lists this machine's GPUs in the order of their indices, and returns how many it wrote: 0 without a Vulkan driver.
// It needs no app, and may be called from any thread.
LX_API uint32_t lx_list_gpus(lx_gpu *gpus, uint32_t capacity);

typedef struct lx_app_desc {
    uint32_t struct_size;
    lx_device_kind device;
    uint32_t width, height; // Of a frame, in pixels, from 1 to 16384.
    uint32_t threads;       // The caller's included, up to 1024. 0 uses every core.
    bool validate_gpu;      // Runs under Vulkan's validation layers, and turns what they find into errors.
    lx_log_fn log;          // Null discards the log.
    void *log_user;
    lx_allocate_fn allocate; // Null uses the C library's.
    void *allocate_user;
    uint32_t features;               // Of lx_feature.
    uint64_t required_memory_bytes;  // A device that has less is not taken.
    const char *pipeline_cache_path; // A file that keeps the GPU's compiled kernels from run to run, or null.
    lx_device_event_fn device_event;
    void *device_event_user;
    // Which GPU of lx_list_gpus(): its index, such as "1", or part of its name in any case, such as "radeon" or "4090".
    // Null takes the most capable. With one named, LX_DEVICE_AUTO is LX_DEVICE_GPU.
    const char *gpu;
} lx_app_desc;
#define lx_app_desc_DEFAULTS LX_SIZED(lx_app_desc), .width = 1280, .height = 720, .features = LX_FEATURE_ALL

// Returns null on failure and fills in `error`. Either argument may be null.
LX_API lx_app *lx_app_create(const lx_app_desc *desc, lx_error *error);

// Frees everything that the app owns. Accepts null.
LX_API void lx_app_destroy(lx_app *app);

// What it was made with, but for the size and the features, which are as they are now. The strings are the app's.
LX_API lx_status lx_get_app_desc(lx_app *app, lx_app_desc *desc);

// Why the latest failed call failed, or LX_OK if none has. Success does not clear it, so one look can check a run of
// calls; but a search or a read that finds nothing fails too. Never null, and the app's own: copy it to keep it.
LX_API const lx_error *lx_last_error(const lx_app *app);

typedef struct lx_app_info {
    uint32_t struct_size;
    lx_device_kind device;   // Never LX_DEVICE_AUTO.
    const char *device_name; // Owned by the app.
    uint32_t threads;
    uint32_t warnings;   // How many have been logged.
    uint64_t live_bytes; // Host memory that Luxel itself holds, now and at most.
    uint64_t peak_bytes;
    uint32_t features;
    bool started;
    uint64_t device_memory_bytes;
} lx_app_info;
#define lx_app_info_DEFAULTS LX_SIZED(lx_app_info)

LX_API lx_status lx_get_app_info(lx_app *app, lx_app_info *info);

// Turns features on. Once the renderer has started, one that is off is LX_ERROR_TOO_LATE.
LX_API lx_status lx_require_features(lx_app *app, uint32_t features);

// Code that joins in every frame. Each function may be null. The first two may change the world, but not draw.
typedef struct lx_extension {
    uint32_t struct_size;
    uint32_t required_features;
    const char *name;
    lx_status (*before_frame)(void *user, lx_app *app); // Anything but LX_OK fails the frame.
    lx_status (*after_frame)(void *user, lx_app *app);
    void (*destroy)(void *user); // As the app is destroyed.
    void *user;
} lx_extension;
#define lx_extension_DEFAULTS LX_SIZED(lx_extension)

// Extensions are called in the order in which they were added.
LX_API lx_status lx_add_extension(lx_app *app, const lx_extension *extension);

typedef enum lx_file_access LX_32_BITS {
    LX_FILE_READ = 0,
    LX_FILE_WRITE = 1,
} lx_file_access;

// Returns null to allow the access. Anything else is the reason to refuse it, which the call gives as its LX_ERROR_IO.
// May run on a worker thread, but never on two at once, nor beside the log.
typedef const char *(*lx_file_fn)(void *user, lx_file_access access, const char *path);

// The app calls it before it opens a file, such as a buffer or an image that a scene names. So a program can list what
// a scene depends on, and keep an output from replacing an input. Null removes it.
LX_API lx_status lx_set_file_callback(lx_app *app, lx_file_fn callback, void *user);

// Loses the device as a driver's reset would, so that a program can test its handling of that.
LX_API lx_status lx_inject_device_loss(lx_app *app);

#endif
