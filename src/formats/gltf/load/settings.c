#include "formats/gltf/load/settings.h"

#include "base/color_temperature.h"
#include "base/text.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/load/name_index.h"
#include "formats/gltf/profiles.h"
#include "formats/gltf/ranges.h"

#define MAX_SETTINGS_BYTES (16u << 20)
#define MAX_WARNINGS 8

// A step of matching compares one character of a pattern with one of a name.
#define LEAST_STEP_LIMIT 0x1p28
#define STEPS_PER_FILE_BYTE 256

enum { NODE = 1 << OF_NODES, MESH = 1 << OF_MESHES, MATERIAL = 1 << OF_MATERIALS, LIGHT = 1 << OF_LIGHTS };

static const char *const kind_names[SETTINGS_KINDS] = {"node", "mesh", "material", "light"};

#define KEY_NAMES                                                                      \
    "luxel_mobility, luxel_role, luxel_density, luxel_glass, luxel_reflection_probe, " \
    "luxel_light_group, luxel_light_mode, luxel_light_radius, "                        \
    "luxel_light_shape, luxel_light_size, luxel_light_nits, luxel_temperature, luxel_ies and luxel_ies_multiplier"

// The kinds of object that can have a setting; none if there is no such setting.
static unsigned kinds_with(const char *key) {
    static const struct {
        const char *name;
        unsigned kinds;
    } keys[] = {{"luxel_mobility", NODE | MESH},
                {"luxel_role", NODE | MESH | MATERIAL | LIGHT},
                {"luxel_density", NODE | MESH | MATERIAL},
                {"luxel_glass", NODE | MESH | MATERIAL},
                {"luxel_light_group", NODE | MESH | MATERIAL | LIGHT},
                {"luxel_light_mode", NODE | LIGHT},
                {"luxel_light_radius", NODE | LIGHT},
                {"luxel_light_shape", NODE | LIGHT},
                {"luxel_light_size", NODE | LIGHT},
                {"luxel_light_nits", NODE | LIGHT},
                {"luxel_temperature", NODE | LIGHT},
                {"luxel_ies", NODE | LIGHT},
                {"luxel_reflection_probe", NODE},
                {"luxel_ies_multiplier", NODE | LIGHT}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!strcmp(key, keys[i].name)) return keys[i].kinds;
    return 0;
}

Settings settings_overlay(Settings under, Settings over) {
    if (over.mobility) under.mobility = over.mobility;
    if (over.role) under.role = over.role;
    if (over.density > 0) under.density = over.density;
    if (*over.light_group.text) under.light_group = over.light_group;
    if (over.has_glass) under.has_glass = true, under.glass = over.glass;
    if (over.has_reflection_probe) {
        under.has_reflection_probe = true;
        under.reflection_probe = over.reflection_probe;
        under.reflection_box = over.reflection_box;
    }
    if (over.has_light_mode) under.has_light_mode = true, under.light_mode = over.light_mode;
    if (over.has_light_radius) under.has_light_radius = true, under.light_radius = over.light_radius;
    if (over.has_light_shape) under.has_light_shape = true, under.light_shape = over.light_shape;
    if (over.has_light_nits) under.has_light_nits = true, under.light_nits = over.light_nits;
    if (over.has_temperature) under.has_temperature = true, under.temperature = over.temperature;
    if (over.has_ies) under.has_ies = true, under.ies = over.ies;
    if (over.has_ies_multiplier) under.has_ies_multiplier = true, under.ies_multiplier = over.ies_multiplier;
    if (over.light_size[0] > 0) memcpy(under.light_size, over.light_size, sizeof under.light_size);
    return under;
}

