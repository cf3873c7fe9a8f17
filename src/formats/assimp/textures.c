// Textures. PNG and JPEG files are kept as they are, and all else becomes PNG, which every glTF viewer reads.
#include "formats/assimp/converter.h"
#include "formats/image_file.h"

#include <stdlib.h>

enum { GLTF_REPEAT = 10497, GLTF_CLAMP_TO_EDGE = 33071 };

static bool has_type(Span file, const char *media_type) {
    const char *type = image_media_type(file);
    return type && !strcmp(type, media_type);
}

static bool is_core_image(Span file) { return has_type(file, "image/png") || has_type(file, "image/jpeg"); }

static bool is_readable(Span file) {
    return is_core_image(file) || has_type(file, "image/webp") || has_type(file, "image/avif") || is_tga_or_bmp(file);
}

// Leaves `file` empty, with a warning, if the texture is missing or of a kind that is not read.
static bool read_texture_file(Converter *converter, const char *name, Bytes *file) {
    Context *cx = converter->cx;
    size_t embedded = name[0] == '*' ? strtoul(name + 1, NULL, 10) : SIZE_MAX;
    if (embedded < converter->scene->mNumTextures) {
        const struct aiTexture *texture = converter->scene->mTextures[embedded];
        name = texture->mFilename.data;
        if (texture->pcData && !bytes_append(cx, file, texture->pcData, texture->mWidth)) return false;
    }
    OS_PATH char *path = file->count ? NULL : find_side_file(converter, name);
    if (!file->count && !path) {
        log_warning(cx, "%s: a texture is left out: %s", converter->path, cx->error.message);
        return true;
    }
    if (path && !uri_read(cx, &converter->scope, path, MAX_GLTF_FILE_BYTES, file)) return false;
    if (is_readable(span_of(file))) return true;
    log_warning(cx, "%s: a texture is left out: \"%.200s\" is not PNG, JPEG, TGA, BMP, WebP or AVIF", converter->path,
                name);
    array_free(file);
    return true;
}

TextureSource find_texture(Converter *converter, const AiMaterial *material, enum aiTextureType first,
                           enum aiTextureType second) {
    TextureSource source = {.material = material, .type = aiGetMaterialTextureCount(material, first) ? first : second};
    aiGetMaterialString(material, AI_MATKEY_TEXTURE(source.type, 0), &source.name);
    if (!source.name.length || converter->writer->failed) return source;

    uint32_t index = map_get(&converter->texture_files_by_name, name_key(&source.name));
    if (index == MAP_ABSENT) {
        index = (uint32_t)converter->texture_files.count;
        if (!succeeds(converter->writer,
                      array_push(converter->cx, &converter->texture_files, (Bytes){0}) &&
                          read_texture_file(converter, source.name.data, &converter->texture_files.at[index])) ||
            !remember(converter, &converter->texture_files_by_name, name_key(&source.name), index))
            return source;
    }
    source.file = span_of(&converter->texture_files.at[index]);
    return source;
}

// The file's name, without the folders of the machine that made the scene.
static const char *label_of(const Converter *converter, const TextureSource *source) {
    const char *name = source->name.data;
    size_t embedded = name[0] == '*' ? strtoul(name + 1, NULL, 10) : SIZE_MAX;
    if (embedded < converter->scene->mNumTextures) name = converter->scene->mTextures[embedded]->mFilename.data;
    for (const char *separator; (separator = strpbrk(name, "/\\"));) name = separator + 1;
    return name;
}

static Image *decode(Converter *converter, const TextureSource *source) {
    Context *cx = converter->cx;
    if (converter->writer->failed) return NULL;
    Image *image = (image_media_type(source->file) ? image_decode : tga_or_bmp_decode)(cx, "", source->file);
    succeeds(converter->writer, image || fail_within(cx, "%.200s", label_of(converter, source)));
    return image;
}

// A normal map's mean is near (0.5, 0.5, 1). A height map is grey.
bool is_normal_map(Converter *converter, const TextureSource *source) {
    HELD Image *image = source->file.at ? decode(converter, source) : NULL;
    uint64_t sums[4] = {0};
    for (size_t i = 0; image && i < image_size(image); i++) sums[i % 4] += ((const uint8_t *)image->pixels)[i];
    return 4 * sums[2] > 5 * sums[0] && 4 * sums[2] > 5 * sums[1];
}

static bool has_transparency(const Image *image) {
    for (size_t i = 3; i < image_size(image); i += 4)
        if (((const uint8_t *)image->pixels)[i] != 255) return true;
    return false;
}

// Takes the nearest pixel, if the sizes differ.
static void copy_channel(const Image *from, int from_channel, Image *to, int to_channel) {
    uint8_t *out = (uint8_t *)to->pixels + to_channel;
    for (size_t y = 0; y < to->height; y++) {
        const uint8_t *row = (const uint8_t *)from->pixels + y * from->height / to->height * 4 * from->width;
        for (size_t x = 0; x < to->width; x++, out += 4) *out = row[x * from->width / to->width * 4 + from_channel];
    }
}

