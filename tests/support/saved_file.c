#include "support/saved_file.h"

#include "formats/gltf.h"
#include "support/mock_bake.h"
#include "world/describe.h"

#include <stdio.h>
#include <stdlib.h>

void mock_bake(lx_app *app, const lx_bake_options *options) {
    assert_ok(&app->cx, mock_bake_world(&app->cx, app->world, options));
}

// ---- Comparing worlds ----

#define SAME(field) \
    check_near(#field, (double)b->field, (double)a->field, 1e-6 * fmax(1, fabs((double)a->field)), __FILE__, __LINE__)
#define SAME3(field) (SAME(field.x), SAME(field.y), SAME(field.z)) // NOLINT(bugprone-macro-parentheses)

static void same_block(const void *a, const void *b, size_t size) {
    assert_int_equal(!a, !b);
    if (a && b) assert_memory_equal(a, b, size);
}

static void same_affine(const Affine *a, const Affine *b) {
    for (int k = 0; k < 12; k++) SAME(m[k / 4][k % 4]);
}

static void same_image(const Image *a, const Image *b) {
    assert_int_equal(!a, !b);
    if (!a || !b) return;
    SAME(width), SAME(height), SAME(format);
    same_block(a->pixels, b->pixels, image_size(a));
}

static void same_texture(const TextureUse *a, const TextureUse *b) {
    same_image(a->image, b->image);
    if (!a->image) return;
    SAME(wrap_u), SAME(wrap_v), SAME(nearest), SAME(uv_set);
    for (int k = 0; k < 6; k++) SAME(transform[k / 3][k % 3]);
}

static void same_material(const Material *a, const Material *b) {
    assert_string_equal(a->name, b->name);
    SAME3(base_color), SAME3(emission_nits), SAME3(specular_color);
    SAME(alpha), SAME(alpha_mode), SAME(alpha_cutoff), SAME(metallic), SAME(roughness), SAME(specular), SAME(ior);
    SAME(transmission), SAME(normal_scale), SAME(occlusion_strength), SAME(double_sided), SAME(unlit), SAME(role);
    SAME(clearcoat), SAME(clearcoat_roughness), SAME(clearcoat_normal_scale);
    SAME(sheen_roughness), SAME(anisotropy), SAME(anisotropy_radians);
    SAME(iridescence), SAME(iridescence_ior), SAME(iridescence_min_nm);
    SAME(iridescence_max_nm), SAME(diffuse_transmission), SAME(thickness);
    SAME(attenuation_distance), SAME3(sheen_color), SAME3(diffuse_transmission_color);
    SAME3(attenuation_color);
    for (int role = 0; role < TEXTURE_ROLES; role++) same_texture(&a->textures[role], &b->textures[role]);
}

static void same_geometry(const Geometry *a, const Geometry *b, bool baked) {
    SAME(triangle_count), SAME(vertex_count);
    same_block(a->indices, b->indices, 3 * sizeof(uint32_t) * a->triangle_count);
    if (baked) same_block(a->lightmap_uvs, b->lightmap_uvs, sizeof(Float2) * a->vertex_count);
    assert_true(!a->normals == !b->normals && !a->colors == !b->colors);
    for (size_t i = 0; i < a->vertex_count; i++) {
        SAME3(positions[i]);
        if (a->normals && b->normals) SAME3(normals[i]);
        if (a->colors && b->colors) SAME3(colors[i]), SAME(colors[i].w);
    }
}

static void same_uvs(const Geometry *geometry, const Geometry *other, uint32_t set) {
    static const Float2 zero;
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        const Float2 *a = geometry->uvs[set] ? &geometry->uvs[set][i] : &zero;
        const Float2 *b = other->uvs[set] ? &other->uvs[set][i] : &zero;
        SAME(x), SAME(y);
    }
}

static void same_page(const LightmapPage *a, const LightmapPage *b) {
    assert_true(a->width == b->width && a->height == b->height && a->scale == b->scale);
    same_block(a->light, b->light, (size_t)8 * a->width * a->height);
    same_block(a->direction, b->direction, (size_t)4 * a->width * a->height);
}

static bool is_baked(const MeshInstance *placed, uint32_t i) {
    return placed->lightmap && placed->lightmap->layout->primitives[i].baked;
}