// Clears the settings that do not apply to that kind of object.
static Settings applicable_to(SettingsKind kind, Settings all) {
    if (kind == OF_MESHES || kind == OF_MATERIALS)
        return (Settings){all.mobility,      all.role, all.density, all.light_group, .has_glass = all.has_glass,
                          .glass = all.glass};
    if (kind == OF_LIGHTS)
        all.mobility = LX_MOBILITY_INHERIT, all.density = 0, all.has_glass = all.has_reflection_probe = false;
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

// True, or the size of its box.
static bool read_reflection_probe(Context *cx, Json json, Settings *settings) {
    const char *key = "luxel_reflection_probe";
    float size[3];
    settings->has_reflection_probe = has_field(json, key);
    if (!json_is_array(member_of(json, key).value)) return field_bool(cx, json, key, &settings->reflection_probe);
    if (!field_floats(cx, json, key, 3, size)) return false;
    settings->reflection_probe = true;
    settings->reflection_box = (lx_vec3){size[0], size[1], size[2]};
    return is_reflection_box(settings->reflection_box) ||
           fail_field(cx, json, key, LX_ERROR_BAD_FILE, "must be true, false, or three lengths from %g to %g",
                      MIN_REFLECTION_BOX, MAX_REFLECTION_BOX);
}

static bool read_temperature(Context *cx, Json json, float *kelvin) {
    const json_t *value = member_of(json, "luxel_temperature").value;
    return (json_is_number(value) && json_number_value(value) == 0) ||
           field_float(cx, json, "luxel_temperature", MIN_KELVIN, MAX_KELVIN, kelvin);
}

// A name, "" for none, or the index that saving gives it.
static bool read_ies(Context *cx, GltfSettings *all, Json json, uint32_t *index) {
    const char *key = "luxel_ies", *name = "";
    *index = NO_INDEX;
    if (json_is_number(member_of(json, key).value))
        return field_index(cx, json, key, (uint32_t)all->document->profiles.count, index);
    return field_string(cx, json, key, &name) &&
           (!*name || find_profile(cx, all->document, &all->scope, name, index) || fail_within_field(cx, json, key));
}

static bool read_values(Context *cx, GltfSettings *all, Json json, Settings *settings) {
    uint32_t mobility = 0, role = 0, shape = 0;
    *settings = (Settings){.has_glass = has_field(json, "luxel_glass"),
                           .has_light_mode = has_field(json, "luxel_light_mode"),
                           .has_light_radius = has_field(json, "luxel_light_radius"),
                           .has_light_shape = has_field(json, "luxel_light_shape"),
                           .has_light_nits = has_field(json, "luxel_light_nits"),
                           .has_temperature = has_field(json, "luxel_temperature"),
                           .has_ies = has_field(json, "luxel_ies"),
                           .has_ies_multiplier = has_field(json, "luxel_ies_multiplier")};
    if (!field_word(cx, json, "luxel_mobility", "static, movable", &mobility) ||
        !field_word(cx, json, "luxel_role", "receiver, occluder, ignore", &role) ||
        !field_float(cx, json, "luxel_density", 1e-3f, 1e3f, &settings->density) ||
        !read_group_name(cx, json, "luxel_light_group", settings->light_group.text) ||
        !field_bool(cx, json, "luxel_glass", &settings->glass) ||
        !field_word(cx, json, "luxel_light_mode", "baked, mixed, realtime", &settings->light_mode) ||
        !field_float(cx, json, "luxel_light_radius", 0, MAX_LIGHT_METERS, &settings->light_radius) ||
        !field_word(cx, json, "luxel_light_shape", "rectangle, disc", &shape) ||
        !field_float(cx, json, "luxel_light_nits", 0, MAX_LIGHT_NITS, &settings->light_nits) ||
        !read_light_size(cx, json, settings->light_size) || !read_temperature(cx, json, &settings->temperature) ||
        !read_ies(cx, all, json, &settings->ies) || !read_reflection_probe(cx, json, settings) ||
        !field_float(cx, json, "luxel_ies_multiplier", 0, MAX_INTENSITY, &settings->ies_multiplier))
        return false;
    if (has_field(json, "luxel_mobility")) settings->mobility = LX_MOBILITY_STATIC + mobility;
    if (has_field(json, "luxel_role")) settings->role = LX_ROLE_RECEIVER + role;
    settings->light_shape = LX_LIGHT_RECTANGLE + shape;
    return true;
}

static void warn_of_unknown_extras(Context *cx, const char *path, SettingsKind kind, Json object, unsigned *warnings) {
    const char *key, *name = gltf_name(object);
    json_t *value;
    json_object_foreach(member_of(object, "extras").value, key, value) {
        if (!prefix_equal_ignoring_case(key, "luxel", 5) || kinds_with(key) & 1u << kind || ++*warnings > MAX_WARNINGS)
            continue;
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
            warn_of_unknown_extras(cx, path, kind, object, &warnings);
            Settings values;
            if (!read_values(cx, settings, extras, &values)) return false;
            settings->of[kind][i] = applicable_to(kind, values);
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

uint32_t settings_attachment(const GltfSettings *settings, uint32_t node, SettingsKind kind) {
    Json json = item_of(settings->objects[OF_NODES], node);
    Json light = member_of(member_of(member_of(json, "extensions"), "KHR_lights_punctual"), "light");
    json_t *value = (kind == OF_MESHES ? member_of(json, "mesh") : light).value;
    double index = json_is_number(value) ? json_number_value(value) : -1;
    return index >= 0 && index < length_of(settings->objects[kind]) ? (uint32_t)index : NO_INDEX;
}

// A node outranks its mesh and its light. So that later rules still win, a rule for those goes on their nodes.
static bool is_attachment(SettingsKind kind) { return kind == OF_MESHES || kind == OF_LIGHTS; }

typedef struct Matcher {
    GltfSettings *settings;
    NameIndex names[SETTINGS_KINDS];
    uint32_t *first_node[SETTINGS_KINDS]; // For each mesh or light, a linked list of the nodes that have it.
    uint32_t *next_node[SETTINGS_KINDS];  // NO_INDEX ends it.
} Matcher;

static void matcher_free(Matcher *matcher) {
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++) {
        name_index_free(&matcher->names[kind]);
        mem_free(matcher->first_node[kind]);
        mem_free(matcher->next_node[kind]);
    }
}

static bool link_nodes(Context *cx, Matcher *matcher, SettingsKind kind) {
    const GltfSettings *settings = matcher->settings;
    uint32_t count = length_of(settings->objects[kind]), node_count = length_of(settings->objects[OF_NODES]);
    uint32_t *first = matcher->first_node[kind] = NEW(cx, uint32_t, count);
    uint32_t *next = matcher->next_node[kind] = NEW(cx, uint32_t, node_count);
    if (!first || !next) return false;
    for (uint32_t i = 0; i < count; i++) first[i] = NO_INDEX;
    for (uint32_t node = 0; node < node_count; node++) {
        uint32_t attachment = settings_attachment(settings, node, kind);
        if (attachment != NO_INDEX) next[node] = first[attachment], first[attachment] = node;
    }
    return true;
}

static bool matcher_build(Context *cx, Matcher *matcher) {
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++)
        if (!name_index_build(cx, matcher->settings->objects[kind], &matcher->names[kind]) ||
            (is_attachment(kind) && !link_nodes(cx, matcher, kind)))
            return false;
    return true;
}

static void apply(Settings *settings, Settings values) { *settings = settings_overlay(*settings, values); }

// Adds `kind` to `matched` if the pattern matches an object of it.
static bool apply_rule(Context *cx, const Matcher *matcher, const char *glob, SettingsKind kind, Settings values,
                       unsigned *matched) {
    // A material's role outranks its node's, and its density multiplies it. So a pattern such as "*" leaves them alone.
    if (kind == OF_MATERIALS && *matched) values.role = LX_ROLE_INHERIT, values.density = 0;
    OWNED Indices matches = {0};
    if (!name_index_match(cx, &matcher->names[kind], glob, &matches)) return false;
    if (matches.count) *matched |= 1u << kind;
    for (size_t i = 0; i < matches.count; i++) {
        if (!is_attachment(kind)) {
            apply(&matcher->settings->of[kind][matches.at[i]], values);
            continue;
        }
        for (uint32_t at = matcher->first_node[kind][matches.at[i]]; at != NO_INDEX; at = matcher->next_node[kind][at])
            apply(&matcher->settings->of[OF_NODES][at], values);
    }
    return true;
}

static bool read_rule(Context *cx, const Matcher *matcher, Json rules, const char *pattern, bool must_match) {
    Json rule;
    Settings values;
    if (!field_object(cx, rules, pattern, &rule) || !read_values(cx, matcher->settings, rule, &values)) return false;
    const char *glob = pattern, *key;
    unsigned kinds = take_kinds(&glob), matched = 0;
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++)
        if (kinds & 1u << kind && !apply_rule(cx, matcher, glob, kind, applicable_to(kind, values), &matched))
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

// A pattern with a star at each end is tried on every name, so a small file could ask for minutes of matching.
static bool check_match_cost(Context *cx, const GltfDocument *document, const Matcher *matcher, Json rules) {
    MatchCost cost = {0, LEAST_STEP_LIMIT + STEPS_PER_FILE_BYTE * (double)document->source_bytes};
    const char *pattern;
    json_t *rule;
    json_object_foreach(rules.value, pattern, rule) {
        const char *glob = pattern;
        unsigned kinds = take_kinds(&glob);
        for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++)
            if (kinds & 1u << kind && !name_index_estimate(cx, &matcher->names[kind], glob, &cost)) return false;
        if (cost.steps > cost.limit)
            return fail_field(cx, rules, NULL, LX_ERROR_LIMIT,
                              "%zu patterns are too many, or too long; begin or end each with part of a name",
                              json_object_size(rules.value));
    }
    return true;
}

