// Pages as glTF textures, and the copies of materials that show them or state their glass.
#include "export/steps.h"

#include "formats/gltf/extensions.h"
#include "formats/gltf/save/steps.h"
#include "formats/image_file.h"

#include <stdlib.h>

// A new value: the index of an image. It takes over `image`.
static json_t *add_page_image(Export *job, uint32_t page, Image *image) {
    Writer *writer = job->writer;
    OWNED Bytes file = {0};
    bool floats = image && image->format == LX_PIXELS_RGBA32F;
    succeeds(writer, image && (floats ? hdr_encode : png_encode)(job->cx, image, &file));
    release(image);
    if (writer->failed) return NULL;
    json_t *json = json_object();
    put(writer, json, "name", json_sprintf("luxel_page_%u", page));
    put(writer, json, "mimeType", json_string(floats ? "image/vnd.radiance" : "image/png"));
    put(writer, json, "bufferView", add_view(writer, TAKE(file.at), file.count));
    return add_item(writer, "images", json);
}

// MOZ_lightmap's texture is linear, for which eight bits are coarse. So it has floats too, in the form that Hubs reads.
static void add_page_texture(Export *job, uint32_t index, uint32_t sampler) {
    Writer *writer = job->writer;
    const LightmapPage *page = &job->lighting->pages[index];
    bool unlit = is_form(job, LX_EXPORT_FORM_UNLIT);
    bool occlusion = is_form(job, LX_EXPORT_FORM_OCCLUSION);
    Image *image = unlit       ? render_unlit_page(job, index)
                   : occlusion ? occlusion_page(job->cx, page)
                               : linear_page(job, page);
    json_t *texture = json_object();
    put(writer, texture, "source", add_page_image(job, index, image));
    put(writer, texture, "sampler", json_integer(sampler));
    if (!unlit && !occlusion && !writer->failed) {
        json_t *extension = extension_in(writer, texture, "MOZ_texture_rgbe");
        put(writer, extension, "source", add_page_image(job, index, float_page(job->cx, page, job->report->exposure)));
    }
    json_decref(add_item(writer, "textures", texture));
}

void add_page_textures(Export *job) {
    enum { LINEAR = 9729, CLAMP_TO_EDGE = 33071 }; // Smaller levels would mix one chart with the next.
    Writer *writer = job->writer;
    uint32_t sampler = count_in(writer, "samplers"), count = job->lighting->page_count;
    json_decref(add_item(writer, "samplers",
                         json_pack("{sisisisi}", "magFilter", LINEAR, "minFilter", LINEAR, "wrapS", CLAMP_TO_EDGE,
                                   "wrapT", CLAMP_TO_EDGE)));
    job->first_page_texture = count_in(writer, "textures");
    if (!is_form(job, LX_EXPORT_FORM_OCCLUSION)) choose_exposure(job);
    for (uint32_t page = 0; page < count && export_progress(job, "pages", 0.8f * (float)page / (float)count); page++)
        add_page_texture(job, page, sampler);
}

bool can_show_page(const Export *job, const Material *material) {
    return !material->unlit && !(is_form(job, LX_EXPORT_FORM_UNLIT) && material->transmission > 0);
}

static json_t *unlit_copy(Writer *writer, const json_t *source, uint32_t texture) {
    static const char *const KEPT[] = {"name", "extras", "alphaMode", "alphaCutoff", "doubleSided"};
    json_t *material = json_pack("{s{s{si}si}}", "pbrMetallicRoughness", "baseColorTexture", "index", (int)texture,
                                 "metallicFactor", 0);
    for (size_t i = 0; i < COUNT_OF(KEPT); i++)
        if (json_object_get(source, KEPT[i]))
            put(writer, material, KEPT[i], json_deep_copy(json_object_get(source, KEPT[i])));
    extension_in(writer, material, "KHR_materials_unlit");
    return material;
}

// Readers of MOZ_lightmap take texel times intensity for irradiance.
static void show_page(Export *job, json_t *material, uint32_t page) {
    Writer *writer = job->writer;
    if (is_form(job, LX_EXPORT_FORM_ENGINE)) {
        put(writer, extension_in(writer, material, ENGINE_EXTENSION), "page", json_integer(page));
        return;
    }
    json_t *extension = extension_in(writer, material, "MOZ_lightmap");
    put(writer, extension, "index", json_integer(job->first_page_texture + page));
    put(writer, extension, "texCoord", json_integer(LIGHTMAP_UV_SET));
    put(writer, extension, "intensity", json_real(PI / job->report->exposure));

    // gltfpack and glTF-Transform drop the extension, and keep extras. They renumber images, and keep their names.
    json_t *extras = json_object_get(material, "extras");
    if (extras && !json_is_object(extras)) return;
    json_t *copy = put(writer, object_in(writer, material, "extras"), "MOZ_lightmap", json_deep_copy(extension));
    json_object_del(copy, "index");
    put(writer, copy, "page", json_integer(page));
}

