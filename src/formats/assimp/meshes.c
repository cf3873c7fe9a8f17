// Meshes and skins. Assimp gives each face vertices of its own, so equal ones are welded here.
#include "formats/assimp/converter.h"

enum { MAX_JOINTS = UINT16_MAX };

// All that a vertex may have. It has no padding, and what a mesh lacks is zero.
typedef struct SourceVertex {
    float position[3], normal[3], color[4], uv[MAX_UV_SETS][2], weights[4];
    uint16_t joints[4];
} SourceVertex;

typedef struct Influences {
    float weights[4];
    uint16_t joints[4];
} Influences;

// The joints of a node's meshes. The last is the node itself, for vertices that follow no bone.
typedef struct Joints {
    Map by_name;
    uint16_t own;
} Joints;

typedef struct Welded {
    ARRAY(SourceVertex) vertices;
    Indices indices;
    Map by_hash;
} Welded;

static void welded_free(Welded *welded) {
    array_free(&welded->vertices);
    array_free(&welded->indices);
    map_free(&welded->by_hash);
}

json_t *put_elements(Writer *writer, json_t *object, const char *key, Elements elements, ViewTarget target) {
    size_t size = (size_t)elements.width * (elements.component_type == GLTF_UNSIGNED_SHORT ? 2 : 4);
    uint8_t *block = mem_alloc(writer->cx, elements.count, size);
    for (size_t i = 0; block && i < elements.count; i++)
        memcpy(block + i * size, (const uint8_t *)elements.data + i * elements.stride, size);
    uint32_t index;
    json_t *accessor = add_named(writer, "accessors", "", &index);
    json_t *view = put(writer, accessor, "bufferView", add_view(writer, block, elements.count * size));
    if (target) put(writer, item_in(writer, "bufferViews", index_from(view)), "target", json_integer(target));
    put(writer, accessor, "componentType", json_integer(elements.component_type));
    put(writer, accessor, "count", json_integer((json_int_t)elements.count));
    put(writer, accessor, "type",
        elements.width == 16 ? json_string("MAT4") : new_choice("SCALAR, VEC2, VEC3, VEC4", elements.width - 1));
    put(writer, object, key, json_integer(index));
    return accessor;
}

static void gather_influences(const AiMesh *mesh, const Joints *joints, Influences *influences) {
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        uint32_t joint = map_get(&joints->by_name, name_key(&bone->mName));
        for (unsigned w = 0; joint != MAP_ABSENT && w < bone->mNumWeights; w++) {
            struct aiVertexWeight given = bone->mWeights[w];
            if (given.mVertexId >= mesh->mNumVertices || !(given.mWeight > 0)) continue;
            Influences *vertex = &influences[given.mVertexId];
            int slot = 0;
            while (slot < 3 && vertex->weights[slot] > 0 && vertex->joints[slot] != joint) slot++;
            vertex->joints[slot] = (uint16_t)joint;
            vertex->weights[slot] += minf(given.mWeight, 1);
        }
    }
    for (Influences *vertex = influences; vertex < influences + mesh->mNumVertices; vertex++) {
        float sum = vertex->weights[0] + vertex->weights[1] + vertex->weights[2] + vertex->weights[3];
        if (sum == 0) *vertex = (Influences){{sum = 1}, {joints->own}};
        for (int i = 0; i < 4; i++) vertex->weights[i] /= sum;
    }
}

static vec3 vec3_from_assimp(struct aiVector3D v) { return vec3(v.x, v.y, v.z); }

// Where the file's normal has no direction, the face's stands in.
static vec3 unit_normal(const AiMesh *mesh, const unsigned *face, unsigned index) {
    vec3 normal = vec3_from_assimp(mesh->mNormals[index]), corner = vec3_from_assimp(mesh->mVertices[face[0]]);
    if (!isnormal(dot(normal, normal)))
        normal = cross(vec3_from_assimp(mesh->mVertices[face[1]]) - corner,
                       vec3_from_assimp(mesh->mVertices[face[2]]) - corner);
    return isnormal(dot(normal, normal)) ? normalize(normal) : vec3(0, 1, 0);
}

static SourceVertex read_vertex(const AiMesh *mesh, const Influences *influences, const unsigned *face,
                                unsigned index) {
    struct aiVector3D position = mesh->mVertices[index];
    SourceVertex vertex = {.position = {position.x, position.y, position.z}};
    if (mesh->mNormals) {
        vec3 normal = unit_normal(mesh, face, index);
        for (int c = 0; c < 3; c++) vertex.normal[c] = normal[c];
    }
    if (mesh->mColors[0]) {
        memcpy(vertex.color, &mesh->mColors[0][index], sizeof vertex.color);
        for (int c = 0; c < 4; c++) vertex.color[c] = clampf(vertex.color[c], 0, 1);
    }
    for (int set = 0; set < MAX_UV_SETS && mesh->mTextureCoords[set]; set++) {
        struct aiVector3D uv = mesh->mTextureCoords[set][index];
        vertex.uv[set][0] = isfinite(uv.x) ? uv.x : 0;
        vertex.uv[set][1] = isfinite(uv.y) ? 1 - uv.y : 0; // glTF's v runs down the image.
    }
    if (influences) {
        memcpy(vertex.weights, influences[index].weights, sizeof vertex.weights);
        memcpy(vertex.joints, influences[index].joints, sizeof vertex.joints);
    }
    return vertex;
}

