// An OBJ scene's material libraries, on their way to Assimp.
#include "formats/assimp/converter.h"

#include "base/text.h"
#include "os/text.h"

#define MAX_LIBRARY_BYTES ((size_t)1 << 28)

uint64_t mtl_texture_key(const char *material, const char *file) {
    const char *space = strrchr(file, ' '); // The last word of a line is part of the file's name, whatever precedes it.
    if (space) file = space + 1;
    return hash_bytes(hash_bytes(0, material, strlen(material) + 1), file, strlen(file));
}

// Takes an option such as " -s 2 2 1" out of a line. It has one to three numbers, and `uv` gets the first two.
static bool take_option(char *line, const char *option, float uv[2]) {
    char *start = strstr(line, option), *rest;
    if (!start) return false;
    rest = start + strlen(option);
    int count = 0;
    for (char *end; count < 3; count++, rest = end) {
        float value = os_parse_float(rest, &end);
        if (end == rest || *end != ' ') break;
        if (count < 2) uv[count] = value;
    }
    if (count) memmove(start, rest, strlen(rest) + 1);
    return count > 0;
}

// Assimp passes over a texture's offset and scale, so they are taken out and kept here.
static bool append_lines(Converter *converter, Bytes *text) {
    Context *cx = converter->cx;
    if (!array_push(cx, text, 0)) return false;
    const char *material = "";
    bool ok = true;
    for (char *line = (char *)text->at, *next; ok && line; line = next) {
        if ((next = strchr(line, '\n'))) *next++ = 0;
        UvTransform transform = {.scale = {1, 1}};
        if (!strncmp(line, "newmtl", 6) && strspn(line + 6, " \t")) {
            material = line + 6 + strspn(line + 6, " \t");
            ok = map_put(cx, &converter->defined_materials, hash_bytes(0, material, strlen(material)), 0);
        } else if (take_option(line, " -o ", transform.offset) + take_option(line, " -s ", transform.scale)) {
            ok = map_put(cx, &converter->uv_transforms_by_texture, mtl_texture_key(material, line),
                         (uint32_t)converter->uv_transforms.count) &&
                 array_push(cx, &converter->uv_transforms, transform);
        }
        ok = ok && bytes_append(cx, &converter->library, line, strlen(line)) &&
             array_push(cx, &converter->library, '\n');
    }
    return ok;
}

// A missing file gets a warning.
static bool append_library(Converter *converter, const char *name) {
    Context *cx = converter->cx;
    OS_PATH char *path = find_material_library(converter, name);
    if (!path) {
        log_warning(cx, "%s: its materials are left plain grey: %s", converter->path, cx->error.message);
        converter->warned_of_materials = true;
        return true;
    }
    OWNED Bytes text = {0};
    return uri_read(cx, &converter->scope, path, MAX_LIBRARY_BYTES, &text) &&
           (normalize_text(cx, &text) || fail_within(cx, "%s", path)) && append_lines(converter, &text);
}

// A line may name several libraries, and a name may have spaces.
static size_t first_name_size(const char *names) {
    for (const char *dot = names; (dot = strchr(dot, '.')); dot++)
        if (prefix_equal_ignoring_case(dot, ".mtl ", 5)) return (size_t)(dot - names) + strlen(".mtl");
    return strlen(names);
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
        size = first_name_size(names);
        OWNED char *name = NEW(cx, char, size + 1);
        if (name) memcpy(name, names, size);
        ok = name && append_library(converter, name) && bytes_append(cx, library, DEFAULT, strlen(DEFAULT));
    }
    return succeeds(converter->writer, ok) ? (AssimpFile){library->at, library->count} : (AssimpFile){0};
}
