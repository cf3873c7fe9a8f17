// Mark and sweep: only what a scene, an animation or an extension reaches is written. Anything else could copy any file
// beside the scene into the output.
//
// An unknown extension may hold the index of any item, so the source's items never move. One that is dropped leaves a
// placeholder, unless it is last. New accessors and views fill such gaps.
#include "formats/bytes.h"
#include "formats/gltf/save/references.h"
#include "formats/gltf/save/steps.h"
#include "formats/gltf/uri.h"
#include "formats/image_file.h"

#define PLACEHOLDER "LUXEL_unused"

typedef struct Marks {
    bool *used;
    uint32_t count, source_count;
} Marks;

typedef struct Sweep {
    Writer *writer;
    Marks lists[LIST_COUNT];
    bool *view_has_owner;   // For each of the source's views: whether glTF's own schema says what it holds.
    bool *image_is_named;   // For each image: whether it is reached without following a bare number.
    bool *image_is_vouched; // For each image: whether an unknown extension names it, and so may know its format.
    References pending, bare_numbers; // The second wait until all else is marked.
} Sweep;

static void sweep_free(Sweep *sweep) {
    for (GltfList list = 0; list < LIST_COUNT; list++) mem_free(sweep->lists[list].used);
    mem_free(sweep->view_has_owner);
    mem_free(sweep->image_is_named);
    mem_free(sweep->image_is_vouched);
    array_free(&sweep->pending);
    array_free(&sweep->bare_numbers);
}

static const char *name_of(json_t *item) { return gltf_name((Json){item, item}); }
static bool is_placeholder(json_t *item) { return !strcmp(name_of(item), PLACEHOLDER); }

// By content: a format that Luxel decodes, or one that glTF's extensions and engines use.
static bool is_image_file(Span file) {
    static const char *const SIGNATURES[] = {"\xabKTX ", "DDS ", "sB",   "\x13\xab\xa1\x5c", "GIF8", "BM",
                                             "II*",      "qoif", "<svg", "\xff\x0a"};
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (span_has_at(file, 0, SIGNATURES[i])) return true;
    return image_media_type(file) || span_has_at(file, 4, "ftypavi") || span_has_at(file, 4, "JXL ");
}

// ---- Marking ----

// A number that may be no index at all does not keep what is plainly something else's.
static bool is_plausible(const Sweep *sweep, Reference reference) {
    if (is_placeholder(item_in(sweep->writer, LIST_NAMES[reference.list], reference.index))) return false;
    if (reference.list == LIST_IMAGES) return is_image_file(sweep->writer->source->images[reference.index]);
    return reference.list != LIST_VIEWS || !sweep->view_has_owner[reference.index];
}

static bool has_bad_content(const Sweep *sweep, uint32_t image) {
    return image < sweep->lists[LIST_IMAGES].source_count && !sweep->image_is_vouched[image] &&
           !is_image_file(sweep->writer->source->images[image]);
}

static void mark_item(Sweep *sweep, GltfList list, uint32_t index) {
    if (sweep->lists[list].used[index]) return;
    sweep->lists[list].used[index] = true;
    if (list != LIST_IMAGES || !has_bad_content(sweep, index))
        find_references(sweep->writer, LIST_NAMES[list], item_in(sweep->writer, LIST_NAMES[list], index),
                        &sweep->pending);
}

static void mark_pending(Sweep *sweep, bool follows_bare_numbers) {
    while (sweep->pending.count && !sweep->writer->failed) {
        Reference reference = sweep->pending.at[--sweep->pending.count];
        Marks *marks = &sweep->lists[reference.list];
        if (reference.index >= (reference.evidence == BY_SCHEMA ? marks->count : marks->source_count) ||
            (reference.evidence == BY_VALUE_ALONE && !is_plausible(sweep, reference)))
            continue;
        if (reference.evidence == BY_VALUE_ALONE && !follows_bare_numbers) {
            succeeds(sweep->writer, array_push(sweep->writer->cx, &sweep->bare_numbers, reference));
            continue;
        }
        if (reference.list == LIST_IMAGES && reference.evidence == BY_EXTENSION_KEY &&
            has_bad_content(sweep, reference.index)) {
            sweep->image_is_vouched[reference.index] = true;
            marks->used[reference.index] = false;
        }
        mark_item(sweep, reference.list, reference.index);
    }
}