static bool add_corner(Context *cx, Welded *welded, const SourceVertex *vertex) {
    uint64_t key = hash_bytes(0, vertex, sizeof *vertex);
    uint32_t index = map_get(&welded->by_hash, key);
    if (index >= welded->vertices.count || !same_bits(&welded->vertices.at[index], vertex, sizeof *vertex)) {
        index = (uint32_t)welded->vertices.count;
        if (!array_push(cx, &welded->vertices, *vertex) || !map_put(cx, &welded->by_hash, key, index)) return false;
    }
    return array_push(cx, &welded->indices, index);
}

static bool weld(Converter *converter, const AiMesh *mesh, const Joints *joints, Welded *welded) {
    OWNED Influences *influences = joints ? NEW(converter->cx, Influences, mesh->mNumVertices) : NULL;
    if (joints && !influences) return false;
    if (joints) gather_influences(mesh, joints, influences);
    for (unsigned f = 0; f < mesh->mNumFaces; f++) {
        const unsigned *face = mesh->mFaces[f].mIndices;
        for (int corner = 0; mesh->mFaces[f].mNumIndices == 3 && corner < 3; corner++) {
            SourceVertex vertex = read_vertex(mesh, influences, face, face[corner]);
            if (!check_finite(converter, vertex.position, 3, mesh->mName.data) ||
                !add_corner(converter->cx, welded, &vertex))
                return false;
        }
    }
    return true;
}

static void put_bounds(Writer *writer, json_t *accessor, const Welded *welded) {
    Bounds box = BOUNDS_EMPTY;
    for (size_t i = 0; i < welded->vertices.count; i++) {
        const float *p = welded->vertices.at[i].position;
        box = bounds_add(box, vec3(p[0], p[1], p[2]));
    }
    put(writer, accessor, "min", new_float3(pack3(box.min)));
    put(writer, accessor, "max", new_float3(pack3(box.max)));
}

// Null if the mesh has no triangles.
static json_t *convert_primitive(Converter *converter, const AiMesh *mesh, const Joints *joints) {
    Writer *writer = converter->writer;
    SCOPED(welded_free) Welded welded = {0};
    if (writer->failed || !succeeds(writer, weld(converter, mesh, joints, &welded)) || !welded.vertices.at) return NULL;

    json_t *primitive = json_object(), *attributes = object_in(writer, primitive, "attributes");
    uint32_t material = convert_material(converter, mesh->mMaterialIndex);
    if (material != NO_INDEX) put(writer, primitive, "material", json_integer(material));
#define PUT_ATTRIBUTE(name, member, component_type)                                                                  \
    put_elements(writer, attributes, name,                                                                           \
                 (Elements){welded.vertices.at->member, sizeof(SourceVertex), welded.vertices.count, component_type, \
                            COUNT_OF(welded.vertices.at->member)},                                                   \
                 TARGET_VERTICES)
    put_bounds(writer, PUT_ATTRIBUTE("POSITION", position, GLTF_FLOAT), &welded);
    if (mesh->mNormals) PUT_ATTRIBUTE("NORMAL", normal, GLTF_FLOAT);
    if (mesh->mColors[0]) PUT_ATTRIBUTE("COLOR_0", color, GLTF_FLOAT);
    uint32_t needed_sets = uv_sets_used(item_in(writer, "materials", material));
    for (uint32_t set = 0; set < MAX_UV_SETS && (set < needed_sets || mesh->mTextureCoords[set]); set++) {
        char name[] = "TEXCOORD_0";
        name[sizeof name - 2] = (char)('0' + set);
        PUT_ATTRIBUTE(name, uv[set], GLTF_FLOAT);
    }
    if (joints) PUT_ATTRIBUTE("JOINTS_0", joints, GLTF_UNSIGNED_SHORT);
    if (joints) PUT_ATTRIBUTE("WEIGHTS_0", weights, GLTF_FLOAT);
    put_elements(writer, primitive, "indices",
                 (Elements){welded.indices.at, sizeof(uint32_t), welded.indices.count, GLTF_UNSIGNED_INT, 1},
                 TARGET_INDICES);
    return primitive;
}

typedef struct ColumnMajor {
    float m[16];
} ColumnMajor;

static ColumnMajor transposed(struct aiMatrix4x4 m) {
    return (ColumnMajor){{m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1}};
}

