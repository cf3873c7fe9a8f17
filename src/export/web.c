// The web form: vertices rounded and compressed as EXT_meshopt_compression has it, and images packed.
#include "export/steps.h"

#include "formats/gltf/lighting.h"
#include "formats/gltf/reflections.h"
#include "formats/packed_image.h"

#include <meshoptimizer.h>

#define MESHOPT "EXT_meshopt_compression"

// Floats become whole multiples of a power of two.
#define MESH_BITS 17            // At least this many steps, as a power of two, cross a mesh,
#define COARSEST_EXPONENT (-13) // and a step is at most this: an eighth of a millimetre.
#define UV_EXPONENT (-16)       // Of the first set.
#define TEXEL_BITS 8            // Any other may be the lightmap's, whose charts leave room for a 256th of a texel.
#define MANTISSA_BITS 23        // What the exponential filter holds, beside the sign.
#define DIRECTION_BITS 10

static void require(Writer *writer, const char *name) {
    static const char *const LISTS[] = {"extensionsUsed", "extensionsRequired"};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        json_t *names = list_in(writer, writer->root, LISTS[i]);
        if (position_of(names, name) == NO_INDEX) push(writer, names, json_string(name));
    }
}

// Puts `packed`, which it takes over, in place of a view's bytes. `filter` may be null.
static void set_compressed(Writer *writer, uint32_t index, uint8_t *packed, size_t size, uint32_t count,
                           uint32_t stride, const char *mode, const char *filter) {
    if (!keep_block(writer, packed)) return;
    writer->views.at[index] = (Span){packed, size};
    put(writer, object_in(writer, item_in(writer, "bufferViews", index), "extensions"), MESHOPT,
        json_pack("{sIsIssss*}", "count", (json_int_t)count, "byteStride", (json_int_t)stride, "mode", mode, "filter",
                  filter));
    require(writer, MESHOPT);
}

static void compress_records(Writer *writer, uint32_t view, const void *records, uint32_t count, uint32_t stride,
                             const char *filter) {
    size_t size = meshopt_encodeVertexBufferBound(count, stride);
    uint8_t *packed = NEW(writer->cx, uint8_t, size);
    if (packed) size = meshopt_encodeVertexBuffer(packed, size, records, count, stride);
    set_compressed(writer, view, packed, size, count, stride, "ATTRIBUTES", filter);
}

static void compress_indices(Writer *writer, AccessorData source) {
    size_t size = meshopt_encodeIndexBufferBound(source.count, source.count);
    OWNED uint32_t *wide = NEW(writer->cx, uint32_t, source.count);
    uint8_t *packed = wide ? NEW(writer->cx, uint8_t, size) : NULL;
    for (size_t i = 0; packed && i < source.count; i++)
        memcpy(&wide[i], source.data + i * source.stride, source.stride);
    if (packed) size = meshopt_encodeIndexBuffer(packed, size, wide, source.count);
    set_compressed(writer, source.view_index, packed, size, source.count, source.stride, "TRIANGLES", NULL);
}

static void round_bounds(json_t *bounds, int exponent) {
    for (size_t i = 0; i < json_array_size(bounds); i++) {
        json_t *bound = json_array_get(bounds, i);
        json_real_set(bound, ldexp(rint(ldexp(json_number_value(bound), -exponent)), exponent));
    }
}

static void compress_floats(Writer *writer, AccessorData source, int exponent) {
    size_t count = source.count * (source.stride / sizeof(float));
    const float *values = (const float *)source.data;
    OWNED uint32_t *codes = NEW(writer->cx, uint32_t, count);
    if (!succeeds(writer, codes)) return;
    for (size_t i = 0; i < count; i++) {
        float steps = rintf(ldexpf(values[i], -exponent));
        if (!(fabsf(steps) < 1 << MANTISSA_BITS)) { // So far out, a float is no finer than a step.
            compress_records(writer, source.view_index, values, source.count, source.stride, NULL);
            return;
        }
        codes[i] = (uint32_t)exponent << 24 | ((uint32_t)(int32_t)steps & 0xffffff);
    }
    round_bounds(json_object_get(source.accessor, "min"), exponent);
    round_bounds(json_object_get(source.accessor, "max"), exponent);
    compress_records(writer, source.view_index, codes, source.count, source.stride, "EXPONENTIAL");
}