// A sampler that no channel uses becomes a copy of one that is used, so that the others keep their indices.
static void replace_unused_samplers(Writer *writer, json_t *animation) {
    json_t *channels = json_object_get(animation, "channels"), *samplers = json_object_get(animation, "samplers");
    json_t *any_used = NULL;
    OWNED bool *used = NEW(writer->cx, bool, json_array_size(samplers));
    if (!succeeds(writer, used)) return;
    for (size_t i = 0; i < json_array_size(channels); i++) {
        uint32_t sampler = index_from(json_object_get(json_array_get(channels, i), "sampler"));
        if (sampler < json_array_size(samplers)) used[sampler] = true, any_used = json_array_get(samplers, sampler);
    }
    for (size_t i = 0; any_used && i < json_array_size(samplers); i++)
        if (!used[i]) json_array_set(samplers, i, any_used);
    if (!any_used) json_object_del(animation, "samplers");
}

// Unused nodes, skins and materials stay, less their data. So their unknown extensions stay, with what those refer to.
static bool stays_when_unused(GltfList list) {
    return list == LIST_NODES || list == LIST_SKINS || list == LIST_MATERIALS;
}

static void mark_from_roots(Sweep *sweep) {
    Writer *writer = sweep->writer;
    const char *key;
    json_t *value;
    json_object_foreach(writer->root, key, value) {
        GltfList list = 0;
        while (list < LIST_COUNT && strcmp(key, LIST_NAMES[list]) != 0) list++;
        if (list != LIST_COUNT && !stays_when_unused(list)) continue;
        size_t kept = sweep->pending.count, first = kept;
        find_references(writer, key, value, &sweep->pending);
        for (size_t i = first; i < sweep->pending.count; i++) {
            Evidence evidence = sweep->pending.at[i].evidence;
            if (list == LIST_COUNT || evidence == BY_EXTENSION_KEY || evidence == BY_VALUE_ALONE)
                sweep->pending.at[kept++] = sweep->pending.at[i];
        }
        sweep->pending.count = kept;
    }
    for (GltfList list = 0; list < LIST_ACCESSORS; list++)
        for (uint32_t i = sweep->lists[list].source_count; i < sweep->lists[list].count; i++) mark_item(sweep, list, i);
    mark_pending(sweep, false);

    memcpy(sweep->image_is_named, sweep->lists[LIST_IMAGES].used, sweep->lists[LIST_IMAGES].count * sizeof(bool));
    for (size_t i = 0; i < sweep->bare_numbers.count; i++)
        succeeds(writer, !writer->failed && array_push(writer->cx, &sweep->pending, sweep->bare_numbers.at[i]));
    mark_pending(sweep, true);
}

static bool mark(Sweep *sweep) {
    Writer *writer = sweep->writer;
    for (GltfList list = 0; list < LIST_COUNT; list++) {
        uint32_t count = count_in(writer, LIST_NAMES[list]);
        sweep->lists[list] = (Marks){NEW(writer->cx, bool, count), count, gltf_count(writer->source, LIST_NAMES[list])};
        if (!succeeds(writer, sweep->lists[list].used)) return false;
    }
    uint32_t view_count = sweep->lists[LIST_VIEWS].source_count;
    sweep->view_has_owner = NEW(writer->cx, bool, view_count);
    sweep->image_is_vouched = NEW(writer->cx, bool, sweep->lists[LIST_IMAGES].count);
    sweep->image_is_named = NEW(writer->cx, bool, sweep->lists[LIST_IMAGES].count);
    if (!succeeds(writer, sweep->view_has_owner && sweep->image_is_named && sweep->image_is_vouched)) return false;

    OWNED References all = {0};
    find_all_references(writer, writer->source->json.value, &all);
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i].list == LIST_VIEWS && all.at[i].evidence == BY_SCHEMA && all.at[i].index < view_count)
            sweep->view_has_owner[all.at[i].index] = true;
    for (uint32_t i = 0; i < count_in(writer, "animations"); i++)
        replace_unused_samplers(writer, item_in(writer, "animations", i));
    mark_from_roots(sweep);
    return !writer->failed;
}

