#include "formats/gltf/uri.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

bool uri_scope_open(Context *cx, const char *scene_path, const char *root, UriScope *scope) {
    const char *slash = strrchr(scene_path, '/');
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - scene_path) : 0, scene_path);
    if (!realpath(folder, scope->folder)) return fail(cx, LX_ERROR_IO, "cannot find its folder");
    return realpath(root ? root : folder, scope->root) ||
           fail(cx, LX_ERROR_NOT_FOUND, "the URI root %s does not exist", root ? root : folder);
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

bool uri_is_data(const char *uri) { return !strncasecmp(uri, "data:", 5); }

bool uri_decode_data(Context *cx, const char *uri, Bytes *bytes) {
    const char *comma = strchr(uri, ',');
    if (!comma) return fail(cx, LX_ERROR_BAD_FILE, "a data URI needs a comma before its data");
    bool base64 = comma - uri >= 7 && !strncasecmp(comma - 7, ";base64", 7);
    size_t size = strlen(comma);
    if (!array_reserve(cx, bytes, bytes->count + (base64 ? size / 4 * 3 + 3 : size))) return false;
    if (base64) return decode_base64(cx, comma + 1, bytes);
    for (const char *at = comma + 1; *at;) bytes->at[bytes->count++] = next_unescaped(&at);
    return true;
}

// Joins the URI to the folder. Exporters on Windows write backslashes, and many forget to escape a '%'.
static bool join_path(const UriScope *scope, const char *uri, bool unescape, char path[PATH_MAX]) {
    size_t size = uri[0] == '/' ? 0 : (size_t)snprintf(path, PATH_MAX, "%.*s/", PATH_MAX - 2, scope->folder);
    while (*uri && size < PATH_MAX - 1) {
        char c = (char)(unescape ? next_unescaped(&uri) : *uri++);
        if (!c) return false;
        path[size++] = (char)(c == '\\' ? '/' : c);
    }
    path[size] = 0;
    return !*uri;
}

static bool is_under(const char *folder, const char *path) {
    size_t size = strlen(folder);
    return size == 1 || (!strncmp(path, folder, size) && (path[size] == '/' || !path[size]));
}

static bool is_within(const UriScope *scope, const char *path) {
    return is_under(scope->folder, path) || is_under(scope->root, path);
}

// Whether the deepest folder of `path` that exists is within the scope. A file outside is refused in the same words
// whether it exists or not, so that an error tells nothing about the rest of the machine.
static bool would_be_within(const UriScope *scope, char *path) {
    char resolved[PATH_MAX];
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = 0;
        if (realpath(path, resolved)) return is_within(scope, resolved);
    }
    return false;
}

bool uri_resolve(Context *cx, const UriScope *scope, const char *uri, char path[PATH_MAX]) {
    bool has_scheme = strspn(uri, LETTERS) && uri[strspn(uri, LETTERS DIGITS "+-.")] == ':';
    if (has_scheme || !strncmp(uri, "//", 2))
        return fail(cx, LX_ERROR_FORBIDDEN_URI, "\"%.200s\" is not a relative path; put the file beside the scene",
                    uri);

    char literal[PATH_MAX], unescaped[PATH_MAX];
    if (!join_path(scope, uri, true, unescaped))
        return fail(cx, LX_ERROR_BAD_FILE, "\"%.200s\" is not a file's name", uri);
    bool found = realpath(unescaped, path);
    int cause = errno;
    if (!found && join_path(scope, uri, false, literal) && realpath(literal, path)) found = is_within(scope, path);

    if (found ? !is_within(scope, path) : !would_be_within(scope, unescaped))
        return fail(cx, LX_ERROR_FORBIDDEN_URI, "\"%.200s\" is outside the scene's folder; --uri-root allows more",
                    uri);
    char buffer[128];
    return found || fail(cx, cause == ENOENT ? LX_ERROR_NOT_FOUND : LX_ERROR_IO, "cannot read \"%.200s\": %s", uri,
                         strerror_r(cause, buffer, sizeof buffer));
}
