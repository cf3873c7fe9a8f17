// A .glb's JSON, and its KTX2 and JPEG images, which raylib does not give out.
#include "level.h"

#include <stdint.h>
#include <string.h>
#include <zstd.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC // raylib has a copy of its own.
#define STBI_ONLY_JPEG
#include <stb_image.h>

static size_t read_u32(const unsigned char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

bool glb_open(const char *path, Glb *glb) {
    enum { JSON_START = 20, CHUNK_HEADER = 8 };
    int size = 0;
    *glb = (Glb){.bytes = LoadFileData(path, &size)};
    if (size < JSON_START || memcmp(glb->bytes, "glTF", 4) != 0) return false;
    size_t json_size = read_u32(glb->bytes + 12), binary_start = JSON_START + json_size + CHUNK_HEADER;
    if (binary_start > (size_t)size || read_u32(glb->bytes + 8) > (size_t)size) return false;
    glb->binary = glb->bytes + binary_start;
    glb->binary_size = (size_t)size - binary_start;
    glb->json = json_loadb((const char *)glb->bytes + JSON_START, json_size, 0, NULL);
    return glb->json;
}

void glb_close(Glb *glb) {
    UnloadFileData(glb->bytes);
    json_decref(glb->json);
    *glb = (Glb){0};
}

json_t *glb_item(const Glb *glb, const char *list, int index) {
    return json_array_get(json_object_get(glb->json, list), (size_t)index);
}

// From the number that Vulkan, and so KTX2, gives it. 0 for any other.
static int pixel_format(size_t format) {
    switch (format) {
    case 37:
    case 43: return PIXELFORMAT_UNCOMPRESSED_R8G8B8A8;
    case 97: return PIXELFORMAT_UNCOMPRESSED_R16G16B16A16;
    case 109: return PIXELFORMAT_UNCOMPRESSED_R32G32B32A32;
    default: return 0;
    }
}

// Of the object's `bufferView`. Null if it has none, or if that is not within the file.
static const unsigned char *view_bytes(const Glb *glb, const json_t *object, size_t *size) {
    const json_t *view = glb_item(glb, "bufferViews", gltf_index(object, "bufferView"));
    size_t offset = (size_t)json_integer_value(json_object_get(view, "byteOffset"));
    *size = (size_t)json_integer_value(json_object_get(view, "byteLength"));
    return view && offset <= glb->binary_size && *size <= glb->binary_size - offset ? glb->binary + offset : NULL;
}

bool glb_read_floats(const Glb *glb, int accessor, float *values, size_t count) {
    size_t size;
    const unsigned char *bytes = view_bytes(glb, glb_item(glb, "accessors", accessor), &size);
    if (!bytes || size != count * sizeof *values) return false;
    memcpy(values, bytes, size);
    return true;
}

Texture2D glb_texture(const Glb *glb, const json_t *object) {
    enum { HEADER_SIZE = 104, MAX_SIDE = 16384 };
    Texture2D texture = {0};
    size_t size;
    const unsigned char *file = view_bytes(glb, object, &size);
    if (!file || size < HEADER_SIZE) return texture;

    size_t width = read_u32(file + 20), height = read_u32(file + 24);
    size_t level_start = read_u32(file + 80), level_size = read_u32(file + 88);
    Image image = {
        .width = (int)width, .height = (int)height, .mipmaps = 1, .format = pixel_format(read_u32(file + 12))};
    if (!image.format || width > MAX_SIDE || height > MAX_SIDE || level_start + level_size > size) return texture;
    size_t plain_size = width * height * (size_t)GetPixelDataSize(1, 1, image.format);
    image.data = plain_size <= UINT32_MAX ? MemAlloc((unsigned)plain_size) : NULL;
    if (image.data && ZSTD_decompress(image.data, plain_size, file + level_start, level_size) == plain_size) {
        texture = LoadTextureFromImage(image);
        SetTextureFilter(texture, TEXTURE_FILTER_BILINEAR);
        SetTextureWrap(texture, TEXTURE_WRAP_CLAMP);
    }
    UnloadImage(image);
    return texture;
}

Texture2D glb_jpeg_texture(const Glb *glb, int index) {
    size_t size;
    const unsigned char *file = view_bytes(glb, glb_item(glb, "images", index), &size);
    Image image = {.mipmaps = 1, .format = PIXELFORMAT_UNCOMPRESSED_R8G8B8A8};
    image.data = file ? stbi_load_from_memory(file, (int)size, &image.width, &image.height, NULL, 4) : NULL;
    Texture2D texture = image.data ? LoadTextureFromImage(image) : (Texture2D){0};
    stbi_image_free(image.data);
    return texture;
}

json_t *gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

float gltf_number(const json_t *object, const char *key, float otherwise) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? (float)json_number_value(value) : otherwise;
}

int gltf_index(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? (int)json_integer_value(value) : LUXEL_NONE;
}

static void read_floats(const json_t *list, float *values, size_t count) {
    for (size_t i = 0; i < count && i < json_array_size(list); i++)
        values[i] = (float)json_number_value(json_array_get(list, i));
}

Vector4 gltf_vector(const json_t *object, const char *key, Vector4 otherwise) {
    float v[] = {otherwise.x, otherwise.y, otherwise.z, otherwise.w};
    read_floats(json_object_get(object, key), v, 4);
    return (Vector4){v[0], v[1], v[2], v[3]};
}

Vector3 gltf_vector3(const json_t *object, const char *key, float otherwise) {
    Vector4 v = gltf_vector(object, key, (Vector4){otherwise, otherwise, otherwise, 0});
    return (Vector3){v.x, v.y, v.z};
}

bool gltf_is(const json_t *object, const char *key, const char *word) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && strcmp(text, word) == 0;
}

Matrix gltf_transform(const json_t *node) {
    if (json_object_get(node, "matrix")) {
        float m[16] = {0};
        read_floats(json_object_get(node, "matrix"), m, 16);
        return (Matrix){m[0], m[4], m[8], m[12], m[1], m[5], m[9], m[13], m[2], m[6], m[10], m[14], 0, 0, 0, 1};
    }
    Vector3 scale = gltf_vector3(node, "scale", 1), at = gltf_vector3(node, "translation", 0);
    Matrix rotation = QuaternionToMatrix(gltf_vector(node, "rotation", QuaternionIdentity()));
    return MatrixMultiply(MatrixMultiply(MatrixScale(scale.x, scale.y, scale.z), rotation),
                          MatrixTranslate(at.x, at.y, at.z));
}
