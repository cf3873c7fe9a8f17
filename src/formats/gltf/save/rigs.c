// A geometry's rig, as glTF's joints, weights and morph targets.
#include "asset/rig.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/save/steps.h"

#include <stdio.h>
#include <stdlib.h>

const Rig *drawn_rig(const MeshRenderer *renderer, uint32_t primitive) {
    const Geometry *geometry = drawn_mesh(renderer)->primitives[primitive].geometry;
    if (geometry->rig || !geometry->origins || !renderer_lightmap(renderer)) return geometry->rig;
    return renderer->mesh->primitives[renderer_lightmap(renderer)->layout->primitives[primitive].source].geometry->rig;
}

// Where a vertex lies among the rig's. A geometry that was unwrapped has no rig of its own, and other vertices.
static VertexOrigin origin_of(const Geometry *geometry, uint32_t vertex) {
    return geometry->rig ? (VertexOrigin){{vertex, vertex, vertex}, {1, 0, 0}} : geometry->origins[vertex];
}

// ---- Joints ----

// glTF lets a vertex name a joint only once. Both arrays start as zeros.
static void list_influences(const Rig *rig, uint32_t vertex, uint16_t *joints, float *weights) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < rig->influences_each; i++) {
        Influence share = rig->influences[(size_t)vertex * rig->influences_each + i];
        if (share.joint == NONE || share.weight <= 0) continue;
        uint32_t place = 0;
        while (place < count && joints[place] != share.joint) place++;
        count = maxu(count, place + 1);
        joints[place] = (uint16_t)share.joint;
        weights[place] += share.weight;
    }
}

// Without a skin they are attributes of Luxel's own, which may break glTF's rules for a skinned mesh.
static void write_influences(Writer *writer, json_t *attributes, const Geometry *geometry, const Rig *rig,
                             bool has_skin) {
    size_t count = geometry->vertex_count, sets = (rig->influences_each + 3) / 4;
    OWNED uint16_t *joints = NEW(writer->cx, uint16_t, 4 * sets * (count + 1));
    OWNED float *weights = NEW(writer->cx, float, 4 * sets * (count + 1));
    if (!succeeds(writer, joints && weights)) return;
    uint16_t *own_joints = joints + 4 * sets * count; // One vertex's, before they are dealt out to the sets.
    float *own_weights = weights + 4 * sets * count;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        memset(own_joints, 0, 4 * sets * sizeof *joints);
        memset(own_weights, 0, 4 * sets * sizeof *weights);
        VertexOrigin origin = origin_of(geometry, vertex);
        list_influences(rig, origin.vertices[nearest_corner(&origin)], own_joints, own_weights);
        for (size_t i = 0; i < 4 * sets; i++) {
            size_t at = 4 * (i / 4 * count + vertex) + i % 4;
            joints[at] = own_joints[i];
            weights[at] = own_weights[i];
        }
    }
    for (size_t set = 0; set < sets; set++) {
        char name[32];
        GltfElements elements = {.data = (uint8_t *)(joints + 4 * set * count),
                                 .count = geometry->vertex_count,
                                 .component_type = GLTF_UNSIGNED_SHORT,
                                 .width = 4,
                                 .element_size = 4 * sizeof *joints};
        snprintf(name, sizeof name, "%sJOINTS_%zu", has_skin ? "" : "_", set);
        put(writer, attributes, name, add_accessor(writer, &elements, TARGET_VERTICES, false));
        snprintf(name, sizeof name, "%sWEIGHTS_%zu", has_skin ? "" : "_", set);
        put(writer, attributes, name, add_vertex_floats(writer, weights + 4 * set * count, geometry->vertex_count, 4));
    }
}

// ---- Morph targets ----

static int compare_target(const void *target, const void *displacement) {
    return compare_indices(target, &((const Displacement *)displacement)->target);
}

// Null where the target leaves the rig's vertex alone.
static const Displacement *displacement_of(const Rig *rig, uint32_t vertex, uint32_t target) {
    const uint32_t *starts = rig ? rig->displacement_starts : NULL;
    if (!starts) return NULL;
    return bsearch(&target, rig->displacements.at + starts[vertex], starts[vertex + 1] - starts[vertex],
                   sizeof(Displacement), compare_target);
}