static void compress_directions(Writer *writer, AccessorData source) {
    enum { STRIDE = 4 * sizeof(int16_t) };
    OWNED Float4 *wide = NEW(writer->cx, Float4, source.count);
    OWNED uint8_t *codes = mem_alloc(writer->cx, source.count, STRIDE);
    if (!succeeds(writer, wide && codes)) return;
    for (size_t i = 0; i < source.count; i++) memcpy(&wide[i], source.data + i * source.stride, source.stride);
    meshopt_encodeFilterOct(codes, source.count, STRIDE, DIRECTION_BITS, &wide->x);
    put(writer, source.accessor, "componentType", json_integer(GLTF_SHORT));
    put(writer, source.accessor, "normalized", json_true());
    put(writer, source.view, "byteStride", json_integer(STRIDE));
    json_object_del(source.accessor, "min");
    json_object_del(source.accessor, "max");
    require(writer, "KHR_mesh_quantization");
    compress_records(writer, source.view_index, codes, source.count, STRIDE, "OCTAHEDRAL");
}

// ---- Meshes ----

// Whether it names an accessor that has been written anew, for this use, and is yet to be compressed.
static bool awaits_compression(const Writer *writer, const json_t *index, ViewTarget target) {
    uint32_t accessor = index_from(index);
    if (writer->failed || accessor < gltf_count(writer->source, "accessors") ||
        accessor >= count_in(writer, "accessors"))
        return false;
    const json_t *view = accessor_data(writer, index).view;
    return index_from(json_object_get(view, "target")) == target && !view_compression(view);
}

// One for the whole mesh, so that its primitives still meet.
static int position_exponent(const Writer *writer, const json_t *primitives) {
    double extent = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < json_array_size(primitives); i++) {
            json_t *attributes = json_object_get(json_array_get(primitives, i), "attributes");
            json_t *accessor = item_in(writer, "accessors", index_from(json_object_get(attributes, "POSITION")));
            low = fmin(low, json_number_value(json_array_get(json_object_get(accessor, "min"), axis)));
            high = fmax(high, json_number_value(json_array_get(json_object_get(accessor, "max"), axis)));
        }
        extent = fmax(extent, high - low);
    }
    return mini(ilogb(fmin(fmax(extent, 0x1p-60), 0x1p60)) - MESH_BITS, COARSEST_EXPONENT);
}

// A bake fills a missing first set with the lightmap's.
static bool is_only_first_set(json_t *attributes, const json_t *accessor) {
    const char *name;
    json_t *other;
    json_object_foreach(attributes, name, other) {
        if (starts_with(name, "TEXCOORD_") && strcmp(name, "TEXCOORD_0") != 0 && json_equal(other, accessor))
            return false;
    }
    return true;
}

static void compress_attributes(Writer *writer, json_t *attributes, bool is_target, int position, int uv) {
    const char *name;
    json_t *index;
    json_object_foreach(attributes, name, index) {
        if (!awaits_compression(writer, index, TARGET_VERTICES)) continue;
        AccessorData source = accessor_data(writer, index);
        bool floats = source.component_type == GLTF_FLOAT && source.stride <= sizeof(Float4);
        if (floats && !strcmp(name, "POSITION"))
            compress_floats(writer, source, position);
        else if (floats && starts_with(name, "TEXCOORD_"))
            compress_floats(writer, source, is_only_first_set(attributes, index) ? UV_EXPONENT : uv);
        else if (floats && !is_target && (!strcmp(name, "NORMAL") || !strcmp(name, "TANGENT")))
            compress_directions(writer, source);
        else
            compress_records(writer, source.view_index, source.data, source.count, source.stride, NULL);
    }
}

static void compress_meshes(Export *job) {
    Writer *writer = job->writer;
    uint32_t side = 1;
    for (uint32_t i = 0; i < job->lighting->page_count; i++)
        side = maxu(side, maxu(job->lighting->pages[i].width, job->lighting->pages[i].height));
    int uv = mini(-TEXEL_BITS - (int)ceilf(log2f((float)side)), UV_EXPONENT);
    for (uint32_t mesh = 0; mesh < count_in(writer, "meshes"); mesh++) {
        json_t *primitives = json_object_get(item_in(writer, "meshes", mesh), "primitives");
        int position = position_exponent(writer, primitives);
        for (size_t i = 0; i < json_array_size(primitives); i++) {
            json_t *primitive = json_array_get(primitives, i), *targets = json_object_get(primitive, "targets");
            json_t *indices = json_object_get(primitive, "indices");
            if (awaits_compression(writer, indices, TARGET_INDICES))
                compress_indices(writer, accessor_data(writer, indices));
            compress_attributes(writer, json_object_get(primitive, "attributes"), false, position, uv);
            for (size_t k = 0; k < json_array_size(targets); k++)
                compress_attributes(writer, json_array_get(targets, k), true, position, uv);
        }
    }
}

// ---- Lighting ----

static void repack(Writer *writer, json_t *object, Ktx2Image image) {
    OWNED Bytes file = {0};
    if (!writer->failed && succeeds(writer, packed_image_encode(writer->cx, &image, &file)))
        put(writer, object, "bufferView", add_view(writer, TAKE(file.at), file.count));
}

