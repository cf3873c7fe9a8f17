#include "run_files.h"

#include <string.h>

static const char *const output_names[OUTPUT_KINDS] = {"the report",     "the bake",    "the shard",
                                                       "the checkpoint", "the picture", "the export"};

Path checkpoint_path(const Options *options) { return path_from(options->output, ".checkpoint"); }

Path demo_path(const Options *options, const char *extension) {
    Path name = path_from(options->output ? options->output : "demo", "");
    if (has_extension(name.text, ".glb") || has_extension(name.text, ".png")) *strrchr(name.text, '.') = 0;
    return path_from(name.text, extension);
}

static bool add_input(RunFiles *files, const char *path) {
    return !path || json_object_set_new_nocheck(files->inputs, absolute_path(path).text, json_null()) == 0;
}

static void list_outputs(Path outputs[OUTPUT_KINDS], unsigned command, const Options *options) {
    if (options->report) outputs[OUTPUT_REPORT] = path_from(options->report, "");
    if (command == BAKE) outputs[OUTPUT_CHECKPOINT] = checkpoint_path(options);
    if (command == DEMO) {
        outputs[OUTPUT_BAKE] = demo_path(options, ".glb");
        outputs[OUTPUT_PICTURE] = demo_path(options, ".png");
    } else if (options->output && options->export.form != LX_EXPORT_FORM_PAGES) { // That is a folder.
        OutputKind kind = command == RENDER      ? OUTPUT_PICTURE
                          : command == EXPORT    ? OUTPUT_EXPORT
                          : options->shard.count ? OUTPUT_SHARD
                                                 : OUTPUT_BAKE;
        outputs[kind] = path_from(options->output, "");
    }
}

bool files_open(RunFiles *files, unsigned command, const Options *options) {
    *files = (RunFiles){.inputs = json_object()};
    list_outputs(files->outputs, command, options);
    if (options->scene) files_set_scene(files, options->scene);
    bool listed = files->inputs && add_input(files, options->scene) && add_input(files, options->sky.path) &&
                  add_input(files, options->load.settings_path);
    for (uint32_t i = 0; listed && i < options->shard_count; i++) listed = add_input(files, options->shards[i]);
    return listed || complain("out of memory");
}

void files_free(RunFiles *files) { json_decref(files->inputs); }

void files_set_scene(RunFiles *files, const char *path) { files->scene = absolute_path(path); }

// What a write to `path` would replace, or null. `own` is OUTPUT_KINDS for a file that no flag names.
static const char *find_clash(const RunFiles *files, const char *path, OutputKind own) {
    for (OutputKind other = 0; other < OUTPUT_KINDS; other++)
        if (other != own && is_same_file(path, files->outputs[other].text)) return output_names[other];
    if (is_same_file(path, files->scene.text)) return own == OUTPUT_BAKE ? NULL : "the scene";
    const char *input;
    const json_t *unused;
    json_object_foreach(files->inputs, input, unused) {
        if (is_same_file(path, input)) return "a file that this command reads";
    }
    return NULL;
}

bool files_check_clashes(const RunFiles *files) {
    for (OutputKind kind = 0; kind < OUTPUT_KINDS; kind++) {
        const char *path = files->outputs[kind].text, *clash = *path ? find_clash(files, path, kind) : NULL;
        if (clash) return complain("%s: %s would overwrite %s", path, output_names[kind], clash);
    }
    return true;
}

const char *files_on_access(void *user, lx_file_access access, const char *path) {
    RunFiles *files = user;
    if (access == LX_FILE_READ) return add_input(files, path) ? NULL : "out of memory";
    OutputKind own = OUTPUT_REPORT + 1;
    while (own < OUTPUT_KINDS && strcmp(path, files->outputs[own].text) != 0) own++;
    const char *clash = find_clash(files, path, own);
    if (!clash) return NULL;
    snprintf(files->refusal, sizeof files->refusal, "writing it would overwrite %s", clash);
    return files->refusal;
}

// A bake can do without its checkpoint.
bool files_check_writable(const RunFiles *files) {
    for (OutputKind kind = 0; kind < OUTPUT_KINDS; kind++) {
        const char *path = files->outputs[kind].text;
        if (*path && kind != OUTPUT_CHECKPOINT && !check_writable(path)) return false;
    }
    return true;
}
