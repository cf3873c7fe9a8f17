#include "support/same_worlds.h"

#include "support/scene.h"

// In each function `a` is the original's, and `b` the copy's.
typedef struct Comparison {
    lx_app *a, *b;
    bool baked;
    const char *label, *key;
} Comparison;

#define CHECK(condition) \
    ((condition) ? (void)0 : fail_msg("%s, \"%s\": line %d: %s", c->label, c->key, __LINE__, #condition))
#define SAME(field) CHECK(a.field == b.field)
#define NEAR(field) CHECK(are_near(&a.field, &b.field, sizeof a.field, 2e-6))
#define SAME_BYTES(field) CHECK(same_bits(&a.field, &b.field, sizeof a.field))

// Declares `a` and `b`, reads them with `call`, and returns where neither world has one.
#define READ(type, call, from, to, ...)                     \
    type a = LX_DESC(type), b = a;                          \
    lx_status status = call(c->a, from, ##__VA_ARGS__, &a); \
    CHECK(call(c->b, to, ##__VA_ARGS__, &b) == status);     \
    if (status) return

// Of `size` bytes of floats, or of two null arrays.
static bool are_near(const void *first, const void *second, size_t size, double tolerance) {
    const float *a = first, *b = second;
    if (!a || !b) return !a == !b;
    for (size_t i = 0; i < size / sizeof *a; i++)
        if (a[i] != b[i] && !(fabsf(a[i] - b[i]) <= tolerance * fmaxf(1, fabsf(a[i])))) return false;
    return true;
}

// The entity itself, or its nearest ancestor that has a key. The null entity has "".
static const char *key_above(lx_app *app, lx_entity entity) {
    while (lx_is_alive(app, entity) && !*lx_get_key(app, entity)) lx_get_parent(app, entity, &entity);
    return lx_is_alive(app, entity) ? lx_get_key(app, entity) : "";
}

static bool same_entity(const Comparison *c, lx_entity a, lx_entity b) {
    return !strcmp(key_above(c->a, a), key_above(c->b, b));
}

static bool has_light(lx_app *app, lx_entity entity) { return !lx_get_light(app, entity, &LX_DESC(lx_light)); }
static bool has_camera(lx_app *app, lx_entity entity) { return !lx_get_camera(app, entity, &LX_DESC(lx_camera)); }
static bool has_mesh(lx_app *app, lx_entity entity) {
    return !lx_get_mesh_renderer(app, entity, &LX_DESC(lx_mesh_renderer));
}

// The entity that has a component of the one with the current key.
static lx_entity holder(const Comparison *c, bool (*has)(lx_app *, lx_entity)) {
    for (lx_entity at = {0}; c->baked && (at = lx_next_entity(c->b, at), !LX_IS_NULL(at));)
        if (has(c->b, at) && !strcmp(key_above(c->b, at), c->key)) return at;
    return lx_find_by_key(c->b, c->key);
}

static void same_texture(const Comparison *c, lx_texture from, lx_texture to, bool is_sky) {
    READ(lx_texture_desc, lx_get_texture, from, to);
    SAME(format), SAME(width), SAME(height);
    CHECK(!memcmp(a.pixels, b.pixels, (size_t)4 * a.width * a.height));
    CHECK(!strcmp(a.name, b.name));
    if (!is_sky) SAME(wrap_u), SAME(wrap_v), SAME(nearest);
}

static void same_material(const Comparison *c, lx_material from, lx_material to) {
    READ(lx_material_desc, lx_get_material, from, to);
    CHECK(!strcmp(a.name, b.name));
    SAME(alpha_mode), SAME_BYTES(base_color), SAME(alpha), SAME(alpha_cutoff), SAME(metallic), SAME(roughness);
    SAME(specular), SAME(ior), SAME(transmission), NEAR(emission_nits), SAME(normal_scale), SAME(occlusion_strength);
    SAME(double_sided), SAME(unlit), SAME_BYTES(specular_color), SAME_BYTES(plugin_values), SAME(plugin);
    SAME(clearcoat), SAME(clearcoat_roughness), SAME(clearcoat_normal_scale);
    SAME(sheen_roughness), SAME(anisotropy), SAME(anisotropy_radians);
    SAME(iridescence), SAME(iridescence_ior), SAME(iridescence_min_nm);
    SAME(iridescence_max_nm), SAME(diffuse_transmission), SAME(thickness);
    SAME(attenuation_distance), SAME_BYTES(sheen_color), SAME_BYTES(diffuse_transmission_color);
    SAME_BYTES(attenuation_color);
    for (ptrdiff_t i = 0; i <= &a.thickness_texture - &a.base_color_texture; i++)
        same_texture(c, (&a.base_color_texture)[i], (&b.base_color_texture)[i], false);
}

static void same_mesh(const Comparison *c, lx_mesh from, lx_mesh to, bool is_at_rest) {
    READ(lx_mesh_desc, lx_get_mesh, from, to, 0);
    SAME(vertex_count), SAME(index_count);
    CHECK(!strcmp(a.name, b.name) && !memcmp(a.indices, b.indices, a.index_count * sizeof *a.indices));
#define SAME_ARRAY(field) CHECK(are_near(a.field, b.field, a.vertex_count * sizeof *a.field, 2e-6))
    if (is_at_rest) SAME_ARRAY(positions);
    SAME_ARRAY(normals), SAME_ARRAY(colors), SAME_ARRAY(lightmap_uvs);
    if (a.uvs) SAME_ARRAY(uvs); // A texture that reads a set which is missing has it written as zeros.
}

static void same_lightmap(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_lightmap_info, lx_get_lightmap_info, from, to);
    SAME(resolution), SAME(id), SAME(texels), SAME(valid_texels), SAME(texels_per_meter), SAME(charts), SAME(pages);
}

static void same_skeleton(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_skeleton, lx_get_skeleton, from, to);
    SAME(joint_count);
    for (size_t i = 0; i < a.joint_count; i++) {
        CHECK(same_entity(c, a.joints[i], b.joints[i]));
        for (size_t k = 16 * i; k < 16 * i + 16 && lx_is_alive(c->a, a.joints[i]); k++) SAME(inverse_bind_matrices[k]);
    }
}

static void same_weights(const Comparison *c, lx_entity from, lx_entity to) {
    struct {
        uint32_t count;
        float weights[4];
    } a = {0}, b = {0};
    CHECK(!lx_get_morph_weights(c->a, from, a.weights, 4, &a.count) &&
          !lx_get_morph_weights(c->b, to, b.weights, 4, &b.count));
    SAME(count), SAME_BYTES(weights);
}

static void same_renderer(const Comparison *c, lx_entity from, lx_entity to) {
    same_skeleton(c, from, to), same_weights(c, from, to), same_lightmap(c, from, to);
    READ(lx_mesh_renderer, lx_get_mesh_renderer, from, to);
    SAME(enabled), SAME(cast_shadows), SAME(receive_shadows), SAME(pickable);
    // A mesh that has a lightmap is saved as it was unwrapped. A baked file keeps its source's meshes, which are at
    // rest as their nodes stand.
    lx_mesh_desc mesh = LX_DESC(lx_mesh_desc);
    CHECK(!lx_get_mesh(c->a, a.mesh, 0, &mesh));
    if (lx_get_lightmap_info(c->a, from, &LX_DESC(lx_lightmap_info)))
        same_mesh(c, a.mesh, b.mesh, !c->baked || strcmp(mesh.name, "shape") != 0);
    if (!c->baked) SAME(material_count);
    for (uint32_t i = 0; i < (c->baked ? 1 : a.material_count); i++)
        same_material(c, i < a.material_count ? a.materials[i] : (lx_material){0},
                      i < b.material_count ? b.materials[i] : (lx_material){0});
}

static void same_list(const Comparison *c, const lx_entity *a, uint32_t a_count, const lx_entity *b, uint32_t b_count) {
    uint32_t matched = 0;
    for (uint32_t i = 0; i < a_count; i++)
        if (lx_is_alive(c->a, a[i])) CHECK(matched < b_count && same_entity(c, a[i], b[matched++]));
    while (matched < b_count) CHECK(!lx_is_alive(c->b, b[matched++]));
}

static void same_light_lists(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_light_lists, lx_get_light_lists, from, to);
    CHECK(!a.include_count == !b.include_count);
    same_list(c, a.include_only, a.include_count, b.include_only, b.include_count);
    same_list(c, a.exclude, a.exclude_count, b.exclude, b.exclude_count);
}

static void same_profile(const Comparison *c, lx_light_profile from, lx_light_profile to) {
    READ(lx_light_profile_info, lx_get_light_profile, from, to);
    SAME(peak_candela), SAME(lumens), SAME(file_size);
    CHECK(!memcmp(a.file, b.file, a.file_size));
}

static void same_light(const Comparison *c, lx_entity from, lx_entity to) {
    same_light_lists(c, from, to);
    READ(lx_light, lx_get_light, from, to);
    SAME(enabled), SAME(cast_shadows), SAME(type), SAME(mode), NEAR(color), NEAR(intensity), SAME(glow);
    SAME(temperature_kelvin);
    same_profile(c, a.profile, b.profile);
    if (!c->baked || a.type != LX_LIGHT_DIRECTIONAL) SAME(range);
    if (!c->baked || a.type != LX_LIGHT_RECTANGLE) SAME(radius);
    if (!c->baked || a.type == LX_LIGHT_SPOT) NEAR(spot_degrees), NEAR(spot_inner_degrees);
    if (!c->baked || a.type == LX_LIGHT_RECTANGLE) SAME(width), SAME(height);
    if (!c->baked || a.type == LX_LIGHT_HEMISPHERIC) SAME_BYTES(ground_color);
}

static void same_camera(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_camera, lx_get_camera, from, to);
    SAME(enabled), SAME(projection), SAME(near_plane), SAME(far_plane), SAME(priority), SAME_BYTES(viewport);
    SAME(always_drawn), SAME(has_clear_color);
    if (!c->baked || a.projection == LX_PROJECTION_PERSPECTIVE) NEAR(fov_degrees);
    if (!c->baked || a.projection == LX_PROJECTION_ORTHOGRAPHIC) SAME(orthographic_size);
    if (!c->baked || a.has_clear_color) SAME_BYTES(clear_color);
}

static void same_post_process(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_post_process, lx_get_post_process, from, to);
    SAME(enabled), SAME(bloom), SAME(bloom_order), SAME(bloom_weight), SAME(bloom_threshold), SAME(bloom_exposure);
    SAME(bloom_pixels), SAME(bloom_scale), SAME(smaa), SAME(smaa_diagonals), SAME(smaa_corners), SAME(smaa_order);
    SAME(smaa_threshold), SAME(smaa_search_pixels);
}

