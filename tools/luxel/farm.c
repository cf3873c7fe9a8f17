#include "farm.h"

#include "scene.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool trace_shard(Run *run, const lx_bake_options *options, lx_bake_report *report) {
    char folder[PATH_MAX], *note = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&note, &size);
    if (!stream) return complain("out of memory");
    fprintf(stream, "%s%c", getcwd(folder, sizeof folder) ? folder : ".", 0);
    write_shaping_words(run->options, stream);
    const Shard *shard = &run->options->shard;
    bool traced =
        (fclose(stream) == 0 || complain("out of memory")) &&
        succeeded(run, lx_bake_shard(run->app, options,
                                     &LX_DESC(lx_shard, .index = shard->index, .count = shard->count, .note = note,
                                              .note_size = (uint32_t)size, .path = run->options->output),
                                     report));
    free(note);
    return traced;
}

static bool read_words(Run *run, const char *path, Recipe *recipe) {
    lx_shard shard = LX_DESC(lx_shard, .path = path);
    if (!succeeded(run, lx_read_shard(run->app, &shard, NULL, 0))) return false;
    size_t size = shard.note_size;
    if (!size) return complain("%s: was traced by a program of its own, which alone can merge it", path);
    recipe->note = calloc(size + 1, 1);
    recipe->words = calloc(size + 1, sizeof *recipe->words);
    if (!recipe->note || !recipe->words) return complain("out of memory");
    if (!succeeded(run, lx_read_shard(run->app, &shard, recipe->note, size))) return false;
    size_t count = 0;
    for (size_t at = strlen(recipe->note) + 1; at < size; at += strlen(recipe->note + at) + 1)
        recipe->words[count++] = recipe->note + at;
    return true;
}

// The words' paths are from the folder in which the shards were traced. Where that has gone, they are from this one.
static bool load_scene_from(Run *run, const char *folder) {
    int here = open(".", O_PATH | O_CLOEXEC);
    bool moved = here >= 0 && chdir(folder) == 0;
    bool loaded = load_scene(run);
    if (moved && fchdir(here) != 0 && loaded) loaded = complain("cannot go back to the working folder");
    if (here >= 0) close(here);
    return loaded;
}

bool load_recipe(Run *run, Recipe *recipe) {
    const Options *own = run->options;
    if (!succeeded(run, lx_check_shards(run->app, own->shards, own->shard_count)) ||
        !read_words(run, own->shards[0], recipe) || !parse_shaping_words(recipe->words, own, &recipe->options))
        return false;
    run->options = &recipe->options;
    return load_scene_from(run, recipe->note);
}

void recipe_free(Recipe *recipe) {
    free(recipe->note);
    free(recipe->words);
}