// Only a normal map has a use for the direction of light.
static bool has_normal_map(const Export *job, uint32_t page) {
    for (size_t i = 0; i < job->model->nodes.count; i++) {
        const Lightmap *lightmap = job->model->nodes.at[i].lightmap;
        if (!lightmap) continue;
        FOR_EACH_RECT(lightmap->layout) {
            const Material *material = material_of(job, &lightmap->layout->mesh->primitives[primitive]);
            if (rect->page == page && material->textures[TEXTURE_NORMAL].image) return true;
        }
    }
    return false;
}

static void pack_light(Writer *writer, json_t *json, const LightmapPage *page, bool with_direction) {
    repack(writer, json, (Ktx2Image){page->light, KTX2_RGBA16_SFLOAT, page->width, page->height});
    if (page->direction && with_direction)
        repack(writer, json_object_get(json, "direction"),
               (Ktx2Image){page->direction, KTX2_RGBA8_UNORM, page->width, page->height});
    else
        json_object_del(json, "direction");
}

static json_t *group_item(const json_t *json, uint32_t group) {
    return json_array_get(json_object_get(json, "groups"), group);
}

// Shadowmasks stay as they are, since a packed image has no alpha.
static void pack_pages(Export *job, json_t *pages) {
    uint32_t count = job->lighting->page_count;
    for (uint32_t i = 0; i < count && export_progress(job, "pages", 0.2f + 0.4f * (float)i / (float)count); i++) {
        const LightmapPage *page = &job->lighting->pages[i];
        json_t *json = json_array_get(pages, i);
        bool with_direction = has_normal_map(job, i);
        pack_light(job->writer, json, page, with_direction);
        for (uint32_t k = 0; page->groups && k < job->lighting->group_count; k++)
            if (page->groups[k].light) pack_light(job->writer, group_item(json, k), &page->groups[k], with_direction);
        json_object_del(json, "occlusion");
    }
}

static void pack_records(Writer *writer, json_t *probes, const char *key, const void *records, uint32_t count,
                         uint32_t size) {
    json_t *json = object_in(writer, probes, key);
    put(writer, json, "count", json_integer(count));
    json_t *view = put(writer, json, "bufferView", add_borrowed_view(writer, (Span){0}));
    if (!writer->failed) compress_records(writer, index_from(view), records, count, size, NULL);
}

static void pack_probe_light(Writer *writer, json_t *json, const ProbeVolume *volume) {
    pack_records(writer, json, "points", volume->probes, volume->probe_count, sizeof(Probe));
    if (volume->lobes) pack_records(writer, json, "lobes", volume->lobes, volume->probe_count, sizeof(ProbeLobes));
}

static void pack_reflections(Writer *writer, json_t *json, const Reflections *reflections) {
    for (uint32_t i = 0; i < reflections->image_count; i++)
        if (reflections->images[i].radiance)
            repack(writer, i ? group_item(json, i - 1) : json, reflection_texels(reflections, i));
}

static void pack_probes(Export *job, json_t *json) {
    const ProbeVolume *volume = &job->lighting->probes;
    if (!volume->probe_count || !export_progress(job, "probes", 0.6f)) return;
    OWNED ProbeWalls *walls = find_probe_walls(job);
    if (!succeeds(job->writer, walls)) return;
    pack_probe_light(job->writer, json, volume);
    pack_records(job->writer, json, "cells", volume->cells, volume->cell_count, sizeof(ProbeCell));
    pack_records(job->writer, json, "walls", walls, volume->probe_count, sizeof(ProbeWalls));
    for (uint32_t i = 0; volume->groups && i < job->lighting->group_count; i++)
        if (volume->groups[i].probes) pack_probe_light(job->writer, group_item(json, i), &volume->groups[i]);
    pack_reflections(job->writer, json_object_get(json, "reflections"), &volume->reflections);
}

void pack_for_web(Export *job) {
    Writer *writer = job->writer;
    if (writer->failed) return;
    meshopt_encodeVertexVersion(0); // The extension fixes both, and meshoptimizer's defaults differ by release.
    meshopt_encodeIndexVersion(1);
    compress_meshes(job);

    // The meshes are no longer those that a later bake would know.
    for (uint32_t i = 0; i < count_in(writer, "nodes"); i++) {
        json_t *extensions = json_object_get(item_in(writer, "nodes", i), "extensions");
        json_object_del(json_object_get(extensions, LIGHTMAP_EXTENSION), "provenance");
    }
    json_t *extension = extension_in(writer, writer->root, LIGHTMAP_EXTENSION);
    pack_pages(job, json_object_get(extension, "pages"));
    pack_probes(job, json_object_get(extension, "probes"));
    const Image *sky = job->lighting->environment.sky;
    if (sky) repack(writer, json_object_get(json_object_get(extension, "environment"), "skyImage"), sky_texels(sky));
}