static void same_daylight(const Comparison *c, lx_texture from, lx_texture to) {
    READ(lx_daylight, lx_get_daylight, from, to);
    SAME(weather), SAME(turbidity), SAME(ground_albedo), SAME(north_degrees), SAME(sun_azimuth_degrees);
    SAME(sun_elevation_degrees), SAME(has_place), SAME(latitude_degrees), SAME(longitude_degrees);
    SAME(year), SAME(month), SAME(day), SAME(hour), SAME(utc_offset_hours);
}

static void same_environment(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_environment, lx_get_environment, from, to);
    same_texture(c, a.sky_texture, b.sky_texture, true);
    same_daylight(c, a.sky_texture, b.sky_texture);
    SAME(show_sun);
    SAME(enabled), SAME_BYTES(sky_nits), SAME(sky_intensity), SAME(sky_blur), SAME(has_ground), SAME_BYTES(ground_nits);
    SAME(sky_rotation_degrees), SAME_BYTES(toward_sun), SAME_BYTES(sun_color), SAME(sun_lux), SAME(sun_radius_degrees);
    SAME(sun_mode), SAME(show_sky), SAME(has_clear_color), SAME_BYTES(clear_color), SAME(painted),
        SAME_BYTES(painted_top);
    SAME_BYTES(painted_horizon), SAME_BYTES(painted_sun), SAME_BYTES(painted_moon), SAME(painted_stars);
    SAME_BYTES(toward_painted_sun), SAME_BYTES(toward_painted_moon), SAME(fog_mode), SAME_BYTES(fog_nits),
        SAME(fog_density);
    SAME(fog_start), SAME(fog_end), SAME(fog_falloff), SAME(exposure), SAME(auto_exposure), SAME(highlight_recovery);
    SAME(contrast), SAME(tone_map), SAME(white_balance_kelvin), SAME(white_balance_tint), SAME(auto_white_balance);
}