// ---- Sweeping the lists above accessors ----

static void remove_texture_infos(json_t *at, bool are_extensions) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(at, next, key, value) {
        if (!strcmp(key, "extras") || (are_extensions && !has_known_schema(key))) continue;
        if (json_object_get(value, "index"))
            json_object_del(at, key);
        else
            remove_texture_infos(value, !strcmp(key, "extensions"));
    }
}

static void remove_data(GltfList list, json_t *item) {
    static const char *const KEYS[] = {"mesh", "skin", "weights", "inverseBindMatrices"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) json_object_del(item, KEYS[i]);
    remove_within(item, "extensions", "EXT_mesh_gpu_instancing");
    if (list == LIST_MATERIALS) remove_texture_infos(item, false);
}

// The least that is valid glTF. `data` is the accessor or view that a list's placeholders share, or NO_INDEX as yet.
static json_t *new_placeholder(Writer *writer, GltfList list, uint32_t *data) {
    static const char WHITE_PIXEL[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0\x3a\x7e\x9b\x55"
                                      "\0\0\0\nIDAT\x78\x9c\x63\xf8\x0f\0\1\1\1\0\xb1\x38\xf6\x14"
                                      "\0\0\0\0IEND\xae\x42\x60\x82";
    if (list == LIST_MESHES && *data == NO_INDEX) {
        *data = count_in(writer, "accessors");
        json_decref(add_item(writer, "accessors",
                             json_pack("{sisisss[iii]s[iii]}", "componentType", GLTF_FLOAT, "count", 1, "type", "VEC3",
                                       "min", 0, 0, 0, "max", 0, 0, 0)));
    } else if (list == LIST_IMAGES && *data == NO_INDEX) {
        *data = count_in(writer, "bufferViews");
        json_decref(add_borrowed_view(writer, (Span){(const uint8_t *)WHITE_PIXEL, sizeof WHITE_PIXEL - 1}));
    }
    switch (list) {
    case LIST_MESHES:
        return json_pack("{sss[{s{si}si}]}", "name", PLACEHOLDER, "primitives", "attributes", "POSITION", (int)*data,
                         "mode", 0);
    case LIST_IMAGES:
        return json_pack("{sssssi}", "name", PLACEHOLDER, "mimeType", "image/png", "bufferView", (int)*data);
    case LIST_ACCESSORS:
        return json_pack("{sssisiss}", "name", PLACEHOLDER, "componentType", GLTF_FLOAT, "count", 1, "type", "SCALAR");
    default: return json_pack("{ss}", "name", PLACEHOLDER);
    }
}

static void truncate_list(Writer *writer, GltfList list, uint32_t count) {
    json_t *items = json_object_get(writer->root, LIST_NAMES[list]);
    while (json_array_size(items) > count) json_array_remove(items, json_array_size(items) - 1);
    if (!count) json_object_del(writer->root, LIST_NAMES[list]);
}

// Its file, or else its name.
static const char *label_of(const Writer *writer, GltfList list, uint32_t index) {
    Json item = gltf_item(writer->source, LIST_NAMES[list], index);
    const char *uri = json_string_value(member_of(item, "uri").value);
    return uri && !uri_is_data(uri) ? uri : gltf_name(item);
}

static void report_unused(const Sweep *sweep, GltfList list) {
    Writer *writer = sweep->writer;
    uint32_t count = 0, first = NO_INDEX;
    for (uint32_t i = 0; i < sweep->lists[list].source_count; i++)
        if (!sweep->lists[list].used[i] && !is_placeholder(item_in(writer, LIST_NAMES[list], i)))
            count++, first = minu(first, i);
    if (count)
        log_info(writer->cx, "No scene uses %u of the %s, such as %s[%u] \"%.100s\"; what is unused is left out", count,
                 LIST_NAMES[list], LIST_NAMES[list], first, label_of(writer, list, first));
}

static void sweep_list(const Sweep *sweep, GltfList list) {
    Writer *writer = sweep->writer;
    const Marks *marks = &sweep->lists[list];
    uint32_t count = marks->count, data = NO_INDEX;
    if (list == LIST_MESHES || list == LIST_IMAGES) report_unused(sweep, list);
    while (!stays_when_unused(list) && count && !marks->used[count - 1]) count--;
    truncate_list(writer, list, count);
    for (uint32_t i = 0; i < count && !writer->failed; i++) {
        bool is_no_image = marks->used[i] && list == LIST_IMAGES && has_bad_content(sweep, i);
        if (is_no_image)
            log_warning(writer->cx, "images[%u] \"%.100s\" is no image, and is left out", i, label_of(writer, list, i));
        else if (marks->used[i] && list == LIST_IMAGES && i < marks->source_count && !sweep->image_is_named[i])
            log_warning(
                writer->cx,
                "images[%u] \"%.100s\" is copied only because a number in an unknown extension may be an index; "
                "if it is private, take it out of the scene",
                i, label_of(writer, list, i));
        if (marks->used[i] && !is_no_image) continue;
        if (stays_when_unused(list))
            remove_data(list, item_in(writer, LIST_NAMES[list], i));
        else
            replace_item(writer, LIST_NAMES[list], i, new_placeholder(writer, list, &data));
    }
}

// ---- Sweeping accessors and views ----

static bool is_used(const Marks *marks, uint32_t index) { return index >= marks->count || marks->used[index]; }

// Moves the new items into the gaps. `data` is null, or moves along.
static void compact_list(const Sweep *sweep, GltfList list, Span *data) {
    Writer *writer = sweep->writer;
    const Marks *marks = &sweep->lists[list];
    json_t *items = json_object_get(writer->root, LIST_NAMES[list]);
    uint32_t first = marks->source_count, added = (uint32_t)json_array_size(items) - first, end = 0;
    OWNED uint32_t *places = NEW(writer->cx, uint32_t, added);
    OWNED References all = {0};
    find_all_references(writer, writer->root, &all);
    if (!succeeds(writer, places)) return;

    for (uint32_t i = 0; i < added; i++) {
        places[i] = NO_INDEX;
        if (!is_used(marks, first + i)) continue;
        while (end < first && marks->used[end]) end++;
        places[i] = end++;
    }
    // Before the move, which frees any of these that an unused item holds.
    for (const Reference *at = all.at; at && at < all.at + all.count; at++)
        if (at->list == list && at->evidence == BY_SCHEMA && at->index - first < added)
            json_integer_set(at->value, places[at->index - first]);
    for (uint32_t i = 0; i < added; i++) {
        if (places[i] == NO_INDEX) continue;
        json_array_set(items, places[i], json_array_get(items, first + i));
        if (data) data[places[i]] = data[first + i];
    }

    uint32_t count = maxu(end, first);
    while (count > end && !marks->used[count - 1]) count--;
    truncate_list(writer, list, count);
    for (uint32_t i = end; i < count; i++) {
        if (marks->used[i]) continue;
        replace_item(writer, LIST_NAMES[list], i, new_placeholder(writer, list, &(uint32_t){NO_INDEX}));
        if (data) data[i] = (Span){(const uint8_t *)"\0\0\0", 4};
    }
}

void sweep(Writer *writer) {
    SCOPED(sweep_free) Sweep sweep = {.writer = writer};
    if (!writer->source || writer->failed) return;
    drop_broken_extensions(writer);
    if (!mark(&sweep)) return;
    for (GltfList list = 0; list < LIST_ACCESSORS; list++) sweep_list(&sweep, list);
    trim_views(writer, sweep.lists[LIST_ACCESSORS].used);
    if (!writer->failed) compact_list(&sweep, LIST_ACCESSORS, NULL);
    if (!writer->failed) compact_list(&sweep, LIST_VIEWS, writer->views.at);
    writer->views.count = count_in(writer, "bufferViews");
    update_extension_lists(writer);
}