static json_t *edited_copy(Export *job, const json_t *source, const MaterialUse *use) {
    json_t *material = source ? json_deep_copy(source) : json_object();
    if (use->glass) state_glass(job->writer, material, use->glass);
    if (use->page == NO_INDEX) return material;
    move_textures(job->writer, material, use->uv_move);
    (is_form(job, LX_EXPORT_FORM_OCCLUSION) ? show_occlusion : show_page)(job, material, use->page);
    return material;
}

json_t *copy_for_use(Export *job, uint32_t index, const MaterialUse *use) {
    Writer *writer = job->writer;
    const uint32_t words[] = {index,          use->page,         use->uv_move.lightmap_from, use->uv_move.second_to,
                              use->one_sided, use->glass != NULL};
    uint64_t key = hash_bytes(0, words, sizeof words);
    uint32_t known = map_get(&job->material_by_use, key);
    if (known != MAP_ABSENT) return new_index(writer, known);

    if (index == NO_INDEX && !use->glass) {
        json_t *neutral = write_material(writer, job->neutral);
        index = index_from(neutral);
        json_decref(neutral);
    }
    const json_t *source = item_in(writer, "materials", index);
    if (!source && index != NO_INDEX && !writer->failed)
        succeeds(writer, fail(job->cx, LX_ERROR_BAD_FILE, "%s: has no material %u", job->model->name, index));
    MaterialCopy copy = {index, count_in(writer, "materials"),
                         is_form(job, LX_EXPORT_FORM_UNLIT) && use->page != NO_INDEX};
    json_t *material =
        copy.is_unlit ? unlit_copy(writer, source, job->first_page_texture + use->page) : edited_copy(job, source, use);
    if (use->one_sided) json_object_del(material, "doubleSided");
    succeeds(writer, map_put(job->cx, &job->material_by_use, key, copy.copy) &&
                         array_push(job->cx, &job->material_copies, copy));
    return add_item(writer, "materials", material);
}

static int compare_copies(const void *a, const void *b) {
    const MaterialCopy *left = a, *right = b;
    if (left->original != right->original) return left->original < right->original ? -1 : 1;
    return (left->copy > right->copy) - (left->copy < right->copy);
}

// The position of a material's first copy among the sorted ones, if it has any.
static size_t first_copy(const Export *job, uint32_t material) {
    size_t low = 0, high = job->material_copies.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (job->material_copies.at[middle].original < material)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Returns whether the channel's material has an unlit copy, which has nothing that it could animate.
static bool copy_channel(Export *job, Json channel, json_t *channels) {
    uint32_t material;
    const char *property = gltf_pointer_within(gltf_channel_pointer(channel), "materials", &material);
    bool is_lost = false;
    size_t first = property ? first_copy(job, material) : job->material_copies.count;
    for (size_t i = first; i < job->material_copies.count && job->material_copies.at[i].original == material; i++) {
        is_lost |= job->material_copies.at[i].is_unlit;
        if (job->material_copies.at[i].is_unlit) continue;
        json_t *copy = push(job->writer, channels, json_deep_copy(channel.value));
        json_t *extensions = json_object_get(json_object_get(copy, "target"), "extensions");
        put(job->writer, json_object_get(extensions, "KHR_animation_pointer"), "pointer",
            json_sprintf("/materials/%u/%s", job->material_copies.at[i].copy, property));
    }
    return is_lost;
}

void animate_material_copies(Export *job) {
    if (!job->material_copies.count) return;
    qsort(job->material_copies.at, job->material_copies.count, sizeof(MaterialCopy), compare_copies);
    bool any = false;
    for (uint32_t i = 0; i < gltf_count(job->document, "animations") && !job->writer->failed; i++) {
        Json channels = member_of(gltf_item(job->document, "animations", i), "channels");
        for (uint32_t k = 0; k < length_of(channels); k++)
            any |= copy_channel(job, item_of(channels, k),
                                json_object_get(item_in(job->writer, "animations", i), "channels"));
    }
    if (any)
        log_warning(job->cx, "%s: unlit surfaces lose what KHR_animation_pointer does to their materials",
                    job->model->name);
}
