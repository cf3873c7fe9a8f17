// Implements include/luxel/farm.h.
#include "api/bake.h"

#include "bake/bake.h"
#include "bake/farm/checkpoint.h"

#define MAX_SHARDS 65536

static bool read_shard_desc(Context *cx, const lx_shard *given, lx_shard *whole) {
    if (!check_pointer(cx, "shard", given) || !READ_DESCRIPTOR(cx, lx_shard, given, whole)) return false;
    const lx_shard shard = *whole;
    return CHECK_RANGE(cx, shard.count, 1, MAX_SHARDS) && CHECK_RANGE(cx, shard.index, 1, shard.count) &&
           CHECK_RANGE(cx, shard.note_size, 0, MAX_NOTE_SIZE) && (!shard.note_size || CHECK_POINTER(cx, shard.note)) &&
           CHECK_POINTER(cx, shard.path);
}

// Shards must agree on their light groups, whatever weather the world has on each machine.
static bool describe_for_farm(lx_app *app, const lx_bake_options *options, SceneDesc *desc) {
    bool described = world_describe_for_bake(&app->cx, app->world, options, desc);
    desc->awaits_weather = false;
    return described;
}

lx_status lx_bake_shard(lx_app *app, const lx_bake_options *given, const lx_shard *given_shard,
                        lx_bake_report *report) {
    lx_bake_options options;
    lx_shard shard;
    lx_bake_report whole;
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    return status_of(app, check_bake_call(app, given, &options, report) &&
                              read_shard_desc(&app->cx, given_shard, &shard) &&
                              describe_for_farm(app, &options, &desc) &&
                              bake_shard(&app->cx, app->device, &desc, &options, &shard, &whole) &&
                              write_report(app, &whole, report));
}

lx_status lx_read_shard(lx_app *app, lx_shard *given, void *note, size_t capacity) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    Context *cx = &app->cx;
    lx_shard shard;
    SCOPED(checkpoint_file_close) CheckpointFile file = {0};
    if (!check_pointer(cx, "shard", given) || !READ_DESCRIPTOR(cx, lx_shard, given, &shard) ||
        !CHECK_POINTER(cx, shard.path) || (capacity && !CHECK_POINTER(cx, note)) ||
        !checkpoint_file_open(cx, &file, shard.path))
        return status_of(app, false);
    shard.index = file.header.shard + 1;
    shard.count = file.header.shard_count;
    shard.note_size = file.header.note_size;
    shard.note = capacity && capacity >= shard.note_size ? memcpy(note, file.note.at, shard.note_size) : NULL;
    return status_of(app, WRITE_RESULT(cx, lx_shard, &shard, given));
}

static bool check_paths(Context *cx, const char *const *paths, uint32_t count) {
    if (!CHECK_RANGE(cx, count, 1, MAX_SHARDS) || !CHECK_POINTER(cx, paths)) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!CHECK_POINTER(cx, paths[i])) return false;
    return true;
}

lx_status lx_check_shards(lx_app *app, const char *const *paths, uint32_t count) {
    return status_of(app, app && check_paths(&app->cx, paths, count) && check_shard_set(&app->cx, paths, count));
}

lx_status lx_merge_shards(lx_app *app, const lx_bake_options *given, const char *const *paths, uint32_t count,
                          lx_bake_report *report) {
    lx_bake_options options;
    lx_bake_report whole;
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    SCOPED(bake_result_free) BakeResult result = {0};
    bool merged = check_bake_call(app, given, &options, report) && check_paths(&app->cx, paths, count) &&
                  describe_for_farm(app, &options, &desc) &&
                  bake_merge(&app->cx, app->device, &desc, &options, paths, count, &result, &whole);
    if (merged) world_apply_bake(app->world, &result);
    return status_of(app, merged && write_report(app, &whole, report));
}

lx_status lx_remove_checkpoint(lx_app *app, const char *path) {
    return status_of(app, app && CHECK_POINTER(&app->cx, path) && checkpoint_file_remove(&app->cx, path));
}
