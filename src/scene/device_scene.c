#include "scene/upload.h"

Affine device_scene_place(const DeviceScene *scene, const Affine *world_from_local) {
    Affine placed = *world_from_local;
    for (int axis = 0; axis < 3; axis++) placed.m[axis][3] -= scene->origin[axis];
    return placed;
}

static Bounds bounds_about_origin(const DeviceScene *scene, const Snapshot *snapshot) {
    Bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < snapshot->meshes.count; i++) {
        const Mesh *mesh = drawn_mesh(&snapshot->meshes.at[i]);
        Affine placed = device_scene_place(scene, &snapshot->meshes.at[i].world_from_local);
        for (uint32_t k = 0; k < mesh->primitive_count; k++)
            bounds = bounds_join(bounds, affine_bounds(&placed, mesh->primitives[k].geometry->bounds));
    }
    return bounds_empty(bounds) ? (Bounds){0} : bounds;
}

// Floats are finest near zero, so a scene that lies far from the world's origin gets one of its own.
static void choose_origin(DeviceScene *scene, const Snapshot *snapshot) {
    scene->bounds = bounds_about_origin(scene, snapshot);
    vec3 centre = (scene->bounds.min + scene->bounds.max) * 0.5f;
    if (length(centre) <= length(scene->bounds.max - scene->bounds.min)) return;
    for (int axis = 0; axis < 3; axis++) scene->origin[axis] = centre[axis];
    scene->bounds = bounds_about_origin(scene, snapshot);
}

static bool upload_bakes(Context *cx, DeviceScene *scene, const Snapshot *snapshot) {
    OWNED ARRAY(Page) pages = {0};
    uint32_t cells = 0;
    for (size_t i = 0; i < snapshot->meshes.count; i++) {
        const Lightmap *lightmap = snapshot->meshes.at[i].lightmap;
        if (!lightmap || bake_index(scene, lightmap->lighting) != NONE) continue;
        if (!array_push(cx, &scene->bakes, lightmap->lighting)) return false;
        for (uint32_t k = 0; k < lightmap->lighting->page_count; k++) {
            const LightmapPage *source = &lightmap->lighting->pages[k];
            size_t texels = (size_t)source->width * source->height;
            Page page = {.width = source->width, .height = source->height, .scale = source->scale, .first_cell = cells};
            cells += (uint32_t)texels;
            if (!scene_borrow(cx, scene, source->light, 8 * texels, &page.light) ||
                !scene_borrow(cx, scene, source->direction, 4 * texels, &page.direction) ||
                !array_push(cx, &pages, page))
                return false;
        }
    }
    return UPLOAD_ARRAY(cx, scene, pages, &scene->root.pages);
}

static void place_lightmap(const DeviceScene *scene, const Lightmap *lightmap, uint32_t primitive, Part *part) {
    bool baked = lightmap && lightmap->primitives[primitive].baked;
    part->bake = baked ? bake_index(scene, lightmap->lighting) : NONE;
    part->sides[SIDE_FRONT].page = part->sides[SIDE_BACK].page = NONE;
    if (!baked) return;

    uint32_t first_page = 0;
    for (uint32_t i = 0; i < part->bake; i++) first_page += scene->bakes.at[i]->page_count;
    for (int side = 0; side < SIDES; side++) {
        const Region *region = &lightmap->primitives[primitive].sides[side];
        if (!region->lit) continue;
        const LightmapPage *page = &lightmap->lighting->pages[region->page];
        vec2 size = vec2((float)page->width, (float)page->height);
        part->sides[side] = (PageMap){first_page + region->page, pack2(unpack2(region->scale) * size),
                                      pack2(unpack2(region->offset) * size)};
    }
}

static bool upload_geometry(Context *cx, DeviceScene *scene, const Geometry *geometry, Part *part) {
#define BORROW(member) \
    scene_borrow(cx, scene, geometry->member, geometry->vertex_count * sizeof *geometry->member, &part->member)
    for (int set = 0; set < MAX_UV_SETS; set++)
        if (!BORROW(uvs[set])) return false;
    return BORROW(positions) && BORROW(normals) && BORROW(tangents) && BORROW(colors) && BORROW(lightmap_uvs) &&
           scene_borrow(cx, scene, geometry->indices, 12 * (size_t)geometry->triangle_count, &part->indices);
}

static bool is_veil(const Material *material) {
    return material->alpha_mode == LX_ALPHA_BLEND || material->transmission > 0;
}
static bool is_sheer(const Material *material) { return material->alpha_mode == LX_ALPHA_MASK || is_veil(material); }

static uint32_t mask_of(const PlacedMesh *placed, const Material *material) {
    if (material->role == LX_ROLE_IGNORE) return 0;
    return MASK_SEEN | (!placed->cast_shadows ? 0 : placed->movable ? MASK_BLOCKS : MASK_BLOCKS | MASK_WALLS);
}

