#include "asset/mesh.h"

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
