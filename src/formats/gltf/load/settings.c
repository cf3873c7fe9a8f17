#include "formats/gltf/load/settings.h"

#include "formats/gltf/ranges.h"

#include "formats/gltf/load/glob.h"

#include <strings.h>

#define MAX_SETTINGS_BYTES (16u << 20)
#define MAX_WARNINGS 8

// A step of matching compares one character of a pattern with one of a name.
#define STEPS_PER_TRY 32
#define LEAST_STEP_LIMIT 0x1p28
#define STEPS_PER_FILE_BYTE 256

enum { NODE = 1 << OF_NODES, MESH = 1 << OF_MESHES, MATERIAL = 1 << OF_MATERIALS, LIGHT = 1 << OF_LIGHTS };

static const char *const kind_names[SETTINGS_KINDS] = {"node", "mesh", "material", "light"};

#define KEY_NAMES                                                                                    \
    "luxel_mobility, luxel_role, luxel_density, luxel_glass, luxel_light_mode, luxel_light_radius, " \
    "luxel_light_shape, luxel_light_size and luxel_light_nits"

// The kinds of object that can have a setting; none if there is no such setting.
static unsigned kinds_with(const char *key) {
    static const struct {
        const char *name;
        unsigned kinds;
    } keys[] = {{"luxel_mobility", NODE | MESH},           {"luxel_role", NODE | MESH | MATERIAL},
                {"luxel_density", NODE | MESH | MATERIAL}, {"luxel_glass", NODE | MESH | MATERIAL},
                {"luxel_light_mode", NODE | LIGHT},        {"luxel_light_radius", NODE | LIGHT},
                {"luxel_light_shape", NODE | LIGHT},       {"luxel_light_size", NODE | LIGHT},
                {"luxel_light_nits", NODE | LIGHT}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!strcmp(key, keys[i].name)) return keys[i].kinds;
    return 0;
}

Settings settings_overlay(Settings under, Settings over) {
    if (over.mobility) under.mobility = over.mobility;
    if (over.role) under.role = over.role;
    if (over.density > 0) under.density = over.density;
    if (over.has_glass) under.has_glass = true, under.glass = over.glass;
    if (over.has_light_mode) under.has_light_mode = true, under.light_mode = over.light_mode;
    if (over.has_light_radius) under.has_light_radius = true, under.light_radius = over.light_radius;
    if (over.has_light_shape) under.has_light_shape = true, under.light_shape = over.light_shape;
    if (over.has_light_nits) under.has_light_nits = true, under.light_nits = over.light_nits;
    if (over.light_size[0] > 0) memcpy(under.light_size, over.light_size, sizeof under.light_size);
    return under;
}

// Without what does nothing on that kind of object.
static Settings suited_to(SettingsKind kind, Settings all) {
    if (kind == OF_MESHES || kind == OF_MATERIALS)
        return (Settings){all.mobility, all.role, all.density, .has_glass = all.has_glass, .glass = all.glass};
    if (kind == OF_LIGHTS)
        all.mobility = LX_MOBILITY_INHERIT, all.role = LX_ROLE_INHERIT, all.density = 0, all.has_glass = false;
    return all;
}

static bool read_light_size(Context *cx, Json json, float size[2]) {
    const char *key = "luxel_light_size";
    if (!has_field(json, key)) return true;
    bool is_list = json_is_array(member_of(json, key).value);
    if (is_list && !field_floats(cx, json, key, 2, size)) return false;
    if (!is_list) size[0] = size[1] = (float)json_number_value(member_of(json, key).value);
    return (minf(size[0], size[1]) >= 1e-6f && maxf(size[0], size[1]) <= MAX_LIGHT_METERS) ||
           fail_field(cx, json, key, LX_ERROR_BAD_FILE, "must be one length or two, from 1e-06 to 1e+06 metres");
}

static bool read_values(Context *cx, Json json, Settings *settings) {
    uint32_t mobility = 0, role = 0, shape = 0;
    *settings = (Settings){.has_glass = has_field(json, "luxel_glass"),
                           .has_light_mode = has_field(json, "luxel_light_mode"),
                           .has_light_radius = has_field(json, "luxel_light_radius"),
                           .has_light_shape = has_field(json, "luxel_light_shape"),
                           .has_light_nits = has_field(json, "luxel_light_nits")};
    if (!field_word(cx, json, "luxel_mobility", "static, movable", &mobility) ||
        !field_word(cx, json, "luxel_role", "receiver, occluder, ignore", &role) ||
        !field_float(cx, json, "luxel_density", 1e-3f, 1e3f, &settings->density) ||
        !field_bool(cx, json, "luxel_glass", &settings->glass) ||
        !field_word(cx, json, "luxel_light_mode", "baked, mixed, realtime", &settings->light_mode) ||
        !field_float(cx, json, "luxel_light_radius", 0, MAX_LIGHT_METERS, &settings->light_radius) ||
        !field_word(cx, json, "luxel_light_shape", "rectangle, disc", &shape) ||
        !field_float(cx, json, "luxel_light_nits", 0, MAX_LIGHT_NITS, &settings->light_nits) ||
        !read_light_size(cx, json, settings->light_size))
        return false;
    if (has_field(json, "luxel_mobility")) settings->mobility = LX_MOBILITY_STATIC + mobility;
    if (has_field(json, "luxel_role")) settings->role = LX_ROLE_RECEIVER + role;
    settings->light_shape = LX_LIGHT_RECTANGLE + shape;
    return true;
}

