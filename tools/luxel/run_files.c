#include "run_files.h"

#include "base/file.h"
#include "base/map.h"

#include <string.h>

static const char *const output_names[OUTPUT_KINDS] = {"the report",     "the bake",  "the shard",
                                                       "the checkpoint", "the image", "the export"};

// Past any symbolic link. The file need not exist yet. Null if memory runs out.
static char *absolute_path(const char *path) {
    char *whole = os_path_resolve(path);
    if (whole) return whole;
    OS_PATH char *folder = os_path_folder(path);
    OS_PATH char *resolved = folder ? os_path_resolve(folder) : NULL;
    return resolved ? os_path_format("%s/%s", resolved, os_path_name(path)) : os_path_format("%s", path);
}

bool is_same_file(const char *a, const char *b) {
    OsFileInfo first, second;
    if (!a || !b) return false;
    if (os_path_info(a, &first))
        return first.kind == OS_FILE_REGULAR && os_path_info(b, &second) && first.volume == second.volume &&
               first.id == second.id;
    OS_PATH char *absolute_a = absolute_path(a);
    OS_PATH char *absolute_b = absolute_path(b);
    return !absolute_a || !absolute_b || !strcmp(absolute_a, absolute_b); // In doubt, nothing is overwritten.
}

json_int_t file_stamp(const char *path) {
    OsFileInfo info;
    if (!os_path_info(path, &info)) return 0;
    const uint64_t fields[] = {info.id, info.size, info.change_time};
    return (json_int_t)hash_bytes(0, fields, sizeof fields);
}

static bool add_input(RunFiles *files, const char *path) {
    if (!path) return true;
    OS_PATH char *absolute = absolute_path(path);
    return absolute && json_object_set_new_nocheck(files->inputs, absolute, json_integer(file_stamp(absolute))) == 0;
}

static bool add_output(RunFiles *files, OutputKind kind, const char *stem, size_t stem_size, const char *ending) {
    files->outputs[kind] = os_path_format("%.*s%s", (int)stem_size, stem, ending);
    return files->outputs[kind] != NULL;
}

static bool add_demo_outputs(RunFiles *files, const char *name) {
    size_t size = strlen(name) - (has_extension(name, ".glb") || has_extension(name, ".png") ? strlen(".glb") : 0);
    return add_output(files, OUTPUT_BAKE, name, size, ".glb") && add_output(files, OUTPUT_IMAGE, name, size, ".png");
}

static bool list_outputs(RunFiles *files, unsigned command, const Options *options) {
    const char *report = options->report, *output = options->output;
    if (report && !add_output(files, OUTPUT_REPORT, report, strlen(report), "")) return false;
    if (command == DEMO) return add_demo_outputs(files, output ? output : "demo");
    if (!output || options->export.form == LX_EXPORT_FORM_PAGES) return true; // That form writes a folder.
    OutputKind kind = command == RENDER      ? OUTPUT_IMAGE
                      : command == EXPORT    ? OUTPUT_EXPORT
                      : options->shard.count ? OUTPUT_SHARD
                                             : OUTPUT_BAKE;
    return add_output(files, kind, output, strlen(output), "") &&
           (command != BAKE || add_output(files, OUTPUT_CHECKPOINT, output, strlen(output), ".checkpoint"));
}

bool files_open(RunFiles *files, unsigned command, const Options *options) {
    *files = (RunFiles){.inputs = json_object()};
    bool listed = files->inputs && context_open(&files->cx, &LX_DESC(lx_app_desc, .threads = 1)) &&
                  list_outputs(files, command, options) && add_input(files, options->scene) &&
                  add_input(files, options->sky.path) && add_input(files, options->load.settings_path);
    for (uint32_t i = 0; listed && i < options->shard_count; i++) listed = add_input(files, options->shards[i]);
    return listed ? !options->scene || files_set_scene(files, options->scene) : fail_with("out of memory");
}

void files_free(RunFiles *files) {
    for (OutputKind kind = 0; kind < OUTPUT_KINDS; kind++) os_path_free(&files->outputs[kind]);
    os_path_free(&files->scene);
    json_decref(files->inputs);
    context_close(&files->cx);
}

bool files_set_scene(RunFiles *files, const char *path) {
    os_path_free(&files->scene);
    files->scene = absolute_path(path);
    return files->scene || fail_with("out of memory");
}

// A bake holds all that a glTF scene did, and only part of any other.
static bool is_converted(const char *scene) {
    return has_extension(scene, ".obj") || has_extension(scene, ".fbx") || has_extension(scene, ".vox");
}

// What a write to `path` would replace, or null. `own` is OUTPUT_KINDS for a file that no flag names.
static const char *find_clash(const RunFiles *files, const char *path, OutputKind own) {
    for (OutputKind other = 0; other < OUTPUT_KINDS; other++)
        if (other != own && is_same_file(path, files->outputs[other])) return output_names[other];
    if (is_same_file(path, files->scene)) return own == OUTPUT_BAKE && !is_converted(files->scene) ? NULL : "the scene";
    const char *input;
    const json_t *unused;
    json_object_foreach(files->inputs, input, unused) {
        if (is_same_file(path, input)) return "a file that this command reads";
    }
    return NULL;
}

bool files_check_clashes(const RunFiles *files) {
    for (OutputKind kind = 0; kind < OUTPUT_KINDS; kind++) {
        const char *path = files->outputs[kind], *clash = path ? find_clash(files, path, kind) : NULL;
        if (clash) return fail_with("%s: %s would overwrite %s", path, output_names[kind], clash);
    }
    return true;
}

const char *files_on_access(void *user, lx_file_access access, const char *path) {
    RunFiles *files = user;
    if (access == LX_FILE_READ) return add_input(files, path) ? NULL : "out of memory";
    OutputKind own = OUTPUT_REPORT + 1;
    while (own < OUTPUT_KINDS && (!files->outputs[own] || strcmp(path, files->outputs[own]) != 0)) own++;
    const char *clash = find_clash(files, path, own);
    if (!clash) return NULL;
    snprintf(files->refusal, sizeof files->refusal, "writing it would overwrite %s", clash);
    return files->refusal;
}

// A bake can do without its checkpoint.
bool files_check_writable(RunFiles *files) {
    for (OutputKind kind = 0; kind < OUTPUT_KINDS; kind++) {
        const char *path = files->outputs[kind];
        if (path && kind != OUTPUT_CHECKPOINT && !file_check_writable(&files->cx, path))
            return fail_with("%s", files->cx.error.message);
    }
    return true;
}
