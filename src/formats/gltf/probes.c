#include "formats/gltf/probes.h"

#include "formats/gltf/fields.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/reflections.h"

#include <float.h>

_Static_assert(sizeof(Probe) == 72 && sizeof(ProbeCell) == 36 && sizeof(ProbeLobes) == 64,
               "the file format fixes them");

static void write_probe_light(Writer *writer, json_t *json, const ProbeVolume *field) {
    put(writer, json, "scale", json_real(field->scale));
    write_records(writer, json, "points", field->probes, field->probe_count, sizeof(Probe));
    if (field->lobes) write_records(writer, json, "lobes", field->lobes, field->probe_count, sizeof(ProbeLobes));
}

void write_probes(Writer *writer, json_t *json, const BakedLighting *lighting) {
    const ProbeVolume *field = &lighting->probes;
    put(writer, json, "origin", new_floats(field->origin, 3));
    put(writer, json, "size", json_real(field->size));
    put(writer, json, "min", new_floats(field->low, 3));
    put(writer, json, "max", new_floats(field->high, 3));
    write_reflections(writer, json, lighting);
    write_records(writer, json, "cells", field->cells, field->cell_count, sizeof(ProbeCell));
    write_probe_light(writer, json, field);
    for (int i = 0; i < MAX_SHADOWMASKS && field->shadowmasks[i]; i++) {
        json_t *mask = push(writer, list_in(writer, json, "shadowmasks"), json_object());
        size_t size = 4 * (size_t)field->probe_count;
        put(writer, mask, "count", json_integer(field->probe_count));
        put(writer, mask, "bufferView", add_view(writer, COPY(writer->cx, field->shadowmasks[i], size), size));
    }
    for (uint32_t i = 0; field->groups && i < lighting->group_count; i++) {
        json_t *item = add_group_item(writer, json, field->groups[i].probes ? lighting->group_names[i].text : NULL);
        if (item) write_probe_light(writer, item, &field->groups[i]);
    }
}

static bool is_sound(const Probe *probe) {
    bool sound = isfinite(probe->spacing) && probe->spacing >= 0;
    for (int channel = 0; channel < 3; channel++) {
        sound &= isfinite(probe_position(probe)[channel]);
        for (int k = 0; k < 9; k++) sound &= half_is_finite(probe->light[k][channel]);
    }
    return sound;
}

static bool check_points(Context *cx, Json json, const ProbeVolume *field) {
    for (uint32_t i = 0; i < field->probe_count; i++)
        if (!is_sound(&field->probes[i]))
            return fail_field(cx, json, "points", LX_ERROR_BAD_FILE,
                              "probe %u has a number that is not finite, or a negative spacing", i);
    return true;
}

static bool read_lobes(Context *cx, const GltfDocument *document, Json json, ProbeVolume *field) {
    if (!json_object_get(json.value, "lobes")) return true;
    uint32_t count;
    field->lobes = read_records(cx, document, json, "lobes", sizeof(ProbeLobes), &count);
    if (!field->lobes) return false;
    if (count != field->probe_count)
        return fail_field(cx, json, "lobes", LX_ERROR_BAD_FILE, "must have one record for each of the %u points",
                          field->probe_count);
    const uint16_t *halves = (const uint16_t *)field->lobes;
    for (size_t i = 0; i < count * sizeof(ProbeLobes) / sizeof *halves; i++)
        if (!half_is_finite(halves[i]))
            return fail_field(cx, json, "lobes", LX_ERROR_BAD_FILE, "has a number that is not finite");
    return true;
}

// What is wrong with a cell, or null. It sets the depths of its children.
static const char *fault_of_cell(const ProbeVolume *field, uint32_t index, uint8_t *depths) {
    const ProbeCell *cell = &field->cells[index];
    for (int corner = 0; corner < 8; corner++)
        if (cell->corners[corner] >= field->probe_count && cell->corners[corner] != NO_PROBE)
            return "names a probe that does not exist";
    if (!cell->children) return NULL;
    if (cell->children <= index || cell->children + (uint64_t)8 > field->cell_count)
        return "must have its 8 children among the cells after it";
    if (depths[index] == MAX_PROBE_DEPTH) return "is split too deep";
    for (uint32_t child = cell->children; child < cell->children + 8; child++) {
        if (depths[child]) return "shares a child with another";
        depths[child] = depths[index] + 1;
    }
    return NULL;
}