static void same_voxel_material(const Comparison *c, lx_voxels from, lx_voxels to, uint8_t slot) {
    READ(lx_voxel_material, lx_get_voxel_material, from, to, slot);
    SAME(kind), SAME_BYTES(color), SAME(roughness), SAME(metallic), SAME(nits), SAME(ior), SAME(alpha),
        SAME(attenuation);
}

static void same_voxels(const Comparison *c, lx_voxels from, lx_voxels to) {
    READ(lx_voxels_info, lx_get_voxels_info, from, to);
    SAME(count), SAME_BYTES(min), SAME_BYTES(max);
    for (lx_cell cell = a.min; cell.x <= a.max.x; cell.x++) {
        uint8_t slot, other;
        CHECK(!lx_get_voxel(c->a, from, cell, &slot) && !lx_get_voxel(c->b, to, cell, &other) && slot == other);
        if (slot) same_voxel_material(c, from, to, slot);
    }
}

static void same_volume(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_volume, lx_get_volume, from, to);
    SAME(enabled), SAME(cast_shadows), SAME(receive_shadows), SAME(pickable), SAME(voxel_size), SAME(ambient_occlusion),
        SAME(seconds);
    same_voxels(c, a.voxels, b.voxels);
}

static void same_clip(const Comparison *c, lx_model_asset from, uint32_t from_clip, lx_model_asset to,
                      uint32_t to_clip) {
    lx_clip_info a = LX_DESC(lx_clip_info), b = a;
    CHECK(lx_get_clip_info(c->a, from, from_clip, &a) == lx_get_clip_info(c->b, to, to_clip, &b));
    SAME(seconds);
    CHECK(!a.name || !strcmp(a.name, b.name));
}

