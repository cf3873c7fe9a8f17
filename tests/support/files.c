#include "support/files.h"

#include <stdio.h>
#include <sys/stat.h>

// Not by file_write(), which waits for the disk.
const char *write_file(Fixture *fixture, const char *name, const void *data, size_t size) {
    const char *path = fixture_path(fixture, name);
    remove(path);
    FILE *file = fopen(path, "wb");
    if (!file) fail_msg("cannot write %s", path);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

char *with_double_quotes(char *text) {
    for (char *at = text; (at = strchr(at, '\''));) *at = '"';
    return text;
}

const char *write_quoted(Fixture *fixture, const char *name, const char *text) {
    char *copy = strdup(text); // The fixture's allocator may be set to fail.
    if (!copy) fail_msg("out of memory");
    const char *path = write_file(fixture, name, with_double_quotes(copy), strlen(text));
    free(copy);
    return path;
}

const char *write_squares(Fixture *fixture, const char *name, const char *roots, const char *members) {
    static const float corners[6][3] = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {-1, 0, -1}, {1, 0, 1}, {1, 0, -1}};
    write_file(fixture, "square.bin", corners, sizeof corners);
    char text[4096];
    snprintf(text, sizeof text,
             "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [%s]}],"
             " 'buffers': [{'uri': 'square.bin', 'byteLength': 72}], 'bufferViews': [{'buffer': 0, 'byteLength': 72}],"
             " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3',"
             "                'min': [-1, 0, -1], 'max': [1, 0, 1]}],"
             " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"
             " 'materials': [{'name': 'grey', 'extensions': {'KHR_materials_specular': {'specularFactor': 0}},"
             "   'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0.5, 0.5, 1], 'metallicFactor': 0}}], %s}",
             roots, members);
    return write_quoted(fixture, name, text);
}

uint64_t size_of_file(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (uint64_t)status.st_size;
}
