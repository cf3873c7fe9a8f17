#include "formats/gltf/uri.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

// Takes ".", ".." and doubled slashes out of a path by its spelling alone, in place. A path that is left empty is ".".
static char *simplify(char *path) {
    if (!path || !*path) return path;
    for (char *at = path; (at = strchr(at, '\\'));) *at = '/';
    char *start = path + (*path == '/'), *out = start;
    size_t depth = 0;
    for (const char *in = start; *in; in += *in == '/') {
        size_t size = strcspn(in, "/");
        bool is_parent = size == 2 && !strncmp(in, "..", 2);
        if (is_parent && depth) {
            depth--;
            while (out > start && *--out != '/') continue;
        } else if (size > (*in == '.')) {
            depth += !is_parent;
            if (out > start) *out++ = '/';
            out = (char *)memmove(out, in, size) + size;
        }
        in += size;
    }
    if (out == path) *out++ = '.';
    *out = 0;
    return path;
}

bool uri_scope_open(Context *cx, const lx_source *source, const char *root, UriScope *scope) {
    *scope = (UriScope){.source = source};
    if (source->data) {
        scope->folder = simplify(os_path_format("%s/..", source->path));
        scope->root = simplify(root ? os_path_format("%s", *root ? root : ".") : os_path_format("%s/..", source->path));
        return (scope->folder && scope->root) || fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    OS_PATH char *folder = os_path_folder(source->path);
    scope->folder = folder ? os_path_resolve(folder) : NULL;
    if (!scope->folder) return fail(cx, LX_ERROR_IO, "cannot find its folder");
    scope->root = os_path_resolve(root ? root : folder);
    return scope->root || fail(cx, LX_ERROR_NOT_FOUND, "the URI root %s does not exist", root ? root : folder);
}

void uri_scope_close(UriScope *scope) {
    os_path_free(&scope->folder);
    os_path_free(&scope->root);
}

static int hex_value(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : -1;
}

// Takes a character or a percent escape off the text. A '%' that begins no escape stands for itself.
static uint8_t next_unescaped(const char **text) {
    const char *at = (*text)++;
    if (at[0] != '%' || hex_value(at[1]) < 0 || hex_value(at[2]) < 0) return (uint8_t)at[0];
    *text += 2;
    return (uint8_t)(hex_value(at[1]) * 16 + hex_value(at[2]));
}

static bool decode_base64(Context *cx, const char *text, Bytes *bytes) {
    enum { SKIPPED = 64, INVALID };
    uint8_t values[256];
    memset(values, INVALID, sizeof values);
    for (uint8_t i = 0; i < 64; i++) values[(uint8_t)(LETTERS DIGITS "+/")[i]] = i;
    values['-'] = 62, values['_'] = 63; // The alphabet for URLs.
    values['='] = values[' '] = values['\n'] = values['\r'] = SKIPPED;

    uint32_t bits = 0, bit_count = 0;
    uint8_t *out = bytes->at + bytes->count;
    for (const char *at = text; *at;) {
        uint8_t value = values[next_unescaped(&at)];
        if (value == INVALID) return fail(cx, LX_ERROR_BAD_FILE, "character %td of the data is not base64", at - text);
        if (value == SKIPPED) continue;
        bits = bits << 6 | value;
        bit_count += 6;
        if (bit_count < 8) continue;
        bit_count -= 8;
        *out++ = (uint8_t)(bits >> bit_count);
    }
    bytes->count = (size_t)(out - bytes->at);
    return true;
}

bool uri_is_data(const char *uri) { return prefix_equal_ignoring_case(uri, "data:", 5); }

bool uri_decode_data(Context *cx, const char *uri, Bytes *bytes) {
    const char *comma = strchr(uri, ',');
    if (!comma) return fail(cx, LX_ERROR_BAD_FILE, "a data URI needs a comma before its data");
    bool base64 = comma - uri >= 7 && prefix_equal_ignoring_case(comma - 7, ";base64", 7);
    size_t size = strlen(comma);
    if (!array_reserve(cx, bytes, bytes->count + (base64 ? size / 4 * 3 + 3 : size))) return false;
    if (base64) return decode_base64(cx, comma + 1, bytes);
    for (const char *at = comma + 1; *at;) bytes->at[bytes->count++] = next_unescaped(&at);
    return true;
}

// Joins the URI to the folder. Exporters on Windows write backslashes, and many forget to escape a '%'.
// Null if it can name no file.
static char *join_path(const UriScope *scope, const char *uri, bool unescape) {
    size_t uri_size = strlen(uri);
    if (uri_size > MAX_PATH_URI_SIZE) return NULL;
    OS_PATH char *path =
        os_path_is_absolute(uri) ? os_path_format("%s", uri) : os_path_format("%s/%s", scope->folder, uri);
    if (!path) return NULL;
    char *out = path + strlen(path) - uri_size;
    while (*uri) {
        char c = (char)(unescape ? next_unescaped(&uri) : *uri++);
        if (!c) return NULL;
        *out++ = (char)(c == '\\' ? '/' : c);
    }
    *out = 0;
    // To look for "//machine/file", Windows would log in to that machine.
    return os_path_is_absolute(uri) && path[0] == '/' && path[1] == '/' ? NULL : TAKE(path);
}

static bool is_within(const UriScope *scope, const char *path) {
    return os_path_is_within(scope->folder, path) || os_path_is_within(scope->root, path);
}

// Whether the deepest folder of `path` that exists is within the scope. A file outside is refused in the same words
// whether it exists or not, so that an error tells nothing about the rest of the machine.
static bool would_be_within(const UriScope *scope, char *path) {
    for (char *slash; (slash = strrchr(path, '/'));) {
        slash[1] = 0; // "C:" alone would be that drive's working folder.
        OS_PATH char *resolved = os_path_resolve(path);
        *slash = 0;
        if (resolved) return is_within(scope, resolved);
    }
    return false;
}

// The file of the URI as it is spelled, escapes and all, if that is within the scope.
static char *resolve_literal(const UriScope *scope, const char *uri) {
    OS_PATH char *literal = join_path(scope, uri, false);
    OS_PATH char *path = literal ? os_path_resolve(literal) : NULL;
    return path && is_within(scope, path) ? TAKE(path) : NULL;
}

static char *refuse_as_outside(Context *cx, const char *uri) {
    error_set(cx, LX_ERROR_FORBIDDEN_URI, "\"%.200s\" is outside the scene's folder; --uri-root allows more", uri);
    return NULL;
}

// Both have been simplified, so any ".." stands at the start.
static bool is_spelled_within(const char *folder, const char *path) {
    size_t size = !strcmp(folder, ".") ? 0 : strlen(folder) - !strcmp(folder, "/");
    if (!strcmp(folder, ".") ? os_path_is_absolute(path) : strncmp(folder, path, size) != 0 || path[size++] != '/')
        return false;
    return strncmp(path + size, "..", 2) != 0 || (path[size + 2] && path[size + 2] != '/');
}

static bool may_ask_for(const UriScope *scope, const char *path) {
    return path && (is_spelled_within(scope->folder, path) || is_spelled_within(scope->root, path));
}

static bool ask_program(UriScope *scope, const char *path) {
    const lx_source *source = scope->source;
    uint64_t size = 0;
    scope->found.at = source->find_file ? source->find_file(source->find_file_user, path, &size) : NULL;
    scope->found.size = size;
    return scope->found.at != NULL;
}

static char *resolve_in_memory(Context *cx, UriScope *scope, const char *uri) {
    OS_PATH char *path = simplify(join_path(scope, uri, true));
    OS_PATH char *literal = strchr(uri, '%') ? simplify(join_path(scope, uri, false)) : NULL;
    if (!may_ask_for(scope, path)) return refuse_as_outside(cx, uri);
    if (ask_program(scope, path)) return TAKE(path);
    if (may_ask_for(scope, literal) && ask_program(scope, literal)) return TAKE(literal);
    error_set(cx, LX_ERROR_NOT_FOUND, "cannot read \"%.200s\": source.find_file %s", path,
              scope->source->find_file ? "has no such file" : "is null");
    return NULL;
}

bool uri_read(Context *cx, const UriScope *scope, const char *path, size_t limit, Bytes *bytes) {
    return source_read(cx, &(lx_source){.path = path, .data = scope->found.at, .size = scope->found.size}, limit,
                       bytes);
}

char *uri_resolve(Context *cx, UriScope *scope, const char *uri) {
    bool has_scheme = strspn(uri, LETTERS) && uri[strspn(uri, LETTERS DIGITS "+-.")] == ':';
    if ((has_scheme && !os_path_is_absolute(uri)) || !strncmp(uri, "//", 2)) {
        error_set(cx, LX_ERROR_FORBIDDEN_URI, "\"%.200s\" is not a relative path; put the file beside the scene", uri);
        return NULL;
    }
    OS_PATH char *unescaped = join_path(scope, uri, true);
    if (!unescaped) {
        error_set(cx, LX_ERROR_BAD_FILE, "\"%.200s\" is not a file's name", uri);
        return NULL;
    }
    if (scope->source->data) return resolve_in_memory(cx, scope, uri);
    OS_PATH char *path = os_path_resolve(unescaped);
    int cause = errno;
    if (!path) path = resolve_literal(scope, uri);

    if (path ? !is_within(scope, path) : !would_be_within(scope, unescaped)) return refuse_as_outside(cx, uri);
    if (!path)
        error_set(cx, cause == ENOENT ? LX_ERROR_NOT_FOUND : LX_ERROR_IO, "cannot read \"%.200s\": %s", uri,
                  os_error_text(cause).text);
    return TAKE(path);
}