static Image *pack_channels(Converter *converter, const TextureSource *const rgba[4]) {
    Image *sources[4] = {0};
    uint32_t width = 1, height = 1;
    for (int c = 0; c < 4; c++) {
        if (!rgba[c] || !rgba[c]->file.at) continue;
        bool repeats = c && sources[c - 1] && rgba[c - 1]->file.at == rgba[c]->file.at;
        sources[c] = repeats ? retain(sources[c - 1]) : decode(converter, rgba[c]);
        if (sources[c]) width = maxu(width, sources[c]->width), height = maxu(height, sources[c]->height);
    }
    Image *image = converter->writer->failed ? NULL : image_create(converter->cx, "", width, height, LX_PIXELS_RGBA8);
    if (image) memset(image->pixels, 255, image_size(image));
    bool is_color = sources[0] != NULL;
    for (int c = 0; c < 4; c++) {
        // A colour texture that is also the opacity gives its alpha, even if that is all opaque.
        bool own_channel =
            c < 3 ? is_color
                  : sources[c] && ((is_color && rgba[0]->file.at == rgba[c]->file.at) || has_transparency(sources[c]));
        if (image && sources[c]) copy_channel(sources[c], own_channel ? c : 0, image, c);
    }
    for (int c = 0; c < 4; c++) release(sources[c]);
    return image;
}

// Gives the index of the image of `source`, or if `rgba` is not null, of those channels.
static uint32_t add_image(Converter *converter, const TextureSource *source, const TextureSource *const rgba[4]) {
    Writer *writer = converter->writer;
    const void *files[5] = {rgba ? NULL : source->file.at};
    for (int c = 0; rgba && c < 4; c++) files[c + 1] = rgba[c] ? rgba[c]->file.at : NULL;
    uint64_t key = hash_bytes(0, (const void *)files, sizeof files);
    uint32_t index = map_get(&converter->images, key);
    if (index != MAP_ABSENT) return index;

    json_t *json = add_named(writer, "images", label_of(converter, source), &index);
    if (!rgba && is_core_image(source->file)) {
        put(writer, json, "mimeType", json_string(image_media_type(source->file)));
        put(writer, json, "bufferView", add_borrowed_view(writer, source->file));
    } else {
        HELD Image *image = rgba ? pack_channels(converter, rgba) : decode(converter, source);
        OWNED Bytes png = {0};
        if (!succeeds(writer, image && png_encode(converter->cx, image, &png))) return index;
        put(writer, json, "mimeType", json_string("image/png"));
        put(writer, json, "bufferView", add_view(writer, TAKE(png.at), png.count));
    }
    remember(converter, &converter->images, key, index);
    return index;
}

static int get_integer(const AiMaterial *material, const char *key, unsigned type, unsigned index) {
    int value = 0;
    aiGetMaterialIntegerArray(material, key, type, index, &value, &(unsigned){1});
    return value;
}

static UvTransform uv_transform_of(const Converter *converter, const TextureSource *source) {
    struct aiString material = {0};
    aiGetMaterialString(source->material, AI_MATKEY_NAME, &material);
    uint32_t index = map_get(&converter->uv_transforms_by_texture, mtl_texture_key(material.data, source->name.data));
    if (index != MAP_ABSENT) return converter->uv_transforms.at[index];
    float given[5] = {0, 0, 1, 1, 0}; // An aiUVTransform: offset, scale and rotation.
    aiGetMaterialFloatArray(source->material, AI_MATKEY_UVTRANSFORM(source->type, 0), given, &(unsigned){5});
    return (UvTransform){{given[0], given[1]}, {given[2], given[3]}};
}

static void put_uv_transform(Writer *writer, json_t *reference, UvTransform given) {
    const float *scale = given.scale;
    const float offset[] = {given.offset[0], 1 - scale[1] - given.offset[1]}; // glTF's v runs the other way.
    if (!isfinite(offset[0] + offset[1] + scale[0]) ||
        (offset[0] == 0 && offset[1] == 0 && scale[0] == 1 && scale[1] == 1))
        return;
    json_t *transform = extension_in(writer, reference, "KHR_texture_transform");
    put(writer, transform, "offset", new_floats(offset, 2));
    put(writer, transform, "scale", new_floats(scale, 2));
}

static void put_reference(Converter *converter, json_t *object, const char *key, const TextureSource *source,
                          uint32_t image) {
    Writer *writer = converter->writer;
    uint32_t index;
    json_t *texture = add_named(writer, "textures", "", &index), *reference = object_in(writer, object, key);
    put(writer, texture, "source", json_integer(image));
    put(writer, reference, "index", json_integer(index));
    bool clamp_u = get_integer(source->material, AI_MATKEY_MAPPINGMODE_U(source->type, 0)) == aiTextureMapMode_Clamp;
    bool clamp_v = get_integer(source->material, AI_MATKEY_MAPPINGMODE_V(source->type, 0)) == aiTextureMapMode_Clamp;
    if (clamp_u || clamp_v)
        put(writer, texture, "sampler",
            add_item(writer, "samplers",
                     json_pack("{sisi}", "wrapS", clamp_u ? GLTF_CLAMP_TO_EDGE : GLTF_REPEAT, "wrapT",
                               clamp_v ? GLTF_CLAMP_TO_EDGE : GLTF_REPEAT)));
    int uv_set = get_integer(source->material, AI_MATKEY_UVWSRC(source->type, 0));
    if (uv_set > 0 && uv_set < MAX_UV_SETS) put(writer, reference, "texCoord", json_integer(uv_set));
    put_uv_transform(writer, reference, uv_transform_of(converter, source));
}

void put_texture(Converter *converter, json_t *object, const char *key, const TextureSource *source) {
    if (source->file.at) put_reference(converter, object, key, source, add_image(converter, source, NULL));
}

void put_packed_texture(Converter *converter, json_t *object, const char *key, const TextureSource *const rgba[4]) {
    for (int c = 0; c < 4; c++) {
        if (!rgba[c] || !rgba[c]->file.at) continue;
        put_reference(converter, object, key, rgba[c], add_image(converter, rgba[c], rgba));
        return;
    }
}