static bool check_cells(Context *cx, Json json, const ProbeVolume *field) {
    OWNED uint8_t *depths = NEW(cx, uint8_t, field->cell_count);
    for (uint32_t i = 0; depths && i < field->cell_count; i++) {
        const char *fault = fault_of_cell(field, i, depths);
        if (fault) return fail_field(cx, json, "cells", LX_ERROR_BAD_FILE, "cell %u %s", i, fault);
    }
    return depths;
}

static bool read_box(Context *cx, Json json, ProbeVolume *field) {
    for (int axis = 0; axis < 3; axis++) field->high[axis] = field->size;
    if (!read_floats(cx, json, "min", 3, 0, field->size, field->low) ||
        !read_floats(cx, json, "max", 3, 0, field->size, field->high))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (field->low[axis] > field->high[axis])
            return fail_field(cx, json, "min", LX_ERROR_BAD_FILE, "must not pass \"max\"");
    return true;
}

static bool read_probe_light(Context *cx, const GltfDocument *document, Json json, ProbeVolume *field) {
    field->scale = 1;
    if (!field_float(cx, json, "scale", 0, MAX_LIGHT_SCALE, &field->scale)) return false;
    field->probes = read_records(cx, document, json, "points", sizeof(Probe), &field->probe_count);
    return field->probes && check_points(cx, json, field) && read_lobes(cx, document, json, field);
}

static bool read_shadowmasks(Context *cx, const GltfDocument *document, Json json, ProbeVolume *field) {
    Json list;
    if (!field_shadowmasks(cx, json, &list)) return false;
    for (uint32_t i = 0; i < length_of(list); i++) {
        const GltfView *view = gltf_view(cx, document, item_of(list, i));
        if (!view) return false;
        if (view->bytes.size / 4 < field->probe_count)
            return fail_field(cx, item_of(list, i), NULL, LX_ERROR_BAD_FILE,
                              "must have 4 bytes for each of the %u points", field->probe_count);
        field->shadowmasks[i] = mem_copy(cx, view->bytes.at, field->probe_count, 4);
        if (!field->shadowmasks[i]) return false;
    }
    return true;
}

static bool read_groups(Context *cx, const GltfDocument *document, Json json, BakedLighting *lighting) {
    Json list;
    const ProbeVolume *field = &lighting->probes;
    if (!field_groups(cx, json, lighting, &list) || (length_of(list) && !probes_add_groups(cx, lighting))) return false;
    for (uint32_t i = 0; i < length_of(list); i++) {
        if (json_is_null(item_of(list, i).value)) continue;
        if (!read_probe_light(cx, document, item_of(list, i), &field->groups[i])) return false;
        if (field->groups[i].probe_count != field->probe_count)
            return fail_field(cx, item_of(list, i), "points", LX_ERROR_BAD_FILE,
                              "must have one record for each of the volume's %u points", field->probe_count);
    }
    return true;
}

bool read_probes(Context *cx, const GltfDocument *document, Json json, BakedLighting *lighting) {
    ProbeVolume *field = &lighting->probes;
    if (!field_floats(cx, json, "origin", 3, field->origin) || !field_present(cx, json, "size") ||
        !field_float(cx, json, "size", FLT_MIN, FLT_MAX, &field->size) || !read_box(cx, json, field) ||
        !read_reflections(cx, document, json, lighting) || !read_probe_light(cx, document, json, field))
        return false;
    field->cells = read_records(cx, document, json, "cells", sizeof(ProbeCell), &field->cell_count);
    return field->cells && check_cells(cx, json, field) && read_shadowmasks(cx, document, json, field) &&
           read_groups(cx, document, json, lighting);
}