static void same_rects(const Lightmap *a, const Lightmap *b, uint32_t i) {
    for (int side = 0; side < SIDES; side++) {
        const AtlasRect *from = &a->layout->primitives[i].sides[side], *to = &b->layout->primitives[i].sides[side];
        assert_int_equal(rect_is_lit(a->lighting, from), rect_is_lit(b->lighting, to));
        if (!rect_is_lit(a->lighting, from)) continue;
        same_block(&from->scale, &to->scale, sizeof(Float2));
        same_block(&from->offset, &to->offset, sizeof(Float2));
        same_page(&a->lighting->pages[from->page], &b->lighting->pages[to->page]);
    }
}

static void same_mesh(const MeshInstance *a, const MeshInstance *b) {
    same_affine(&a->world_from_local, &b->world_from_local);
    SAME(movable), SAME(role), SAME(density), SAME(cast_shadows), SAME(receive_shadows);
    const Mesh *from = a->lightmap ? a->lightmap->layout->mesh : a->mesh,
               *to = b->lightmap ? b->lightmap->layout->mesh : b->mesh;
    assert_int_equal(from->primitive_count, to->primitive_count);
    for (uint32_t i = 0; i < from->primitive_count; i++) {
        const Primitive *first = &from->primitives[i], *second = &to->primitives[i];
        const Material *material = a->materials[first->slot];
        same_material(material, b->materials[second->slot]);
        assert_int_equal(is_baked(a, i), is_baked(b, i));
        same_geometry(first->geometry, second->geometry, is_baked(a, i));
        if (is_baked(a, i) && is_baked(b, i)) same_rects(a->lightmap, b->lightmap, i);
        for (const TextureUse *use = material->textures; use < material->textures + TEXTURE_ROLES; use++)
            if (use->image) same_uvs(first->geometry, second->geometry, use->uv_set);
    }
}

// A colour above 1 comes back in the intensity.
static void same_light(const lx_light *a, const lx_light *b) {
    SAME(type), SAME(mode), SAME(cast_shadows), SAME(range), SAME(radius);
    vec3 from = vec3(a->color.x, a->color.y, a->color.z) * a->intensity;
    assert_near(length(vec3(b->color.x, b->color.y, b->color.z) * b->intensity - from), 0, 1e-6 * length(from));
    if (a->type == LX_LIGHT_SPOT) SAME(spot_degrees), SAME(spot_inner_degrees);
    if (a->type == LX_LIGHT_RECTANGLE) SAME(width), SAME(height);
}

static void same_environment(const lx_environment *a, const lx_environment *b) {
    SAME3(sky_nits), SAME3(toward_sun), SAME3(sun_color);
    SAME(sky_intensity), SAME(sky_rotation_degrees), SAME(sun_lux), SAME(sun_radius_degrees), SAME(sun_mode);
    SAME(exposure), SAME(auto_exposure), SAME(tone_map);
    SAME(white_balance_kelvin), SAME(white_balance_tint), SAME(auto_white_balance);
}

static void same_probes(const ProbeVolume *a, const ProbeVolume *b) {
    assert_memory_equal(a, b, offsetof(ProbeVolume, cell_count) + sizeof a->cell_count);
    same_block(a->probes, b->probes, a->probe_count * sizeof(Probe));
    same_block(a->lobes, b->lobes, a->probe_count * sizeof(ProbeLobes));
    same_block(a->cells, b->cells, a->cell_count * sizeof(ProbeCell));
}

static void same_options(const lx_bake_options *a, const lx_bake_options *b) {
    SAME(samples), SAME(bounces), SAME(texels_per_meter), SAME(max_texels), SAME(resolution), SAME(page_size);
    SAME(intensity), SAME(ray_max), SAME(shadow_softness_degrees), SAME(denoise), SAME(seed), SAME(directional);
    SAME(probes);
}

static const MeshInstance *mesh_named(const SceneDesc *desc, const char *name) {
    for (size_t i = 0; i < desc->meshes.count; i++)
        if (!strcmp(desc->meshes.at[i].name, name)) return &desc->meshes.at[i];
    fail_msg("the mesh \"%s\" is lost", name);
}

