// The files that an OBJ or FBX scene names. Their paths are those of the artist's machine, which often runs Windows.
#include "formats/assimp/converter.h"

#include <glob.h>
#include <stdio.h>

// Appends a pattern that matches `text`, if `any_case` then with its ASCII letters in either case.
static size_t append_pattern(char *pattern, size_t size, const char *text, bool any_case) {
    for (; *text; text++) {
        char lower = (char)(*text | 32);
        if (any_case && lower >= 'a' && lower <= 'z')
            size += (size_t)sprintf(pattern + size, "[%c%c]", lower, lower & ~32);
        else
            size += (size_t)sprintf(pattern + size, "%s%c", strchr("*?[\\", *text) ? "\\" : "", *text);
    }
    return size;
}

// A file that is spelled exactly so comes first.
static bool find_in_any_case(Converter *converter, const char *name, char path[PATH_MAX]) {
    Context quiet = context_fork(converter->cx);
    char pattern[6 * PATH_MAX + 2];
    bool found = false;
    for (int any_case = 0; any_case < 2 && !found; any_case++) {
        size_t size = name[0] == '/' ? 0 : append_pattern(pattern, 0, converter->scope.folder, false);
        pattern[size++] = '/';
        pattern[append_pattern(pattern, size, name + strspn(name, "/"), any_case)] = 0;
        glob_t matches = {0};
        if (!glob(pattern, GLOB_MARK, NULL, &matches)) { // NOLINT(concurrency-mt-unsafe): it is safe with no "~".
            const char *match = matches.gl_pathv[0];
            found = match[strlen(match) - 1] != '/' && uri_resolve(&quiet, &converter->scope, match, path);
        }
        globfree(&matches);
    }
    return found;
}

// The length of the scene's file name without its extension.
static int stem_of(const char *path, const char **stem) {
    const char *slash = strrchr(path, '/');
    *stem = slash ? slash + 1 : path;
    return (int)(strrchr(*stem, '.') - *stem);
}

// Tries the path, then ever less of its end, and then the folders in which exporters put textures.
static bool search(Converter *converter, const char *name, char path[PATH_MAX]) {
    const char *rest = name, *stem;
    for (const char *slash;; rest = slash + 1) {
        if (find_in_any_case(converter, rest, path)) return true;
        if (!(slash = strchr(rest, '/'))) break;
    }
    char guess[PATH_MAX];
    int stem_size = stem_of(converter->path, &stem);
    snprintf(guess, sizeof guess, "%.*s.fbm/%.256s", stem_size, stem, rest);
    if (find_in_any_case(converter, guess, path)) return true;
    snprintf(guess, sizeof guess, "textures/%.256s", rest);
    return find_in_any_case(converter, guess, path);
}

bool find_side_file(Converter *converter, const char *given, char path[PATH_MAX]) {
    char name[PATH_MAX];
    json_t *utf8 = new_text(given);
    const char *text = utf8 ? json_string_value(utf8) : given;
    size_t size = strlen(text), quote = size >= 2 && text[0] == '"' && text[size - 1] == '"';
    snprintf(name, sizeof name, "%.*s", (int)(size - 2 * quote), text + quote);
    json_decref(utf8);
    for (char *at = name; (at = strchr(at, '\\'));) *at = '/';
    if (search(converter, name, path)) return true;
    // This fails too, and says why.
    return uri_resolve(converter->cx, &converter->scope, name, path) &&
           fail(converter->cx, LX_ERROR_NOT_FOUND, "\"%.200s\" is not a file", name);
}

bool find_material_library(Converter *converter, const char *name, char path[PATH_MAX]) {
    char namesake[PATH_MAX];
    const char *stem;
    int stem_size = stem_of(converter->path, &stem);
    snprintf(namesake, sizeof namesake, "%.*s.mtl", stem_size, stem); // People rename both files, and edit neither.
    return find_side_file(converter, name, path) || find_in_any_case(converter, namesake, path);
}
