// What every other header shares: errors, vectors, ids and descriptors.
//
// Units: space is glTF's: right-handed, +Y up, in metres. Angles are degrees, times seconds, and colours linear RGB.
// Ownership: what a call is given is copied, but for callbacks' `user` pointers. A pointer that it gives out is never
// yours to free.
// Threads: one call at a time on an app, from any thread. The calls here take no app, and are always safe.
#ifndef LUXEL_CORE_H
#define LUXEL_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LX_VERSION "0.2.0" // The version of these headers.

// How a function is exported. A program on Windows imports it from luxel.dll.
#if !defined(_WIN32)
#define LX_VISIBLE __attribute__((visibility("default")))
#elif defined(LX_BUILDING_LIBRARY)
#define LX_VISIBLE __declspec(dllexport)
#else
#define LX_VISIBLE __declspec(dllimport)
#endif

// Every enum has 32 bits, and may hold values that a later release adds.
#ifdef __cplusplus
#define LX_API extern "C" LX_VISIBLE
#define LX_32_BITS : uint32_t
#else
#define LX_API LX_VISIBLE
#define LX_32_BITS
#endif

// The LX_VERSION of the library that the program runs with. Never freed.
LX_API const char *lx_get_version(void);

// Every way in which a call can fail: its name, its number, and what it means.
#define LX_STATUSES(X)                                                                     \
    X(LX_OK, 0, "success")                                                                 \
    X(LX_ERROR_INVALID_ARGUMENT, 1, "an argument or a descriptor's field is out of range") \
    X(LX_ERROR_STALE_ID, 2, "an id is null, or names something that has been destroyed")   \
    X(LX_ERROR_NOT_FOUND, 3, "no such file, entity or component")                          \
    X(LX_ERROR_OUT_OF_MEMORY, 4, "an allocation failed, on the host or on the device")     \
    X(LX_ERROR_IO, 5, "a file could not be read or written")                               \
    X(LX_ERROR_BAD_FILE, 6, "a file is cut off, damaged or of another kind")               \
    X(LX_ERROR_UNSUPPORTED, 7, "a file needs something that Luxel does not implement")     \
    X(LX_ERROR_LIMIT, 8, "an input passes one of the documented limits")                   \
    X(LX_ERROR_FORBIDDEN_URI, 9, "a file refers to something outside its own folder")      \
    X(LX_ERROR_NO_DEVICE, 10, "the device that was asked for is not there")                \
    X(LX_ERROR_DEVICE_LOST, 11, "the device failed while it was working")                  \
    X(LX_ERROR_NOTHING_TO_DO, 12, "there is no frame to read, or no bake to finish")       \
    X(LX_ERROR_CANCELLED, 13, "the progress callback asked to stop")                       \
    X(LX_ERROR_TOO_LATE, 14, "a feature was asked for after the renderer had started")     \
    X(LX_ERROR_STALE_LIGHTMAP, 15, "an entity has changed since its lightmap was baked")   \
    X(LX_ERROR_BUSY, 16, "a stepped bake or a frame is under way already")

#define LX_STATUS_ENUMERATOR(name, number, meaning) name = (number),
// The result of a call. LX_STATUSES lists the values.
typedef enum lx_status LX_32_BITS { LX_STATUSES(LX_STATUS_ENUMERATOR) } lx_status;
typedef char lx_needs_enums_of_32_bits[sizeof(lx_status) == 4 ? 1 : -1]; // So no -fshort-enums.

// A call that can fail returns an lx_status, or else a null id or pointer. lx_last_error() then has the message.
// A pointer may be null only where a comment says so, or where it is to options or a shape: that gives the defaults.
typedef struct lx_error {
    lx_status status;  // What kind of failure it was.
    char message[508]; // One line of UTF-8, free of control characters, that names the file or field and the cause.
} lx_error;

// The enumerator's name, such as "LX_ERROR_IO". Never null.
LX_API const char *lx_status_name(lx_status status);

// A point or a vector in 2D.
typedef struct lx_vec2 {
    float x, y; // Its components.
} lx_vec2;

// A point, a vector or a linear RGB colour.
typedef struct lx_vec3 {
    float x, y, z; // Its components, or red, green and blue.
} lx_vec3;

