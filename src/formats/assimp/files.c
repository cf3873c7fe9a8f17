// The files that an OBJ or FBX scene names. Their paths are those of the artist's machine, which often runs Windows.
#include "formats/assimp/converter.h"

// A file that is spelled exactly so comes first. A null name finds none.
static char *find_in_any_case(Converter *converter, const char *name) {
    Context quiet = context_fork(converter->cx);
    if (name && converter->scope.source->data)
        return uri_resolve(&quiet, &converter->scope, name); // The program decides.
    char *path = NULL;
    for (int any_case = 0; name && any_case < 2 && !path; any_case++) {
        OS_PATH char *match = os_path_find_file(converter->scope.folder, name, any_case);
        if (match) path = uri_resolve(&quiet, &converter->scope, match);
    }
    return path;
}

// The length of the scene's file name without its extension.
static int stem_of(const char *path, const char **stem) {
    *stem = os_path_name(path);
    return (int)(strrchr(*stem, '.') - *stem);
}

// Tries the path, then ever less of its end, and then the folders in which exporters put textures.
static char *search(Converter *converter, const char *name) {
    const char *rest = name, *stem;
    char *path;
    for (const char *slash;; rest = slash + 1) {
        if ((path = find_in_any_case(converter, rest))) return path;
        if (!(slash = strchr(rest, '/'))) break;
    }
    int stem_size = stem_of(converter->path, &stem);
    OS_PATH char *in_fbm = os_path_format("%.*s.fbm/%s", stem_size, stem, rest);
    OS_PATH char *in_textures = os_path_format("textures/%s", rest);
    path = find_in_any_case(converter, in_fbm);
    return path ? path : find_in_any_case(converter, in_textures);
}

char *find_side_file(Converter *converter, const char *given) {
    json_t *utf8 = new_text(given);
    const char *text = utf8 ? json_string_value(utf8) : given;
    size_t size = strlen(text), quote = size >= 2 && text[0] == '"' && text[size - 1] == '"';
    size -= 2 * quote;
    OS_PATH char *name = os_path_format("%.*s", size < MAX_PATH_URI_SIZE ? (int)size : MAX_PATH_URI_SIZE, text + quote);
    json_decref(utf8);
    if (!name) {
        error_set(converter->cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, looking for a file");
        return NULL;
    }
    for (char *at = name; (at = strchr(at, '\\'));) *at = '/';
    char *path = search(converter, name);
    if (path) return path;
    OS_PATH char *folder = uri_resolve(converter->cx, &converter->scope, name); // If this fails too, it says why.
    if (folder) error_set(converter->cx, LX_ERROR_NOT_FOUND, "\"%.200s\" is not a file", name);
    return NULL;
}

char *find_material_library(Converter *converter, const char *name) {
    char *path = find_side_file(converter, name);
    if (path) return path;
    const char *stem;
    int stem_size = stem_of(converter->path, &stem);
    OS_PATH char *namesake = os_path_format("%.*s.mtl", stem_size, stem); // People rename both files, and edit neither.
    return find_in_any_case(converter, namesake);
}
