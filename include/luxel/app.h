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

// Where an app renders and bakes.
typedef enum lx_device_kind LX_32_BITS {
    LX_DEVICE_AUTO = 0, // A hardware GPU if there is one, else the CPU.
    LX_DEVICE_CPU = 1,  // The app's threads.
    LX_DEVICE_GPU = 2,  // Vulkan 1.2. A software driver is accepted when there is no other.
    LX_DEVICE_NONE = 3, // Loads, edits and saves, but neither renders nor bakes.
} lx_device_kind;

// How serious a line of the log is.
typedef enum lx_log_level LX_32_BITS {
    LX_LOG_INFO = 0,    // What was done or chosen.
    LX_LOG_WARNING = 1, // Something that is probably not what was meant. The call goes on.
} lx_log_level;

// Receives one line, with no newline or control character. May run on a worker thread, but never on two at once.
typedef void (*lx_log_fn)(void *user, lx_log_level level, const char *line);

// Behaves as realloc, and frees when `size` is 0. Blocks are aligned to 16 bytes. Called from any thread.
typedef void *(*lx_allocate_fn)(void *user, void *block, size_t size);

// What frames can do, as bits. They are fixed when the renderer starts, and all are on by default.
typedef enum lx_feature LX_32_BITS {
    LX_FEATURE_SHADOWS = 1 << 0,          // Of lights, in frames. Bakes have theirs regardless.
    LX_FEATURE_POST_PROCESSING = 1 << 1,  // Bloom and SMAA, through lx_post_process.
    LX_FEATURE_SKELETONS = 1 << 2,        // Skinning.
    LX_FEATURE_BONE_CONTROL = 1 << 3,     // Taking bones from clips, with lx_set_bone_control().
    LX_FEATURE_STENCIL = 1 << 4,          // The mask of lx_read_stencil().
    LX_FEATURE_LIGHTMAPS = 1 << 5,        // Without it, frames ignore all baked light.
    LX_FEATURE_MATERIAL_PLUGINS = 1 << 6, // Materials that name a plugin.
    LX_FEATURE_ASYNC_PIPELINES = 1 << 7,  // lx_start_renderer() compiles on a thread of its own, and returns at once.
    LX_FEATURE_DEVICE_LOST_RECOVERY = 1 << 8, // A device that is lost is replaced, and the world is sent to it again.
    LX_FEATURE_UBERSHADERS = 1 << 9,          // Starting also compiles kernels for what the world does not hold yet.
    LX_FEATURE_ALL = (1 << 10) - 1,           // Every feature of this release.
} lx_feature;

// What has happened to an app's device.
typedef enum lx_device_event LX_32_BITS {
    LX_DEVICE_EVENT_LOST = 0,            // It has stopped working, as after a driver's reset.
    LX_DEVICE_EVENT_RECOVERED = 1,       // A new device has taken its place.
    LX_DEVICE_EVENT_RECOVERY_FAILED = 2, // No new device could be opened.
} lx_device_event;

// Called from within the call that met the loss, and may make no call on the app. `error` is null for a recovery.
typedef void (*lx_device_event_fn)(void *user, lx_device_event event, const lx_error *error);

// The kind of a GPU, as Vulkan reports it.
typedef enum lx_gpu_type LX_32_BITS {
    LX_GPU_SOFTWARE = 0,   // A driver that runs on the CPU, such as lavapipe.
    LX_GPU_VIRTUAL = 1,    // A virtual machine's.
    LX_GPU_INTEGRATED = 2, // Built into the processor, and sharing its memory.
    LX_GPU_DISCRETE = 3,   // A separate card.
} lx_gpu_type;

// A GPU that Vulkan offers.
typedef struct lx_gpu {
    char name[256];        // The driver's name for it.
    uint64_t memory_bytes; // The size of its memory.
    lx_gpu_type type;      // Its kind.
    bool usable;           // It has all that Luxel needs of Vulkan.
    bool is_default;       // LX_DEVICE_GPU takes it when none is named. LX_DEVICE_AUTO does too, unless it is software.
} lx_gpu;

// The most GPUs that lx_list_gpus() lists.
#define LX_MAX_GPUS 32

// Lists this machine's GPUs in the order of their indices, and returns how many it wrote: 0 without a Vulkan driver.
// It needs no app, and may be called from any thread.
LX_API uint32_t lx_list_gpus(lx_gpu *gpus, uint32_t capacity);

