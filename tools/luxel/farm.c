#include "farm.h"

#include "base/file.h"
#include "scene.h"

#include <stdlib.h>
#include <string.h>

bool trace_shard(Run *run, const lx_bake_options *options, lx_bake_report *report) {
    Context *cx = &run->files->cx;
    OS_PATH char *working_folder = os_working_folder();
    const char *folder = working_folder ? working_folder : ".";
    OWNED Bytes note = {0};
    if (!bytes_append(cx, &note, folder, strlen(folder) + 1) || !append_bake_arguments(cx, run->options, &note))
        return fail_with("%s", cx->error.message);
    const Shard *shard = &run->options->shard;
    return succeeded(run,
                     lx_bake_shard(run->app, options,
                                   &LX_DESC(lx_shard, .index = shard->index, .count = shard->count, .note = note.at,
                                            .note_size = (uint32_t)note.count, .path = run->options->output),
                                   report));
}

static bool read_arguments(Run *run, const char *path, ShardCommand *command) {
    lx_shard shard = LX_DESC(lx_shard, .path = path);
    if (!succeeded(run, lx_read_shard(run->app, &shard, NULL, 0))) return false;
    size_t size = shard.note_size;
    if (!size) return fail_with("%s: was traced by a program of its own, which alone can merge it", path);
    command->note = calloc(size + 1, 1);
    command->arguments = calloc(size + 1, sizeof *command->arguments);
    if (!command->note || !command->arguments) return fail_with("out of memory");
    if (!succeeded(run, lx_read_shard(run->app, &shard, command->note, size))) return false;
    size_t count = 0;
    for (size_t at = strlen(command->note) + 1; at < size; at += strlen(command->note + at) + 1)
        command->arguments[count++] = command->note + at;
    return true;
}

// Relative paths start from the folder in which the shards were traced or, if that is gone, from the working folder.
static bool load_scene_from(Run *run, const char *folder) {
    OsFile former;
    bool entered = os_enter_folder(folder, &former), loaded = load_scene(run);
    if (entered && !os_leave_folder(&former) && loaded) return fail_with("cannot go back to the working folder");
    return loaded;
}

bool load_shard_command(Run *run, ShardCommand *command) {
    const Options *own = run->options;
    if (!succeeded(run, lx_check_shards(run->app, own->shards, own->shard_count)) ||
        !read_arguments(run, own->shards[0], command) ||
        !parse_bake_arguments(command->arguments, own, &command->options))
        return false;
    run->options = &command->options;
    return load_scene_from(run, command->note);
}

void shard_command_free(ShardCommand *command) {
    free(command->note);
    free(command->arguments);
}