static lx_model_asset asset_of(lx_app *app, lx_entity entity) {
    lx_model model = LX_DESC(lx_model);
    assert_done(lx_get_model(app, entity, &model));
    return model.asset;
}

static void same_animator(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_animator, lx_get_animator, from, to);
    SAME(loop), SAME(speed), SAME(fade_seconds), SAME(seconds);
    if (!c->baked) SAME(clip);
    same_clip(c, asset_of(c->a, from), a.clip, asset_of(c->b, c->baked ? lx_next_entity(c->b, (lx_entity){0}) : to),
              b.clip);
}

static void same_model(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_model, lx_get_model, from, to);
    SAME(enabled), SAME(cast_shadows), SAME(receive_shadows), SAME(pickable);
    for (uint32_t clip = 0; clip < 4; clip++) same_clip(c, a.asset, clip, b.asset, clip);
    CHECK(same_entity(c, lx_find_node(c->a, from, "knee"), lx_find_node(c->b, to, "knee")));
    lx_material overrides[2] = {0};
    CHECK(lx_get_material_override(c->a, from, "skin", &overrides[0]) ==
          lx_get_material_override(c->b, to, "skin", &overrides[1]));
    same_material(c, overrides[0], overrides[1]);
}

static void same_bake_settings(const Comparison *c, lx_entity from, lx_entity to) {
    READ(lx_bake_settings, lx_get_bake_settings, from, to);
    SAME(mobility), SAME(role), SAME(density);
}