// How to create an app.
typedef struct lx_app_desc {
    uint32_t struct_size;            // Set by LX_DESC.
    lx_device_kind device;           // Where it renders and bakes. Default: LX_DEVICE_AUTO.
    uint32_t width, height;          // The size of a frame, in pixels, from 1 to 16384. Default: 1280 and 720.
    uint32_t threads;                // How many threads work, the caller's included, up to 1024. 0 uses every core.
    bool validate_gpu;               // Runs under Vulkan's validation layers, and turns what they find into errors.
    lx_log_fn log;                   // Receives the log. Null discards it.
    void *log_user;                  // Passed to `log`.
    lx_allocate_fn allocate;         // Allocates the app's memory. Null uses the system's allocators.
    void *allocate_user;             // Passed to `allocate`.
    uint32_t features;               // Bits of lx_feature. Default: LX_FEATURE_ALL.
    uint64_t required_memory_bytes;  // A device that has less memory is not chosen.
    const char *pipeline_cache_path; // A file that keeps the GPU's compiled kernels from run to run, or null.
    lx_device_event_fn device_event; // Told when the device is lost or replaced. May be null.
    void *device_event_user;         // Passed to `device_event`.
    // Which GPU of lx_list_gpus(): its index, such as "1", or part of its name in any case, such as "radeon" or "4090".
    // Null takes the most capable. With one named, LX_DEVICE_AUTO is LX_DEVICE_GPU.
    const char *gpu;
    // lx_app_create() returns while the device is still starting, which takes a GPU tenths of a second. Loading and
    // the layout of lx_bake_all() go on meanwhile. A device that cannot be had then fails each call that needs one.
    bool async_device;
} lx_app_desc;
#define lx_app_desc_DEFAULTS LX_SIZED(lx_app_desc), .width = 1280, .height = 720, .features = LX_FEATURE_ALL

// Creates an app. On failure it returns null and fills in `error`. Either argument may be null.
LX_API lx_app *lx_app_create(const lx_app_desc *desc, lx_error *error);

// Frees everything that the app owns. Accepts null.
LX_API void lx_app_destroy(lx_app *app);

// Reads what the app was created with, but with the current size and features. The strings are the app's.
LX_API lx_status lx_get_app_desc(lx_app *app, lx_app_desc *desc);

// Why the latest failed call failed, or LX_OK if none has. Success does not clear it, so one look can check a run of
// calls; but a search or a read that finds nothing fails too. Never null, and the app's own: copy it to keep it.
LX_API const lx_error *lx_last_error(const lx_app *app);

// The state of an app.
typedef struct lx_app_info {
    uint32_t struct_size;         // Set by LX_DESC.
    lx_device_kind device;        // The kind of device in use. Never LX_DEVICE_AUTO.
    const char *device_name;      // Its name, which the app owns.
    uint32_t threads;             // How many threads work, the caller's included.
    uint32_t warnings;            // How many warnings have been logged.
    uint64_t live_bytes;          // Host memory that Luxel itself holds now.
    uint64_t peak_bytes;          // The most that `live_bytes` has been.
    uint32_t features;            // The bits of lx_feature that are on.
    bool started;                 // Whether the renderer has started.
    uint64_t device_memory_bytes; // The size of the device's memory, or 0 with no device.
} lx_app_info;
#define lx_app_info_DEFAULTS LX_SIZED(lx_app_info)

// Reads the app's state.
LX_API lx_status lx_get_app_info(lx_app *app, lx_app_info *info);

// Turns features on. Once the renderer has started, one that is off is LX_ERROR_TOO_LATE.
LX_API lx_status lx_require_features(lx_app *app, uint32_t features);

// Hooks that run round every frame. Each may be null. The first two may change the world, but not draw.
typedef struct lx_extension {
    uint32_t struct_size;       // Set by LX_DESC.
    uint32_t required_features; // Bits of lx_feature, which are turned on as by lx_require_features().
    const char *name;           // For error messages. May be null.
    lx_status (*before_frame)(void *user, lx_app *app); // Called before each frame. Anything but LX_OK fails the frame.
    lx_status (*after_frame)(void *user, lx_app *app);  // Called after each frame.
    void (*destroy)(void *user);                        // Called as the app is destroyed.
    void *user;                                         // Passed to each hook.
} lx_extension;
#define lx_extension_DEFAULTS LX_SIZED(lx_extension)

// Adds hooks to the app. Extensions are called in the order in which they were added.
LX_API lx_status lx_add_extension(lx_app *app, const lx_extension *extension);

// What the app is about to do with a file.
typedef enum lx_file_access LX_32_BITS {
    LX_FILE_READ = 0,  // Read it.
    LX_FILE_WRITE = 1, // Create, change, replace or remove it.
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
