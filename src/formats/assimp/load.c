#include "formats/assimp.h"

#include "base/text.h"
#include "formats/assimp/converter.h"
#include "formats/bytes.h"
#include "formats/gltf.h"

bool is_assimp_path(const char *path) { return has_extension(path, ".obj") || has_extension(path, ".fbx"); }

static void converter_close(Converter *converter) {
    for (size_t i = 0; i < converter->texture_files.count; i++) array_free(&converter->texture_files.at[i]);
    array_free(&converter->texture_files);
    uri_scope_close(&converter->scope);
    array_free(&converter->library);
    array_free(&converter->mesh_nodes);
    array_free(&converter->uv_transforms);
    Map *maps[] = {&converter->texture_files_by_name,
                   &converter->nodes_by_name,
                   &converter->lights_by_name,
                   &converter->cameras_by_name,
                   &converter->animated_by_name,
                   &converter->images,
                   &converter->materials,
                   &converter->meshes,
                   &converter->uv_transforms_by_texture,
                   &converter->defined_materials};
    for (size_t i = 0; i < COUNT_OF(maps); i++) map_free(maps[i]);
}

static bool check_import(Converter *converter, const AssimpImport *import) {
    Context *cx = converter->cx;
    const char *format = converter->is_fbx ? "FBX" : "OBJ";
    if (converter->writer->failed) return false;
    if (import->out_of_memory) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, reading %s", format);
    if (!import->scene) return fail(cx, LX_ERROR_BAD_FILE, "bad %s: %s", format, import->error);
    // Any text at all is an OBJ file to Assimp, which skips the lines that it does not know.
    if (!import->scene->mRootNode || (!converter->is_fbx && !import->scene->mNumMeshes))
        return fail(cx, LX_ERROR_BAD_FILE, "is not an %s file, or has no faces", format);
    return true;
}

static bool convert(Converter *converter, Bytes *file) {
    Context *cx = converter->cx;
    if (!file->count) return fail(cx, LX_ERROR_BAD_FILE, "is empty");
    if (span_has_at(span_of(file), 0, "version https://git-lfs"))
        return fail(cx, LX_ERROR_BAD_FILE, "is a Git LFS pointer; fetch the scene with `git lfs pull`");
    bool binary = converter->is_fbx && span_has_at(span_of(file), 0, "Kaydara FBX Binary");
    if (!binary && !normalize_text(cx, file)) return false;
    if (converter->is_fbx && !check_fbx_hierarchy(cx, span_of(file), binary)) return false;

    SCOPED(assimp_import_close)
    AssimpImport import = assimp_import(converter->is_fbx ? "scene.fbx" : "scene.obj",
                                        (AssimpFile){file->at, file->count}, open_material_library, converter);
    array_free(file);
    if (!check_import(converter, &import)) return false;
    converter->scene = import.scene;
    find_animated_nodes(converter);
    convert_nodes(converter);
    convert_meshes(converter);
    convert_clips(converter);
    return true;
}

static bool read_as_glb(Context *cx, const lx_source *source, Bytes *file, const char *uri_root, Bytes *glb) {
    const char *path = source->path;
    SCOPED(writer_close) Writer writer;
    writer_open(cx, NULL, &writer);
    SCOPED(converter_close)
    Converter converter = {.cx = cx, .path = path, .writer = &writer, .is_fbx = has_extension(path, ".fbx")};
    succeeds(&writer, uri_scope_open(cx, source, uri_root, &converter.scope) && convert(&converter, file));
    return writer_pack(&writer, path, glb);
}

ModelAsset *assimp_decode(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options) {
    OWNED Bytes glb = {0};
    return read_as_glb(cx, source, file, options ? options->uri_root : NULL, &glb)
               ? gltf_decode(cx, source, &glb, options)
               : NULL;
}