static void warn_of_stray_extras(Context *cx, const char *path, SettingsKind kind, Json object, unsigned *warnings) {
    const char *key, *name = gltf_name(object);
    json_t *value;
    json_object_foreach(member_of(object, "extras").value, key, value) {
        if (strncasecmp(key, "luxel", 5) != 0 || kinds_with(key) & 1u << kind || ++*warnings > MAX_WARNINGS) continue;
        if (kinds_with(key))
            log_warning(cx, "%s: %s \"%.60s\": %s does nothing on a %s; put it on the node", path, kind_names[kind],
                        name, key, kind_names[kind]);
        else
            log_warning(cx, "%s: %s \"%.60s\": %.60s is no setting; there are " KEY_NAMES, path, kind_names[kind], name,
                        key);
    }
}

static bool read_extras(Context *cx, const char *path, GltfSettings *settings) {
    unsigned warnings = 0;
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++) {
        settings->of[kind] = NEW(cx, Settings, length_of(settings->objects[kind]));
        if (!settings->of[kind]) return false;
        for (uint32_t i = 0; i < length_of(settings->objects[kind]); i++) {
            Json object = item_of(settings->objects[kind], i), extras = member_of(object, "extras");
            if (!json_is_object(extras.value)) continue;
            warn_of_stray_extras(cx, path, kind, object, &warnings);
            Settings values;
            if (!read_values(cx, extras, &values)) return false;
            settings->of[kind][i] = suited_to(kind, values);
        }
    }
    return true;
}

// Takes a prefix such as "material:" off the pattern, and gives the kinds of object that it may match.
static unsigned take_kinds(const char **pattern) {
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++) {
        size_t size = strlen(kind_names[kind]);
        if (strncmp(*pattern, kind_names[kind], size) != 0 || (*pattern)[size] != ':') continue;
        *pattern += size + 1;
        return 1u << kind;
    }
    return NODE | MESH | MATERIAL | LIGHT;
}

// The index of the node's mesh or light, or infinity. It is not checked until the node is read.
static double held_by(Json node, SettingsKind kind) {
    Json light = member_of(member_of(member_of(node, "extensions"), "KHR_lights_punctual"), "light");
    json_t *index = (kind == OF_MESHES ? member_of(node, "mesh") : light).value;
    return json_is_number(index) && json_number_value(index) >= 0 ? json_number_value(index) : INFINITY;
}

// A node outranks its mesh and its light, so a rule for those goes on the nodes that hold them, to keep its turn.
static void apply_to_holders(GltfSettings *settings, SettingsKind kind, const bool *hits, Settings values) {
    Json nodes = settings->objects[OF_NODES];
    for (uint32_t i = 0; i < length_of(nodes); i++) {
        double held = held_by(item_of(nodes, i), kind);
        if (held < length_of(settings->objects[kind]) && hits[(size_t)held])
            settings->of[OF_NODES][i] = settings_overlay(settings->of[OF_NODES][i], values);
    }
}

// Adds the kinds of object that the pattern matched to `matched`.
static bool apply_rule(Context *cx, GltfSettings *settings, const char *glob, SettingsKind kind, Settings values,
                       unsigned *matched) {
    // A material's role outranks its node's, and its density multiplies it. So a pattern such as "*" leaves them alone.
    if (kind == OF_MATERIALS && *matched) values.role = LX_ROLE_INHERIT, values.density = 0;
    Json objects = settings->objects[kind];
    bool is_literal = !glob_has_wildcard(glob), is_held = kind == OF_MESHES || kind == OF_LIGHTS;
    OWNED bool *hits = NEW(cx, bool, length_of(objects));
    for (uint32_t i = 0; hits && i < length_of(objects); i++) {
        const char *name = gltf_name(item_of(objects, i));
        hits[i] = !strcmp(glob, name) || (!is_literal && glob_matches(glob, name));
        if (hits[i]) *matched |= 1u << kind;
        if (hits[i] && !is_held) settings->of[kind][i] = settings_overlay(settings->of[kind][i], values);
    }
    if (hits && is_held && *matched & 1u << kind) apply_to_holders(settings, kind, hits, values);
    return hits != NULL;
}

