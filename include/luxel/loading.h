// Loading from memory, and in the background.
//
// Units: bytes.
// Ownership: a source is copied, unless it says that its bytes are borrowed. A load is yours to finish or to cancel,
// and destroying the app cancels those that are left.
// Threads: one call at a time on an app, from any thread. Loads in the background run on a thread of the app's, one
// after another. Their errors, and their lines of the log, come from the call that finishes them.
#ifndef LUXEL_LOADING_H
#define LUXEL_LOADING_H

#include <luxel/assets.h>
#include <luxel/overlay.h>

// Finds a file that a scene in memory names, such as a .gltf's buffers and images, or a .obj's materials. `path` is
// that name, unescaped and joined to the folder of the source's `path`, with forward slashes and no "." or "..".
// Returns the file's bytes and sets `size`, or returns null if there is no such file. The bytes are copied at once, so
// the next call may reuse them. For a load in the background it runs on another thread, and may make no call on the
// app.
typedef const void *(*lx_find_file_fn)(void *user, const char *path, uint64_t *size);

// A file, on a disk or in memory.
typedef struct lx_source {
    uint32_t struct_size; // Set by LX_DESC.
    // A load in the background uses `data` in place, so it must last until that is finished or cancelled.
    bool borrowed;
    // The file's path. With `data` it is only a name, which tells the format and the folder, and may be null but for
    // OBJ.
    const char *path;
    const void *data;          // The file's bytes, or null to read `path` from the disk.
    uint64_t size;             // How many there are.
    lx_find_file_fn find_file; // With `data`, finds the files that this one names. If it is null, there are none.
    void *find_file_user;      // Passed to `find_file`.
} lx_source;
#define lx_source_DEFAULTS LX_SIZED(lx_source)

// As lx_load_model_with(), from a source. `options` may be null.
LX_API lx_model_asset lx_load_model_from(lx_app *app, const lx_source *source, const lx_load_options *options);

// As lx_load_texture(), from a source. It loads a sky's image too.
LX_API lx_texture lx_load_texture_from(lx_app *app, const lx_source *source);

// As lx_load_font(), from a source.
LX_API lx_font lx_load_font_from(lx_app *app, const lx_source *source);

// As lx_load_world(), from a source.
LX_API lx_status lx_load_world_from(lx_app *app, const lx_source *source);

// A load in the background.
LX_DECLARE_ID(lx_load);

// Starts lx_load_model_from() in the background, and returns at once. Null if an argument is bad.
LX_API lx_load lx_start_loading_model(lx_app *app, const lx_source *source, const lx_load_options *options);

// Starts lx_load_texture_from() likewise.
LX_API lx_load lx_start_loading_texture(lx_app *app, const lx_source *source);

// Starts lx_load_font_from() likewise.
LX_API lx_load lx_start_loading_font(lx_app *app, const lx_source *source);

// Whether it is loaded, and frames, if any are drawn, have sent it to the device. True of a failed load or a stale id.
LX_API bool lx_is_load_done(const lx_app *app, lx_load load);

// Waits for a model's load and sends the rest of it if need be, ends its id, and returns the model. Null if it failed.
LX_API lx_model_asset lx_finish_loading_model(lx_app *app, lx_load load);

// The same for a texture's load.
LX_API lx_texture lx_finish_loading_texture(lx_app *app, lx_load load);

// The same for a font's load.
LX_API lx_font lx_finish_loading_font(lx_app *app, lx_load load);

// Ends the id and drops the result, without waiting for the load. Its source's bytes and callback are not used again.
LX_API lx_status lx_cancel_load(lx_app *app, lx_load load);

#endif