static bool describe_parts(Context *cx, DeviceScene *scene, const Snapshot *snapshot, PartSource *source, Part *part,
                           TracedPart *traced) {
    for (size_t i = 0; i < snapshot->meshes.count; i++) {
        const PlacedMesh *placed = &snapshot->meshes.at[i];
        const Mesh *mesh = drawn_mesh(placed);
        Affine transform = device_scene_place(scene, &placed->world_from_local);
        for (uint32_t k = 0; k < mesh->primitive_count; k++, source++, part++, traced++) {
            const Geometry *geometry = mesh->primitives[k].geometry;
            const Material *material = placed->materials[mesh->primitives[k].slot];
            *source = (PartSource){geometry, material, transform};
            *part = (Part){.place = transform_from(&transform),
                           .flags = (affine_determinant(&transform) < 0 ? PART_MIRRORED : 0) |
                                    (placed->receive_shadows ? PART_SHADOWED : 0) |
                                    (!placed->cast_shadows || material->transmission > 0 ? PART_HIDDEN_EMITTER : 0)};
            *traced = (TracedPart){.positions = geometry->positions,
                                   .indices = geometry->indices,
                                   .vertex_count = geometry->vertex_count,
                                   .triangle_count = geometry->triangle_count,
                                   .world_from_local = transform,
                                   .mask = mask_of(placed, material),
                                   .two_sided = material->double_sided,
                                   .movable = placed->movable};
            place_lightmap(scene, placed->lightmap, k, part);
            if (!upload_geometry(cx, scene, geometry, part)) return false;
            scene->root.flags |= (is_sheer(material) ? SCENE_HAS_SHEER : 0) | (is_veil(material) ? SCENE_HAS_VEILS : 0);
        }
    }
    return true;
}

// Both tracers number the parts alike; each sees the other's as empty.
static bool build_tracer(Context *cx, const DeviceScene *scene, const PartSource *sources, const TracedPart *all,
                         bool sheer, Tracer *tracer) {
    OWNED TracedPart *parts = COPY(cx, all, scene->part_count);
    if (!parts) return false;
    for (uint32_t i = 0; i < scene->part_count; i++)
        if (is_sheer(sources[i].material) != sheer) parts[i] = (TracedPart){.world_from_local = AFFINE_IDENTITY};
    return tracer_build(cx, scene->device, parts, scene->part_count, tracer);
}

static bool upload_parts(Context *cx, DeviceScene *scene, const Snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->meshes.count; i++)
        scene->part_count += drawn_mesh(&snapshot->meshes.at[i])->primitive_count;
    OWNED PartSource *sources = NEW(cx, PartSource, scene->part_count);
    OWNED Part *parts = NEW(cx, Part, scene->part_count);
    OWNED TracedPart *traced = NEW(cx, TracedPart, scene->part_count);
    return sources && parts && traced && describe_parts(cx, scene, snapshot, sources, parts, traced) &&
           upload_materials(cx, scene, sources, parts) && upload_emitters(cx, scene, sources, parts) &&
           scene_upload(cx, scene, parts, scene->part_count * sizeof *parts, &scene->root.parts) &&
           build_tracer(cx, scene, sources, traced, false, &scene->solid) &&
           (!has(scene->root.flags, SCENE_HAS_SHEER) || build_tracer(cx, scene, sources, traced, true, &scene->sheer));
}

bool device_scene_build(Context *cx, Device *device, const Snapshot *snapshot, const SceneOptions *options,
                        DeviceScene *scene) {
    scene->device = device;
    choose_origin(scene, snapshot);
    if (!upload_bakes(cx, scene, snapshot) || !upload_parts(cx, scene, snapshot) ||
        !upload_lamps(cx, scene, snapshot, options) || !upload_sky(cx, scene, &snapshot->environment) ||
        !upload_field(cx, scene, snapshot) ||
        !scene_allocate(cx, scene, sizeof(uint32_t) * RAY_COUNTERS * RAY_COUNTER_STRIDE, &scene->ray_counts))
        return false;

    Scene *root = &scene->root;
    root->solid = scene->solid.address;
    root->sheer = scene->sheer.address;
    root->ray_counts = scene->ray_counts.address;
    // Surfaces that were modelled as coplanar differ by about a rounding of the scene's size.
    root->least_offset = minf(5e-7f * length(scene->bounds.max - scene->bounds.min), 1e-4f);
    root->ray_max = options->ray_max > 0 ? options->ray_max : FAR_AWAY;
    root->softness = cone_height(options->softness_degrees);
    return scene_upload(cx, scene, root, sizeof *root, &scene->address);
}

void device_scene_free(DeviceScene *scene) {
    tracer_free(&scene->solid);
    tracer_free(&scene->sheer);
    for (size_t i = 0; i < scene->buffers.count; i++) buffer_free(&scene->buffers.at[i]);
    array_free(&scene->buffers);
    array_free(&scene->bakes);
    map_free(&scene->buffer_by_source);
    *scene = (DeviceScene){0};
}

bool device_scene_count_rays(Context *cx, DeviceScene *scene, uint64_t *rays) {
    uint32_t counts[RAY_COUNTERS][RAY_COUNTER_STRIDE];
    if (!buffer_read(cx, &scene->ray_counts, 0, counts, sizeof counts)) return false;
    for (uint32_t i = 0; i < RAY_COUNTERS; i++) *rays += counts[i][0];
    return buffer_clear(cx, &scene->ray_counts);
}

uint32_t device_scene_rays_a_vertex(const DeviceScene *scene, uint32_t lamps) {
    const Scene *root = &scene->root;
    uint32_t queries = 1 + minu(root->lamp_count, root->sun_count + lamps) + !!root->emitter_tree + !!root->sky.cdf;
    return queries * (has(root->flags, SCENE_HAS_SHEER) ? 3 : 1);
}
