// Meshes, and the geometry of their primitives.
#include "formats/gltf/load/loader.h"

#include "asset/rig.h"
#include "base/pool.h"
#include "formats/gltf/lighting.h"

#include <stdio.h>

// The most that reading takes, counting the copies that are made on the way.
#define ATTRIBUTE_BYTES 24.0
#define INDEX_BYTES 16.0
#define PRIMITIVE_BYTES 256.0
#define TARGET_BYTES 64.0
#define JOINT_BYTES 256.0
#define MORPHED_VERTEX_BYTES 48.0 // For each target.

// The members of a primitive that define its geometry.
static const char *const GEOMETRY_KEYS[] = {"attributes", "indices", "mode", "targets", "extensions"};

static uint64_t hash_json(uint64_t hash, json_t *value) {
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member) hash = hash_json(hash, member);
    double number = json_number_value(value);
    return hash_bytes(hash, &number, sizeof number);
}

static bool same_geometry(Json a, Json b) {
    for (size_t i = 0; i < COUNT_OF(GEOMETRY_KEYS); i++) {
        json_t *of_a = member_of(a, GEOMETRY_KEYS[i]).value, *of_b = member_of(b, GEOMETRY_KEYS[i]).value;
        if (of_a != of_b && !json_equal(of_a, of_b)) return false;
    }
    return true;
}

// Primitives that differ in their material alone share one job, and so one geometry.
static bool plan_geometry(Context *cx, Loader *loader, GeometryJob job, double bytes, Primitive *user) {
    bool rigid = !job.deformation.weights.value && job.deformation.skin == NO_INDEX;
    uint64_t hash = 0;
    for (size_t i = 0; rigid && i < COUNT_OF(GEOMETRY_KEYS); i++)
        hash = hash_json(hash, member_of(job.primitive, GEOMETRY_KEYS[i]).value);
    uint32_t index = rigid ? map_get(&loader->geometry_job_by_hash, hash) : MAP_ABSENT;

    if (index == MAP_ABSENT || !same_geometry(job.primitive, loader->geometry_jobs.at[index].primitive)) {
        index = (uint32_t)loader->geometry_jobs.count;
        if (!plan_bytes(cx, loader, job.primitive, bytes) || !array_push(cx, &loader->geometry_jobs, job) ||
            (rigid && !map_put(cx, &loader->geometry_job_by_hash, hash, index)))
            return false;
    }
    return array_push(cx, &loader->geometry_users, (GeometryUser){user, index});
}

static uint32_t count_weighted_targets(Json weights) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < length_of(weights); i++) count += json_number_value(item_of(weights, i).value) != 0;
    return count;
}

// Adds the primitive in `slot` to the mesh, unless it has no triangles.
static bool plan_primitive(Context *cx, Loader *loader, Json mesh_json, uint32_t slot, Deformation deformation,
                           bool glass, Mesh *mesh) {
    const GltfDocument *document = loader->document;
    Json json = item_of(member_of(mesh_json, "primitives"), slot);
    uint32_t mode = GLTF_TRIANGLES, material_index, vertex_count, index_count;
    if (!field_uint(cx, json, "mode", GLTF_TRIANGLE_FAN, &mode)) return false;
    if (mode < GLTF_TRIANGLES) {
        if (!loader->first_with_lines.value) loader->first_with_lines = mesh_json;
        return true;
    }
    if (!gltf_primitive_measure(cx, document, json, &vertex_count, &index_count)) return false;
    if (index_count < 3) return true;

    Material *material;
    if (!gltf_reference(cx, document, json, "material", "materials", &material_index) ||
        !plan_material(cx, loader, material_index, glass, &material))
        return false;
    Primitive *primitive = &mesh->primitives[mesh->primitive_count++];
    *primitive = (Primitive){.material = retain(material), .slot = slot};

    Json joints = member_of(gltf_item(document, "skins", deformation.skin), "joints");
    uint32_t rig_joints = 0;
    if (!field_uint(cx, luxel_extension(json), "jointCount", MAX_JOINTS, &rig_joints)) return false;
    double attributes = (double)json_object_size(member_of(json, "attributes").value);
    double targets = length_of(member_of(json, "targets"));
    double bytes = ATTRIBUTE_BYTES * attributes * vertex_count + INDEX_BYTES * index_count +
                   JOINT_BYTES * length_of(joints) + (double)sizeof(Bounds) * rig_joints +
                   (TARGET_BYTES + MORPHED_VERTEX_BYTES * vertex_count) * targets;
    return plan_geometry(cx, loader, (GeometryJob){json, deformation, NULL}, bytes, primitive);
}

static bool read_weights(Context *cx, Json object, Json *weights) {
    if (!has_field(object, "weights")) return true;
    *weights = member_of(object, "weights");
    OWNED float *numbers = NEW(cx, float, length_of(*weights));
    return numbers && field_floats(cx, object, "weights", length_of(*weights), numbers);
}

