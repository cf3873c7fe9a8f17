#include "world/emission.h"

#include "asset/texture_lookup.h"
#include "asset/voxels.h"
#include "base/map.h"

#include "shaders/sampling/sampler.h"
#include "shaders/sampling/warps.h"

#define TEXTURE_SAMPLES 4096 // For each primitive, and at least one a triangle.

// Of one geometry in one material, in its own space. It is measured once, however many instances it has.
typedef struct Measure {
    double area, lumens;
    double projected[3]; // The area as seen along each axis.
} Measure;

typedef struct Estimate {
    Map measure_by_key;
    ARRAY(Measure) measures;
    float decode[256];
    double area, lumens;
} Estimate;

static void estimate_free(Estimate *estimate) {
    map_free(&estimate->measure_by_key);
    array_free(&estimate->measures);
}

static float mean_nits(const Estimate *estimate, const Geometry *geometry, const Material *material,
                       uint32_t triangle) {
    const TextureUse *use = &material->textures[TEXTURE_EMISSION];
    vec3 nits = unpack3(material->emission_nits), sum = vec3(0, 0, 0);
    if (!use->image || largest(nits) <= 0) return luminance(nits);
    const uint32_t *vertices = &geometry->indices[3 * (size_t)triangle];
    uint32_t samples = maxu(TEXTURE_SAMPLES / geometry->triangle_count, 1);
    for (uint32_t i = 0; i < samples; i++) {
        vec2 barycentrics = sample_triangle(sample_2d(sampler_for(0, 0, triangle, i, 12), DIM_POSITION));
        SurfacePoint at = {0, vertices[0], vertices[1], vertices[2], barycentrics};
        vec4 texel = read_host_texture(use, geometry, at, estimate->decode);
        sum += vec3(texel[0], texel[1], texel[2]);
    }
    return luminance(nits * sum) / (float)samples;
}

static Measure measure(const Estimate *estimate, const Geometry *geometry, const Material *material) {
    Measure result = {0};
    for (uint32_t i = 0; i < geometry->triangle_count; i++) {
        vec3 a = corner_position(geometry, i, 0);
        vec3 normal = 0.5f * cross(corner_position(geometry, i, 1) - a, corner_position(geometry, i, 2) - a);
        result.area += length(normal);
        result.lumens += PI * length(normal) * mean_nits(estimate, geometry, material, i);
        for (int axis = 0; axis < 3; axis++) result.projected[axis] += fabsf(normal[axis]);
    }
    if (material->double_sided) result.lumens *= 2;
    return result;
}

// By which a transform multiplies the area. It is exact for a uniform scale, and for faces that are square to the axes.
static double area_scale(const Measure *measured, const Affine *world_from_local) {
    double before = 0, after = 0;
    for (int axis = 0; axis < 3; axis++) {
        vec3 u = unpack3(column_of(world_from_local, (axis + 1) % 3));
        vec3 v = unpack3(column_of(world_from_local, (axis + 2) % 3));
        before += measured->projected[axis];
        after += measured->projected[axis] * length(cross(u, v));
    }
    return before > 0 ? after / before : 0;
}

static void add_measure(Estimate *estimate, const Measure *measured, const Affine *world_from_local) {
    double scale = area_scale(measured, world_from_local);
    estimate->area += scale * measured->area;
    estimate->lumens += scale * measured->lumens;
}

static bool add_mesh(Context *cx, Estimate *estimate, const MeshInstance *placed) {
    for (uint32_t i = 0; i < placed->mesh->primitive_count; i++) {
        const Primitive *primitive = &placed->mesh->primitives[i];
        const Material *material = placed->materials[primitive->slot];
        if (material->role == LX_ROLE_IGNORE || material->unlit) continue;
        uint64_t key = hash_u64(pointer_key(primitive->geometry)) ^ pointer_key(material);
        uint32_t index = map_get(&estimate->measure_by_key, key);
        if (index == MAP_ABSENT) {
            index = (uint32_t)estimate->measures.count;
            if (!array_push(cx, &estimate->measures, measure(estimate, primitive->geometry, material)) ||
                !map_put(cx, &estimate->measure_by_key, key, index))
                return false;
        }
        add_measure(estimate, &estimate->measures.at[index], &placed->world_from_local);
    }
    return true;
}

// By its mesh, so that a grid gets one answer whether it is drawn as a volume or baked.
static bool add_volume(Context *cx, Estimate *estimate, const VolumeInstance *placed) {
    HELD Mesh *mesh = voxels_mesh(cx, placed->voxels, "", 1);
    for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++) {
        Measure measured = measure(estimate, mesh->primitives[i].geometry, mesh->primitives[i].material);
        add_measure(estimate, &measured, &placed->world_from_cell);
    }
    return mesh != NULL;
}

bool estimate_emitted_lux(Context *cx, const SceneDesc *desc, float *lux) {
    SCOPED(estimate_free) Estimate estimate = {0};
    for (int byte = 0; byte < 256; byte++) estimate.decode[byte] = linear_from_srgb((float)byte / 255);
    for (size_t i = 0; i < desc->meshes.count; i++)
        if (!add_mesh(cx, &estimate, &desc->meshes.at[i])) return false;
    for (size_t i = 0; i < desc->volumes.count; i++)
        if (!add_volume(cx, &estimate, &desc->volumes.at[i])) return false;
    *lux = estimate.area > 0 ? (float)(estimate.lumens / estimate.area) : 0;
    return true;
}