static bool read_rule(Context *cx, GltfSettings *settings, Json rules, const char *pattern, bool must_match) {
    Json rule;
    Settings values;
    if (!field_object(cx, rules, pattern, &rule) || !read_values(cx, rule, &values)) return false;
    const char *glob = pattern, *key;
    unsigned kinds = take_kinds(&glob), matched = 0;
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++)
        if (kinds & 1u << kind && !apply_rule(cx, settings, glob, kind, suited_to(kind, values), &matched))
            return false;

    json_t *value;
    json_object_foreach(rule.value, key, value) {
        if (!kinds_with(key))
            return fail_field(cx, rule, key, LX_ERROR_BAD_FILE, "is no setting; there are " KEY_NAMES);
        if (must_match && matched && !(matched & kinds_with(key)))
            return fail_field(cx, rule, key, LX_ERROR_BAD_FILE, "does nothing on a %s, and the pattern matches no node",
                              kind_names[__builtin_ctz(matched)]);
    }
    return matched || !must_match ||
           fail(cx, LX_ERROR_NOT_FOUND, "\"%.200s\" matches no node, mesh, material or light", pattern);
}

// Each pattern is tried on each name, so a small file could otherwise ask for minutes of matching.
static bool check_effort(Context *cx, const GltfDocument *document, const GltfSettings *settings, Json rules) {
    double names = 0, name_bytes = 0, steps = 0;
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++)
        for (uint32_t i = 0; i < length_of(settings->objects[kind]); i++, names++)
            name_bytes += (double)strlen(gltf_name(item_of(settings->objects[kind], i)));
    const char *pattern;
    json_t *rule;
    json_object_foreach(rules.value, pattern, rule) {
        steps += STEPS_PER_TRY * names + (glob_has_wildcard(pattern) ? (double)strlen(pattern) * name_bytes : 0);
    }
    return steps <= LEAST_STEP_LIMIT + STEPS_PER_FILE_BYTE * (double)document->source_bytes ||
           fail_field(cx, rules, NULL, LX_ERROR_LIMIT, "%zu patterns are too many, or too long, to try on %.0f names",
                      json_object_size(rules.value), names);
}

static bool read_rules(Context *cx, const GltfDocument *document, GltfSettings *settings, Json rules, bool must_match) {
    if (!check_effort(cx, document, settings, rules)) return false;
    const char *pattern;
    json_t *rule;
    json_object_foreach(rules.value, pattern, rule) {
        if (!read_rule(cx, settings, rules, pattern, must_match)) return false;
    }
    return true;
}

// Later rules win, so each goes to the end, with whatever an earlier one of its pattern set and it does not.
static bool join_rules(Context *cx, GltfDocument *document, json_t *rules) {
    if (!json_object_size(rules)) return true;
    if (!document->settings) document->settings = json_object();
    const char *pattern;
    json_t *rule;
    json_object_foreach(rules, pattern, rule) {
        json_t *joined = json_copy(rule);
        json_object_update_missing(joined, json_object_get(document->settings, pattern));
        json_object_del(document->settings, pattern);
        if (json_object_set_new(document->settings, pattern, joined))
            return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    return true;
}

static bool read_settings_file(Context *cx, GltfDocument *document, const char *path, GltfSettings *settings) {
    OWNED Bytes text = {0};
    if (!file_read(cx, path, MAX_SETTINGS_BYTES, &text)) return false;
    json_t *rules = parse_json_object(cx, span_of(&text), JSON_REJECT_DUPLICATES);
    bool done =
        rules && read_rules(cx, document, settings, (Json){rules, rules}, true) && join_rules(cx, document, rules);
    json_decref(rules);
    return done || fail_within(cx, "%s", path);
}

// What a program set on a node, in a file whose stored patterns might say otherwise.
static bool read_pinned(Context *cx, GltfSettings *settings) {
    for (uint32_t i = 0; i < length_of(settings->objects[OF_NODES]); i++) {
        Json extension, json;
        Settings pinned;
        if (!field_extension(cx, item_of(settings->objects[OF_NODES], i), "LUXEL_lightmap", &extension) ||
            !field_object(cx, extension, "settings", &json) || !read_values(cx, json, &pinned))
            return false;
        settings->of[OF_NODES][i] = settings_overlay(settings->of[OF_NODES][i], pinned);
    }
    return true;
}

bool gltf_settings_read(Context *cx, GltfDocument *document, const char *path, const char *settings_path,
                        GltfSettings *settings) {
    Json lights, baked, stored;
    settings->objects[OF_NODES] = gltf_list(document, "nodes");
    settings->objects[OF_MESHES] = gltf_list(document, "meshes");
    settings->objects[OF_MATERIALS] = gltf_list(document, "materials");
    return field_extension(cx, document->json, "KHR_lights_punctual", &lights) &&
           field_objects(cx, lights, "lights", &settings->objects[OF_LIGHTS]) && read_extras(cx, path, settings) &&
           field_extension(cx, document->json, "LUXEL_lightmap", &baked) &&
           field_object(cx, baked, "settings", &stored) && read_rules(cx, document, settings, stored, false) &&
           join_rules(cx, document, stored.value) && read_pinned(cx, settings) &&
           (!settings_path || read_settings_file(cx, document, settings_path, settings));
}

void gltf_settings_free(GltfSettings *settings) {
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++) mem_free(settings->of[kind]);
}