Mesh *plan_mesh(Context *cx, Loader *loader, uint32_t index, uint32_t node, bool glass) {
    const GltfDocument *document = loader->document;
    Json json = gltf_item(document, "meshes", index), node_json = gltf_item(document, "nodes", node), primitives;
    bool shared = !has_field(node_json, "skin") && !has_field(node_json, "weights");
    Mesh **known = &loader->meshes[2 * (size_t)index + glass];
    if (shared && *known) return retain(*known);

    Deformation deformation = {.node = node};
    if (!field_objects(cx, json, "primitives", &primitives) ||
        !gltf_reference(cx, document, node_json, "skin", "skins", &deformation.skin) ||
        !read_weights(cx, has_field(node_json, "weights") ? node_json : json, &deformation.weights) ||
        !plan_bytes(cx, loader, json,
                    (double)strlen(gltf_name(json)) +
                        (PRIMITIVE_BYTES + TARGET_BYTES * length_of(deformation.weights)) *
                            (length_of(primitives) + 1)))
        return NULL;
    if (!count_weighted_targets(deformation.weights)) deformation.weights.value = NULL;

    HELD Mesh *mesh = mesh_create(cx, gltf_name(json), length_of(primitives));
    if (!mesh) return NULL;
    mesh->primitive_count = 0;
    for (uint32_t slot = 0; slot < length_of(primitives); slot++)
        if (!plan_primitive(cx, loader, json, slot, deformation, glass, mesh)) return NULL;
    if (shared) *known = retain(mesh);
    return TAKE(mesh);
}

// Replaces the array that `member` points to, if the primitive has that attribute.
static bool read_attribute(Context *cx, const GltfPrimitive *primitive, const char *name, uint32_t width,
                           void *member) {
    Json attributes = member_of(primitive->json, "attributes");
    if (!has_field(attributes, name)) return true;
    free_variable(member);
    float *values = gltf_primitive_floats(cx, primitive, attributes, name, width);
    memcpy(member, &values, sizeof values);
    return values != NULL;
}

static bool read_attributes(Context *cx, const GltfPrimitive *primitive, Geometry *geometry) {
    if (!read_attribute(cx, primitive, "POSITION", 3, &geometry->positions) ||
        !read_attribute(cx, primitive, "NORMAL", 3, &geometry->normals) ||
        (geometry->normals && !read_attribute(cx, primitive, "TANGENT", 4, &geometry->tangents)) ||
        !read_attribute(cx, primitive, "COLOR_0", 4, &geometry->colors))
        return false;
    for (int set = 0; set < MAX_UV_SETS; set++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%d", set);
        if (!read_attribute(cx, primitive, name, 2, &geometry->uvs[set])) return false;
    }
    return true;
}

static vec3 unit_or_zero(vec3 v) {
    float size = length(v);
    if (fabsf(size - 1) < 1e-6f) return v; // So that a file which is written and read again keeps its bits.
    return size > 1e-18f && size < 1e18f ? v / size : vec3(0, 0, 0);
}

// Quantising and deforming leave directions off unit length, and a colour past 1 would make light out of nothing.
static void normalize_attributes(const Geometry *geometry) {
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        if (geometry->normals) geometry->normals[i] = pack3(unit_or_zero(unpack3(geometry->normals[i])));
        if (geometry->tangents) {
            Float4 *tangent = &geometry->tangents[i];
            vec3 along = unit_or_zero(vec3(tangent->x, tangent->y, tangent->z));
            *tangent = (Float4){along[0], along[1], along[2], tangent->w < 0 ? -1 : 1};
        }
        if (geometry->colors)
            geometry->colors[i] = pack4(min3(max3(unpack4(geometry->colors[i]), vec4(0, 0, 0, 0)), vec4(1, 1, 1, 1)));
    }
}

static bool check_positions(Context *cx, Json primitive, const Geometry *geometry) {
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        Float3 p = geometry->positions[i];
        if (!(fabsf(p.x) <= MAX_COORDINATE && fabsf(p.y) <= MAX_COORDINATE && fabsf(p.z) <= MAX_COORDINATE))
            return fail_field(cx, primitive, NULL, LX_ERROR_LIMIT, "vertex %zu has a coordinate past %g", i,
                              MAX_COORDINATE);
    }
    return true;
}

static bool build_geometry(Context *cx, void *user, size_t index) {
    const Loader *loader = user;
    GeometryJob *job = &loader->geometry_jobs.at[index];
    SCOPED(gltf_primitive_close) GltfPrimitive primitive = {0};
    if (!gltf_primitive_open(cx, loader->document, job->primitive, &primitive)) return false;
    if (primitive.index_count < 3) return fail_field(cx, job->primitive, NULL, LX_ERROR_BAD_FILE, "has no triangles");

    Geometry *geometry = job->geometry = geometry_create(cx, 0, gltf_triangle_count(&primitive));
    if (!geometry) return false;
    geometry->vertex_count = primitive.vertex_count;
    gltf_list_triangles(&primitive, geometry->indices);
    if (!read_attributes(cx, &primitive, geometry) ||
        !deform_geometry(cx, loader, &primitive, job->deformation, geometry) ||
        !check_positions(cx, job->primitive, geometry))
        return false;
    normalize_attributes(geometry);
    geometry_measure(geometry);
    return true;
}

bool build_geometries(Context *cx, Loader *loader) {
    if (!parallel_for(cx, loader->geometry_jobs.count, build_geometry, loader)) return false;
    for (size_t i = 0; i < loader->geometry_users.count; i++) {
        GeometryUser user = loader->geometry_users.at[i];
        user.primitive->geometry = retain(loader->geometry_jobs.at[user.job].geometry);
    }
    return true;
}