static void same_placement(const Comparison *c, lx_entity from, lx_entity to) {
    struct {
        double position[3], matrix[16];
        lx_quat rotation;
        lx_vec3 scale;
        lx_entity parent;
        lx_bounds bounds;
        uint32_t controlled;
        uint8_t stencil;
        bool active;
    } a = {0}, b = {0};
#define GET(call, field) CHECK(call(c->a, from, (void *)&a.field) == call(c->b, to, (void *)&b.field))
    GET(lx_get_precise_position, position), GET(lx_get_world_matrix, matrix), GET(lx_get_rotation, rotation);
    GET(lx_get_scale, scale), GET(lx_get_parent, parent), GET(lx_get_bounds, bounds),
        GET(lx_get_bone_control, controlled);
    GET(lx_get_stencil, stencil), GET(lx_get_active, active);
    NEAR(rotation), SAME_BYTES(scale), SAME(controlled), SAME(stencil), SAME(active);
    for (int i = 0; i < 3; i++) SAME(position[i]);
    for (int i = 0; i < 16; i++) CHECK(fabs(a.matrix[i] - b.matrix[i]) < 1e-9);
    CHECK(are_near(&a.bounds, &b.bounds, sizeof a.bounds, 1e-4));
    CHECK(same_entity(c, a.parent, b.parent) && !strcmp(lx_get_name(c->a, from), lx_get_name(c->b, to)));
}

static void same_components(const Comparison *c, lx_entity from) {
    lx_entity to = lx_find_by_key(c->b, c->key), camera = holder(c, has_camera);
    CHECK(!LX_IS_NULL(to));
    same_animator(c, from, to), same_bake_settings(c, from, to), same_environment(c, from, to),
        same_volume(c, from, to);
    same_renderer(c, from, holder(c, has_mesh)), same_light(c, from, holder(c, has_light));
    same_camera(c, from, camera), same_post_process(c, from, camera), same_placement(c, from, to);
    if (!c->baked) same_model(c, from, to);
}

static void same_point_light(const Comparison *c, uint32_t index) {
    READ(lx_point_light, lx_get_point_light, index, index);
    SAME(cast_shadows), SAME_BYTES(position), SAME_BYTES(color), SAME(intensity), SAME(range), SAME(radius), SAME(glow);
    same_point_light(c, index + 1);
}

static void same_counts(const Comparison *c) {
    lx_world_info a = world_info(c->a), b = world_info(c->b);
    SAME(cameras), SAME(lights), SAME(receivers), SAME(occluders), SAME(movables), SAME(lightmapped), SAME(triangles);
    SAME(emissive_triangles), SAME(lightmap_texels), SAME(voxels), SAME(emissive_voxels);
    if (!c->baked) SAME(entities);
}

void assert_same_worlds(lx_app *original, lx_app *copy, bool from_baked_file, const char *label) {
    Comparison comparison = {original, copy, from_baked_file, label, ""}, *c = &comparison;
    for (lx_entity at = {0}, other = {0}; at = lx_next_entity(original, at), !LX_IS_NULL(at);) {
        c->key = lx_get_key(original, at);
        other = lx_next_entity(copy, other);
        if (!c->baked) CHECK(same_entity(c, at, other));
        same_components(c, at);
    }
    c->key = "the world";
    same_point_light(c, 0), same_counts(c);
    CHECK(same_entity(c, lx_find_main_environment(original), lx_find_main_environment(copy)));
    if (!c->baked) CHECK(same_entity(c, lx_find_main_camera(original), lx_find_main_camera(copy)));
}