// Four numbers, most often a linear RGB colour and its alpha.
typedef struct lx_vec4 {
    float x, y, z, w; // Its components, or red, green, blue and alpha.
} lx_vec4;

// A rotation, as a quaternion. {0, 0, 0, 1} is no rotation.
typedef struct lx_quat {
    float x, y, z, w; // The vector part, and then the scalar part.
} lx_quat;

// An axis-aligned box.
typedef struct lx_bounds {
    lx_vec3 min, max; // Its lowest and highest corners, in metres.
} lx_bounds;

// Owns a world, its assets and a device. Calls on one app must not overlap; separate apps share nothing.
typedef struct lx_app lx_app;

// Told the current stage of some long work, and how much of the whole is done, from 0 to 1. Returns false to cancel.
// It runs on the caller's thread, and of the calls on the app may make only lx_get_app_info().
typedef bool (*lx_progress_fn)(void *user, const char *stage, float fraction);

// Ids are small values that belong to one app. All zeros is null, and a stale id is an error, never a crash.
#define LX_DECLARE_ID(name)  \
    typedef struct name {    \
        uint32_t index;      \
        uint32_t generation; \
    } name /* NOLINT(bugprone-macro-parentheses): a type's name */

// Whether an id is null.
#define LX_IS_NULL(id) ((id).generation == 0)

// Whether two ids are equal. It evaluates each twice.
#define LX_IS_SAME(a, b) ((a).index == (b).index && (a).generation == (b).generation)

// An entity of the app's world.
LX_DECLARE_ID(lx_entity);

// A mesh asset.
LX_DECLARE_ID(lx_mesh);

// A material asset.
LX_DECLARE_ID(lx_material);

// A texture asset.
LX_DECLARE_ID(lx_texture);

// A light profile asset, from an IES file.
LX_DECLARE_ID(lx_light_profile);

// A loaded scene file.
LX_DECLARE_ID(lx_model_asset);

// A struct that begins with `struct_size` is a descriptor. LX_DESC lays the size and the defaults under the fields
// that you name, so zero means zero, and a field that a later release adds gets its default:
//
//     lx_set_light(app, bulb, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 130));
//
// Results are descriptors too: pass `&LX_DESC(lx_light)`, or a variable that began as one, to be filled in.
// A field whose comment names no default has zero, false or null. Any other struct is a plain value.
#ifndef __cplusplus
#define LX_DESC(...) LX_RESCANNED(LX_DESC_EXPANDED(__VA_ARGS__, ))
#define LX_RESCANNED(text) text // MSVC would otherwise pass all of the arguments as one.
#define LX_DESC_EXPANDED(type, ...) LX_OVERRIDING(((type){type##_DEFAULTS, __VA_ARGS__}))
#define LX_SIZED(type) .struct_size = sizeof(type)

// Naming a field overrides its default, which -Wextra would report. This silences that within one descriptor. In the
// middle of an expression, gcc takes a pragma only inside a struct.
#define LX_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define LX_OVERRIDING(literal)       \
    LX_PRAGMA(clang diagnostic push) \
    LX_PRAGMA(clang diagnostic ignored "-Winitializer-overrides") literal LX_PRAGMA(clang diagnostic pop)
#elif defined(__GNUC__)
#define LX_OVERRIDING(literal)                                                             \
    __builtin_choose_expr(sizeof(struct {                                                  \
                              LX_PRAGMA(GCC diagnostic push)                               \
                              LX_PRAGMA(GCC diagnostic ignored "-Woverride-init") char on; \
                          }),                                                              \
                          literal, sizeof(struct {                                         \
                              LX_PRAGMA(GCC diagnostic pop)                                \
                              char off;                                                    \
                          }))
#else
#define LX_OVERRIDING(literal) literal
#endif
#endif

// LX_DESC for C++ and for bindings: lx_get_defaults("lx_light", &light, sizeof light).
// Returns LX_ERROR_INVALID_ARGUMENT for a name that is no descriptor's, or a size that is not its own.
LX_API lx_status lx_get_defaults(const char *type_name, void *descriptor, size_t size);

#endif
