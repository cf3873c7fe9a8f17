#include "asset/mesh.h"

#define MOST_REFITS 8    // Each user refits a tree of its own, and more had better share one that is built.
#define MOST_DRIFT 0.125 // How far vertices may move among each other before a refit is slow to trace, over their size.

static void geometry_clear(void *object) {
    Geometry *geometry = object;
    mem_free(geometry->indices);
    mem_free(geometry->positions);
    mem_free(geometry->normals);
    mem_free(geometry->tangents);
    mem_free(geometry->colors);
    for (int set = 0; set < MAX_UV_SETS; set++) mem_free(geometry->uvs[set]);
    mem_free(geometry->lightmap_uvs);
    mem_free(geometry->origins);
    mem_free(geometry->charts);
    release(geometry->rig);
    release(geometry->refits);
}

Geometry *geometry_create(Context *cx, uint32_t vertex_count, uint32_t triangle_count) {
    HELD Geometry *geometry = ref_counted_create(cx, sizeof(Geometry), geometry_clear);
    if (!geometry) return NULL;
    geometry->vertex_count = vertex_count;
    geometry->triangle_count = triangle_count;
    geometry->indices = NEW(cx, uint32_t, 3 * (size_t)triangle_count);
    geometry->positions = NEW(cx, Float3, vertex_count);
    return geometry->indices && geometry->positions ? TAKE(geometry) : NULL;
}

void geometry_measure(Geometry *geometry) {
    geometry->bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++)
        geometry->bounds = bounds_add(geometry->bounds, unpack3(geometry->positions[geometry->indices[i]]));
}

static void blend_attribute(const Geometry *geometry, const float *source, float *blended, size_t width) {
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        const VertexOrigin *origin = &geometry->origins[i];
        for (size_t k = 0; k < width; k++) {
            double sum = 0;
            for (int corner = 0; corner < 3; corner++)
                if (origin->weights[corner] != 0)
                    sum += (double)origin->weights[corner] * source[origin->vertices[corner] * width + k];
            blended[i * width + k] = (float)sum;
        }
    }
}

// Gives `geometry` a blend of the source's attribute, if the source has one.
static bool resample_attribute(Context *cx, const Geometry *geometry, const void *source, void *member, size_t size) {
    if (!source) return true;
    float *blended = mem_alloc(cx, geometry->vertex_count, size);
    if (!blended) return false;
    blend_attribute(geometry, source, blended, size / sizeof(float));
    memcpy(member, &blended, sizeof blended);
    return true;
}

Geometry *geometry_resample(Context *cx, const Geometry *source, const VertexOrigin *origins, uint32_t vertex_count,
                            const uint32_t *indices, uint32_t triangle_count) {
    HELD Geometry *geometry = geometry_create(cx, vertex_count, triangle_count);
    if (!geometry) return NULL;
    geometry->origins = COPY(cx, origins, vertex_count);
    if (!geometry->origins) return NULL;
    memcpy(geometry->indices, indices, 3 * (size_t)triangle_count * sizeof *indices);
    blend_attribute(geometry, &source->positions->x, &geometry->positions->x, 3);

#define RESAMPLE(member) resample_attribute(cx, geometry, source->member, &geometry->member, sizeof *source->member)
    if (!RESAMPLE(normals) || !RESAMPLE(tangents) || !RESAMPLE(colors)) return NULL;
    for (int set = 0; set < MAX_UV_SETS; set++)
        if (!RESAMPLE(uvs[set])) return NULL;

    for (size_t i = 0; geometry->normals && i < vertex_count; i++) {
        vec3 normal = unpack3(geometry->normals[i]);
        if (origins[i].weights[0] != 1 && length(normal) > 0) geometry->normals[i] = pack3(normalize(normal));
    }
    geometry_measure(geometry);
    return TAKE(geometry);
}

static void mesh_clear(void *object) {
    Mesh *mesh = object;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        release(mesh->primitives[i].geometry);
        release(mesh->primitives[i].material);
    }
    mem_free(mesh->primitives);
    mem_free(mesh->name);
}

Mesh *mesh_create(Context *cx, const char *name, uint32_t primitive_count) {
    HELD Mesh *mesh = ref_counted_create(cx, sizeof(Mesh), mesh_clear);
    if (!mesh) return NULL;
    mesh->name = mem_string(cx, name);
    mesh->primitives = NEW(cx, Primitive, primitive_count);
    if (!mesh->name || !mesh->primitives) return NULL;
    mesh->primitive_count = primitive_count;
    return TAKE(mesh);
}

static bool has_few_users(const Mesh *mesh) {
    const ListLink *use = mesh->users;
    for (int i = 0; use && i < MOST_REFITS; i++) use = use->next;
    return !use;
}

static bool may_refit(const Geometry *built, const Geometry *geometry) {
    if (built->vertex_count != geometry->vertex_count || built->triangle_count != geometry->triangle_count ||
        memcmp(built->indices, geometry->indices, 3 * sizeof(uint32_t) * geometry->triangle_count) != 0)
        return false;
    vec3 shift = bounds_center(geometry->bounds) - bounds_center(built->bounds);
    double drift = 0;
    for (size_t i = 0; i < geometry->vertex_count; i++)
        drift += length(unpack3(geometry->positions[i]) - unpack3(built->positions[i]) - shift);
    return drift <= MOST_DRIFT * bounds_diagonal(built->bounds) * geometry->vertex_count;
}

Mesh *mesh_revise(Context *cx, const Mesh *former, const char *name, uint32_t primitive, Geometry *geometry) {
    Mesh *mesh = mesh_create(cx, name ? name : former->name, former->primitive_count);
    if (!mesh) return NULL;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        Primitive kept = former->primitives[i];
        mesh->primitives[i] =
            (Primitive){retain(i == primitive ? geometry : kept.geometry), retain(kept.material), kept.slot};
    }
    const Geometry *replaced = former->primitives[primitive].geometry;
    const Geometry *built = replaced->refits ? replaced->refits : replaced;
    geometry->refits = has_few_users(former) && may_refit(built, geometry) ? retain(built) : NULL;
    geometry->revision = mesh->revision = former->revision + 1;
    return mesh;
}