static const LightInstance *light_named(lx_app *app, const SceneDesc *desc, const char *name) {
    for (size_t i = scene_desc_has_sun(desc); i < desc->lights.count; i++)
        if (!strcmp(lx_get_name(app, desc->lights.at[i].entity), name)) return &desc->lights.at[i];
    fail_msg("the light \"%s\" is lost", name);
}

static void same_camera(World *world, World *other) {
    Entity *from = world_active_camera(world), *to = world_active_camera(other);
    assert_int_equal(!from, !to);
    if (!from || !to) return;
    const lx_camera *a = from->camera, *b = to->camera;
    const Affine poses[] = {affine_rigid(&entity_placement(from)->world_from_local),
                            affine_rigid(&entity_placement(to)->world_from_local)};
    same_affine(&poses[0], &poses[1]);
    SAME(projection), SAME(near_plane), SAME(far_plane), SAME(priority);
    a->projection == LX_PROJECTION_PERSPECTIVE ? SAME(fov_degrees) : SAME(orthographic_size);
}

static void same_world(lx_app *app, lx_app *other) {
    SCOPED(scene_desc_free) SceneDesc a = {0};
    SCOPED(scene_desc_free) SceneDesc b = {0};
    assert_true(world_describe(&app->cx, app->world, &a) && world_describe(&other->cx, other->world, &b));
    assert_int_equal(a.meshes.count, b.meshes.count);
    assert_int_equal(a.lights.count, b.lights.count);
    for (size_t i = 0; i < a.meshes.count; i++) same_mesh(&a.meshes.at[i], mesh_named(&b, a.meshes.at[i].name));
    for (size_t i = scene_desc_has_sun(&a); i < a.lights.count; i++) {
        const LightInstance *from = &a.lights.at[i], *to = light_named(other, &b, lx_get_name(app, from->entity));
        same_affine(&from->world_from_local, &to->world_from_local);
        same_light(&from->light, &to->light);
        assert_true(from->movable == to->movable && !from->baked_in == !to->baked_in);
    }
    same_camera(app->world, other->world);
    same_environment(&a.environment.settings, &b.environment.settings);
    same_image(a.environment.sky, b.environment.sky);
    assert_int_equal(a.probes.count, b.probes.count);
    for (size_t i = 0; i < a.probes.count; i++) {
        same_affine(&a.probes.at[i].world_from_bake, &b.probes.at[i].world_from_bake);
        same_probes(&a.probes.at[i].lighting->probes, &b.probes.at[i].lighting->probes);
    }
    Affine from, to;
    const BakedLighting *saved = world_active_lighting(app->world, &from),
                        *loaded = world_active_lighting(other->world, &to);
    if (!saved) return;
    if (!loaded) fail_msg("the lighting is lost");
    same_affine(&from, &to);
    same_options(&saved->options, &loaded->options);
}

// ---- Files ----

const char *save(Fixture *fixture, lx_app *app, const char *name) {
    const char *path = fixture_path(fixture, name);
    assert_ok(&app->cx, gltf_save(&app->cx, app->world, path));
    return path;
}

const char *assert_round_trip(Fixture *fixture, lx_app *app, const char *name) {
    const char *path = save(fixture, app, name);
    APP lx_app *other = open_deviceless_app(fixture);
    add_model(other, "model", path);
    same_world(app, other);
    return path;
}

GltfDocument *read_document(Context *cx, const char *path) {
    GltfDocument *document = gltf_document_read(cx, path, NULL);
    assert_ok(cx, document);
    return document;
}

json_t *value_at(const GltfDocument *document, const char *path) {
    json_t *at = document->json.value;
    for (size_t length; (length = strcspn(path, "/")); path += length + (path[length] == '/'))
        at = json_is_array(at) ? json_array_get(at, strtoul(path, NULL, 10)) : json_object_getn(at, path, length);
    return at;
}

void assert_json(const GltfDocument *document, const char *path, const char *json) {
    char text[1024];
    snprintf(text, sizeof text, "%s", json ? json : "");
    json_t *found = value_at(document, path), *wanted = json_loads(with_double_quotes(text), JSON_DECODE_ANY, NULL);
    bool same = json ? json_equal(found, wanted) : !found;
    json_decref(wanted);
    if (!same)
        fail_msg("%s is %s, and should be %s", path, found ? json_dumps(found, JSON_ENCODE_ANY) : "absent", text);
}