// False if the node's meshes have no bones.
static bool convert_skin(Converter *converter, MeshNode node, Joints *joints) {
    Writer *writer = converter->writer;
    OWNED ARRAY(ColumnMajor) inverse_binds = {0};
    json_t *skin = NULL;
    uint32_t index = 0;
    for (unsigned m = 0; m < node.source->mNumMeshes; m++) {
        const AiMesh *mesh = converter->scene->mMeshes[node.source->mMeshes[m]];
        for (unsigned b = 0; b < mesh->mNumBones && inverse_binds.count < MAX_JOINTS; b++) {
            uint64_t key = name_key(&mesh->mBones[b]->mName);
            uint32_t bone = map_get(&converter->nodes_by_name, key);
            ColumnMajor inverse_bind = transposed(mesh->mBones[b]->mOffsetMatrix);
            if (bone == MAP_ABSENT || bone == node.index || map_get(&joints->by_name, key) != MAP_ABSENT) continue;
            if (!skin) skin = add_named(writer, "skins", node.source->mName.data, &index);
            push(writer, list_in(writer, skin, "joints"), json_integer(bone));
            check_finite(converter, inverse_bind.m, 16, mesh->mBones[b]->mName.data);
            remember(converter, &joints->by_name, key, (uint32_t)inverse_binds.count);
            succeeds(writer, array_push(converter->cx, &inverse_binds, inverse_bind));
        }
    }
    joints->own = (uint16_t)inverse_binds.count;
    ColumnMajor identity = {{[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    if (!skin || !succeeds(writer, array_push(converter->cx, &inverse_binds, identity))) return false;
    push(writer, list_in(writer, skin, "joints"), json_integer(node.index));
    put_elements(writer, skin, "inverseBindMatrices",
                 (Elements){inverse_binds.at, sizeof(ColumnMajor), inverse_binds.count, GLTF_FLOAT, 16}, TARGET_NONE);
    put(writer, item_in(writer, "nodes", node.index), "skin", json_integer(index));
    return true;
}

static bool has_triangles(const Converter *converter, const AiNode *node) {
    for (unsigned m = 0; m < node->mNumMeshes; m++) {
        const AiMesh *mesh = converter->scene->mMeshes[node->mMeshes[m]];
        for (unsigned f = 0; f < mesh->mNumFaces; f++)
            if (mesh->mFaces[f].mNumIndices == 3) return true;
    }
    return false;
}

// Assimp has a mesh for each material. A node's become the primitives of one, which its instances share.
static void convert_mesh(Converter *converter, MeshNode node) {
    Writer *writer = converter->writer;
    const AiNode *source = node.source;
    OWNED Joints joints = {0};
    bool skinned = convert_skin(converter, node, &joints);
    uint64_t key = hash_bytes(skinned ? node.index + 1 : 0, source->mMeshes, source->mNumMeshes * sizeof(unsigned));
    uint32_t index = map_get(&converter->meshes, key);
    if (index == MAP_ABSENT) {
        const char *name =
            converter->is_fbx ? converter->scene->mMeshes[source->mMeshes[0]]->mName.data : source->mName.data;
        json_t *primitives = list_in(writer, add_named(writer, "meshes", name, &index), "primitives");
        for (unsigned m = 0; m < source->mNumMeshes; m++) {
            const AiMesh *mesh = converter->scene->mMeshes[source->mMeshes[m]];
            json_t *primitive = convert_primitive(converter, mesh, skinned ? &joints : NULL);
            if (primitive) push(writer, primitives, primitive);
        }
        remember(converter, &converter->meshes, key, index);
    }
    put(writer, item_in(writer, "nodes", node.index), "mesh", json_integer(index));
}

static void warn_of_what_is_left_out(Converter *converter) {
    const char *with_lines = NULL, *with_shapes = NULL;
    for (unsigned m = converter->scene->mNumMeshes; m--;) {
        const AiMesh *mesh = converter->scene->mMeshes[m];
        if (mesh->mPrimitiveTypes & (aiPrimitiveType_POINT | aiPrimitiveType_LINE)) with_lines = mesh->mName.data;
        if (mesh->mNumAnimMeshes) with_shapes = mesh->mName.data;
    }
    if (with_lines)
        log_warning(converter->cx, "%s: points and lines, as in \"%.60s\", are left out", converter->path, with_lines);
    if (with_shapes)
        log_warning(converter->cx, "%s: blend shapes, as in \"%.60s\", are left out", converter->path, with_shapes);
}

void convert_meshes(Converter *converter) {
    for (size_t i = 0; i < converter->mesh_nodes.count && !converter->writer->failed; i++)
        if (has_triangles(converter, converter->mesh_nodes.at[i].source))
            convert_mesh(converter, converter->mesh_nodes.at[i]);
    if (!converter->writer->failed) warn_of_what_is_left_out(converter);
}
