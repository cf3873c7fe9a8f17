// The app: creating it, its errors, its log and its device.
#ifndef LUXEL_APP_H
#define LUXEL_APP_H

#include <luxel/core.h>

typedef enum lx_device_kind {
    LX_DEVICE_AUTO, // A hardware GPU if there is one, else the CPU.
    LX_DEVICE_CPU,
    LX_DEVICE_GPU,  // Vulkan 1.2. A software driver is accepted when there is no other.
    LX_DEVICE_NONE, // Loads, edits and saves, but neither renders nor bakes.
} lx_device_kind;

typedef enum lx_log_level { LX_LOG_INFO, LX_LOG_WARNING } lx_log_level;

// Receives one line, with no newline or control character. May run on a worker thread, but never on two at once.
typedef void (*lx_log_fn)(void *user, lx_log_level level, const char *line);

// Behaves as realloc, and frees when `size` is 0. Blocks are aligned to 16 bytes. Called from any thread.
typedef void *(*lx_allocate_fn)(void *user, void *block, size_t size);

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
} lx_app_desc;
#define lx_app_desc_DEFAULTS LX_SIZED(lx_app_desc), .width = 1280, .height = 720

// Returns null on failure and fills in `error`. Either argument may be null.
LX_API lx_app *lx_app_create(const lx_app_desc *desc, lx_error *error);

// Frees everything that the app owns. Accepts null.
LX_API void lx_app_destroy(lx_app *app);

// Why the latest failed call failed. Valid until the next call on the app.
LX_API const lx_error *lx_last_error(const lx_app *app);

typedef struct lx_app_info {
    uint32_t struct_size;
    lx_device_kind device;   // Never LX_DEVICE_AUTO.
    const char *device_name; // Owned by the app.
    uint32_t threads;
    uint32_t warnings;   // How many have been logged.
    uint64_t live_bytes; // Host memory that Luxel itself holds, now and at most.
    uint64_t peak_bytes;
} lx_app_info;
#define lx_app_info_DEFAULTS LX_SIZED(lx_app_info)

LX_API lx_status lx_get_app_info(lx_app *app, lx_app_info *info);

#endif
