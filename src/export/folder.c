// The pages form: a folder with the manifest, and the files that it names.
#include "export/steps.h"

#include "os/path.h"

#include <stdio.h>

#define REPACKED_FILE "repacked.glb"

// The path is opened as for writing, since the export is to replace it.
static bool is_export_manifest(Context *cx, const char *path, bool *answer) {
    SCOPED(os_file_close) OsFile file = {0};
    char text[64] = "", key[8] = "";
    size_t size;
    if (!file_open(cx, &file, path, OS_OPEN_UPDATE)) return false;
    if (!os_file_read_at(file, 0, text, sizeof text - 1, &size)) return fail_from_errno(cx, LX_ERROR_IO, path, "read");
    *answer = sscanf(text, " { \"version\" : %*[0-9] , \"%7[a-z]", key) == 1 && !strcmp(key, "pages");
    return true;
}

// The user names only the folder, where a web app's manifest or the scene's own sky may have the name of one of these
// files. They are replaced only where an earlier export has left its manifest.
static bool check_replaceable(Context *cx, const char *folder, const FolderFiles *files) {
    static const char *const COMMON_NAMES[] = {"manifest.json", "sky.hdr", "sky.png", REPACKED_FILE};
    bool has_export = false;
    for (size_t i = 0; i < COUNT_OF(COMMON_NAMES) && !has_export; i++) {
        size_t index = 0;
        while (index < files->count && strcmp(files->at[index].name, COMMON_NAMES[i]) != 0) index++;
        OS_PATH char *path = os_path_format("%s/%s", folder, COMMON_NAMES[i]);
        OsFileInfo info;
        if (!path) return fail_from_errno(cx, LX_ERROR_OUT_OF_MEMORY, folder, "write");
        if (index == files->count || !os_path_info(path, &info) || info.kind != OS_FILE_REGULAR) continue;
        if (i == 0 && !is_export_manifest(cx, path, &has_export)) return false;
        if (!has_export)
            return fail(cx, LX_ERROR_IO, "%s: is not from an export, and would be overwritten; choose another folder",
                        path);
    }
    return true;
}

// Compressed pages have a layout of their own, and so their own copy of the meshes.
static void repack(Export *job) {
    Writer *writer = job->writer;
    OWNED Bytes scene = {0};
    if (!export_progress(job, "layout", 0) ||
        !succeeds(writer, repack_bake(job->cx, job->model, job->options->mip_levels, &job->repacked) &&
                              writer_pack(&job->repacked.writer, REPACKED_FILE, &scene)))
        return;
    job->lighting = &job->repacked.lighting;
    add_file(job, &scene, &job->report->geometry_bytes, NULL, REPACKED_FILE);
}

bool export_folder(Export *job, const char *path) {
    Writer *writer = job->writer;
    json_object_clear(writer->root);
    if (compresses_pages(job)) repack(job);
    if (writer->failed) return false;
    write_manifest(job, writer->root);
    if (compresses_pages(job)) {
        put(writer, writer->root, "mipLevels", json_integer(job->repacked.levels));
        put(writer, object_in(writer, writer->root, "scene"), "uri", json_string(REPACKED_FILE));
    }

    OWNED Bytes text = {0};
    if (!writer->failed &&
        succeeds(writer, write_json(writer, writer->root, JSON_INDENT(2) | JSON_REAL_PRECISION(9), &text) &&
                             bytes_append(job->cx, &text, "\n", 1)))
        add_file(job, &text, &job->report->json_bytes, NULL, "manifest.json");
    job->report->files = job->files.count;
    return export_progress(job, "write", 1) && check_replaceable(job->cx, path, &job->files) &&
           folder_write(job->cx, path, job->files.at, job->files.count);
}