static bool read_rules(Context *cx, const GltfDocument *document, GltfSettings *settings, Json rules, bool must_match) {
    if (!json_object_size(rules.value)) return true;
    SCOPED(matcher_free) Matcher matcher = {.settings = settings};
    if (!matcher_build(cx, &matcher) || !check_match_cost(cx, document, &matcher, rules)) return false;
    const char *pattern;
    json_t *rule;
    json_object_foreach(rules.value, pattern, rule) {
        if (!read_rule(cx, &matcher, rules, pattern, must_match)) return false;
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

// A settings file names IES files from its own folder. The rules get indices in their place, since a bake stores them.
static bool read_ies_files(Context *cx, GltfDocument *document, const char *path, json_t *rules) {
    OS_PATH char *folder = os_path_folder(path);
    const char *pattern;
    json_t *rule;
    json_object_foreach(rules, pattern, rule) {
        const char *name = json_string_value(json_object_get(rule, "luxel_ies"));
        if (!name || !*name) continue;
        OS_PATH char *file = !folder                     ? NULL
                             : os_path_is_absolute(name) ? os_path_format("%s", name)
                                                         : os_path_format("%s/%s", folder, name);
        uint32_t index;
        if (!file) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
        for (char *at = file + strlen(file) - strlen(name); (at = strchr(at, '\\'));) *at = '/';
        if (!add_profile_file(cx, document, file, &index))
            return fail_within_field(cx, ((Json){rule, rules}), "luxel_ies");
        if (json_object_set_new(rule, "luxel_ies", json_integer(index)))
            return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    return true;
}

static bool read_settings_file(Context *cx, GltfDocument *document, const char *path, GltfSettings *settings) {
    OWNED Bytes text = {0};
    if (!file_read(cx, path, MAX_SETTINGS_BYTES, &text)) return false;
    json_t *rules = parse_json_object(cx, span_of(&text), JSON_REJECT_DUPLICATES);
    bool done = rules && read_ies_files(cx, document, path, rules) &&
                read_rules(cx, document, settings, (Json){rules, rules}, true) && join_rules(cx, document, rules);
    json_decref(rules);
    return done || fail_within(cx, "%s", path);
}

// What a program set on a node, in a file whose stored patterns might say otherwise.
static bool read_overrides(Context *cx, GltfSettings *settings) {
    for (uint32_t i = 0; i < length_of(settings->objects[OF_NODES]); i++) {
        Json extension, json;
        Settings overrides;
        if (!field_extension(cx, item_of(settings->objects[OF_NODES], i), "LUXEL_lightmap", &extension) ||
            !field_object(cx, extension, "settings", &json) || !read_values(cx, settings, json, &overrides))
            return false;
        settings->of[OF_NODES][i] = settings_overlay(settings->of[OF_NODES][i], overrides);
    }
    return true;
}

bool gltf_settings_read(Context *cx, GltfDocument *document, const lx_source *source, const lx_load_options *options,
                        GltfSettings *settings) {
    Json lights, baked, stored;
    settings->document = document;
    settings->objects[OF_NODES] = gltf_list(document, "nodes");
    settings->objects[OF_MESHES] = gltf_list(document, "meshes");
    settings->objects[OF_MATERIALS] = gltf_list(document, "materials");
    return uri_scope_open(cx, source, options->uri_root, &settings->scope) &&
           field_extension(cx, document->json, "KHR_lights_punctual", &lights) &&
           field_objects(cx, lights, "lights", &settings->objects[OF_LIGHTS]) &&
           read_extras(cx, source->path, settings) && field_extension(cx, document->json, "LUXEL_lightmap", &baked) &&
           field_object(cx, baked, "settings", &stored) && read_rules(cx, document, settings, stored, false) &&
           join_rules(cx, document, stored.value) && read_overrides(cx, settings) &&
           (!options->settings_path || read_settings_file(cx, document, options->settings_path, settings));
}

void gltf_settings_free(GltfSettings *settings) {
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++) mem_free(settings->of[kind]);
    uri_scope_close(&settings->scope);
}