static void write_target(Writer *writer, json_t *json, const Geometry *geometry, const Rig *rig, uint32_t target) {
    size_t count = geometry->vertex_count;
    OWNED Float3 *positions = NEW(writer->cx, Float3, 3 * count);
    if (!succeeds(writer, positions)) return;
    Float3 *normals = positions + count, *tangents = normals + count;
    bool moves_normals = false, moves_tangents = false;
    for (uint32_t vertex = 0; rig && vertex < count; vertex++) {
        VertexOrigin origin = origin_of(geometry, vertex);
        for (int corner = 0; corner < 3; corner++) {
            float share = origin.weights[corner];
            const Displacement *by = share != 0 ? displacement_of(rig, origin.vertices[corner], target) : NULL;
            if (!by) continue;
            positions[vertex] = pack3(unpack3(positions[vertex]) + unpack3(by->position) * share);
            normals[vertex] = pack3(unpack3(normals[vertex]) + unpack3(by->normal) * share);
            tangents[vertex] = pack3(unpack3(tangents[vertex]) + unpack3(by->tangent) * share);
            moves_normals |= length(unpack3(by->normal)) > 0;
            moves_tangents |= length(unpack3(by->tangent)) > 0;
        }
    }
    GltfElements elements = float_elements(positions, geometry->vertex_count, 3);
    put(writer, json, "POSITION", add_accessor(writer, &elements, TARGET_VERTICES, true));
    if (moves_normals && geometry->normals)
        put(writer, json, "NORMAL", add_vertex_floats(writer, normals, geometry->vertex_count, 3));
    if (moves_tangents && geometry->normals && geometry->tangents)
        put(writer, json, "TANGENT", add_vertex_floats(writer, tangents, geometry->vertex_count, 3));
}

// ---- The primitive ----

// glTF has the vertices as they were bound. Their shape at rest is written too, where it is another.
static void write_rest_attribute(Writer *writer, json_t *attributes, const char *name, const Geometry *geometry,
                                 const void *rest, const void *bound, uint32_t width) {
    if (rest && bound && !same_bits(rest, bound, sizeof(float) * width * geometry->vertex_count))
        put(writer, attributes, name, add_vertex_floats(writer, rest, geometry->vertex_count, width));
}

static json_t *write_bound_primitive(Writer *writer, const Geometry *geometry, const Rig *rig, json_t *material) {
    Geometry source = {.vertex_count = rig->vertex_count,
                       .positions = rig->bound.positions,
                       .normals = rig->bound.normals,
                       .tangents = rig->bound.tangents};
    HELD Geometry *resampled = geometry->rig
                                   ? NULL
                                   : geometry_resample(writer->cx, &source, geometry->origins, geometry->vertex_count,
                                                       geometry->indices, geometry->triangle_count);
    succeeds(writer, geometry->rig || resampled);
    const Geometry *vertices = resampled ? resampled : geometry->rig ? &source : geometry;

    Geometry bound = {.vertex_count = geometry->vertex_count,
                      .triangle_count = geometry->triangle_count,
                      .indices = geometry->indices,
                      .positions = vertices->positions,
                      .normals = vertices->normals ? vertices->normals : geometry->normals,
                      .tangents = vertices->tangents,
                      .colors = geometry->colors,
                      .lightmap_uvs = geometry->lightmap_uvs};
    memcpy(bound.uvs, geometry->uvs, sizeof bound.uvs);
    json_t *json = write_primitive(writer, &bound, material), *attributes = json_object_get(json, "attributes");
    write_rest_attribute(writer, attributes, "_REST_POSITION", geometry, geometry->positions, bound.positions, 3);
    write_rest_attribute(writer, attributes, "_REST_NORMAL", geometry, geometry->normals, bound.normals, 3);
    write_rest_attribute(writer, attributes, "_REST_TANGENT", geometry, geometry->tangents, bound.tangents, 4);
    return json;
}

json_t *write_rigged_primitive(Writer *writer, const SavedNode *node, uint32_t primitive, json_t *material) {
    const MeshRenderer *renderer = node->entity->renderer;
    const Geometry *geometry = drawn_mesh(renderer)->primitives[primitive].geometry;
    const Rig *rig = drawn_rig(renderer, primitive);
    if (rig && rig->joint_count > MAX_JOINTS)
        succeeds(writer,
                 fail(writer->cx, LX_ERROR_LIMIT, "\"%s\" has more than %u joints", node->entity->name, MAX_JOINTS));
    json_t *json =
        rig ? write_bound_primitive(writer, geometry, rig, material) : write_primitive(writer, geometry, material);
    if (rig) put(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), "jointCount", json_integer(rig->joint_count));
    if (rig && rig->joint_count)
        write_influences(writer, json_object_get(json, "attributes"), geometry, rig, node->has_skin);

    // glTF has all of a mesh's primitives have as many.
    for (uint32_t i = 0, count = mesh_target_count(renderer->mesh); i < count && !writer->failed; i++)
        write_target(writer, push(writer, list_in(writer, json, "targets"), json_object()), geometry, rig, i);
    return json;
}
