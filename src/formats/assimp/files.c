// The files that an OBJ or FBX scene names. Their paths are those of the artist's machine, which often runs Windows.
#include "formats/assimp/converter.h"
#include "formats/bytes.h"

#include <glob.h>
#include <iconv.h>
#include <stdio.h>
#include <strings.h>

#define MAX_LIBRARY_BYTES ((size_t)1 << 28)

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

static bool convert_utf16(Context *cx, Bytes *text) {
    OWNED Bytes utf8 = {0};
    size_t in_left = text->count, room = in_left / 2 * 3, out_left = room;
    if (!array_reserve(cx, &utf8, room)) return false;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1) return fail(cx, LX_ERROR_UNSUPPORTED, "is UTF-16; save it as UTF-8");
    char *in = (char *)text->at, *out = (char *)utf8.at;
    iconv(decoder, &in, &in_left, &out, &out_left);
    iconv_close(decoder);
    if (in_left) return fail(cx, LX_ERROR_BAD_FILE, "byte %zu is not UTF-16", text->count - in_left);
    text->count = 0;
    return bytes_append(cx, text, utf8.at, room - out_left);
}

static bool is_blank(uint8_t c) { return c == ' ' || c == '\t'; }

bool normalize_text(Context *cx, Bytes *text) {
    bool utf16 = span_has_at(span_of(text), 0, "\xff\xfe") || span_has_at(span_of(text), 0, "\xfe\xff");
    if ((utf16 && !convert_utf16(cx, text)) || !array_push(cx, text, '\n')) return false;
    size_t size = 0, line_start = 0;
    for (size_t i = span_has_at(span_of(text), 0, "\xef\xbb\xbf") ? 3 : 0; i < text->count; i++) {
        uint8_t c = text->at[i];
        if (c == '\r' || c == '\n') {
            while (size > line_start && is_blank(text->at[size - 1])) size--;
            if (size > line_start) text->at[size++] = '\n';
            line_start = size;
        } else if (size > line_start || !is_blank(c)) {
            text->at[size++] = c;
        }
    }
    text->count = size;
    return true;
}

// Leaves `text` empty, with a warning, if there is no such file.
static bool read_library(Converter *converter, const char *name, Bytes *text) {
    Context *cx = converter->cx;
    char path[PATH_MAX], namesake[PATH_MAX];
    const char *stem;
    int stem_size = stem_of(converter->path, &stem);
    snprintf(namesake, sizeof namesake, "%.*s.mtl", stem_size, stem); // People rename both files, and edit neither.
    if (find_side_file(converter, name, path) || find_in_any_case(converter, namesake, path))
        return file_read(cx, path, MAX_LIBRARY_BYTES, text) &&
               (normalize_text(cx, text) || fail_within(cx, "%s", path));
    log_warning(cx, "%s: its materials are left plain grey: %s", converter->path, cx->error.message);
    return true;
}

// A line may name several libraries, and a name may have spaces.
static size_t first_name_size(const char *names) {
    const char *end = strcasestr(names, ".mtl ");
    return end ? (size_t)(end - names) + strlen(".mtl") : strlen(names);
}

AssimpFile open_material_library(void *user, const char *names) {
    // Assimp needs a current material for any stray line at the start, and gives the last to faces that name none.
    static const char DEFAULT[] = "newmtl " AI_DEFAULT_MATERIAL_NAME "\n";
    Converter *converter = user;
    Context *cx = converter->cx;
    Bytes *library = &converter->library;
    library->count = 0;
    bool ok = !converter->writer->failed && bytes_append(cx, library, DEFAULT, strlen(DEFAULT));
    for (size_t size; ok && *names; names += size + strspn(names + size, " ")) {
        char name[PATH_MAX];
        OWNED Bytes text = {0};
        size = first_name_size(names);
        snprintf(name, sizeof name, "%.*s", (int)size, names);
        ok = read_library(converter, name, &text) && bytes_append(cx, library, text.at, text.count) &&
             bytes_append(cx, library, DEFAULT, strlen(DEFAULT));
    }
    return succeeds(converter->writer, ok) ? (AssimpFile){library->at, library->count} : (AssimpFile){0};
}
