// The hierarchy, in metres with +Y up.
#include "formats/assimp/converter.h"

#include <assimp/commonMetaData.h>

static const struct aiMetadataEntry *find_entry(const struct aiMetadata *metadata, const char *key) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++)
        if (!strcmp(metadata->mKeys[i].data, key)) return &metadata->mValues[i];
    return NULL;
}

static double number_from(const struct aiMetadataEntry *entry, double otherwise) {
    switch (entry && entry->mData ? entry->mType : AI_META_MAX) {
    case AI_BOOL: return *(const bool *)entry->mData;
    case AI_INT32: return *(const int32_t *)entry->mData;
    case AI_FLOAT: return *(const float *)entry->mData;
    case AI_DOUBLE: return *(const double *)entry->mData;
    default: return otherwise;
    }
}

static const char *text_from(const struct aiMetadataEntry *entry) {
    return entry && entry->mData && entry->mType == AI_AISTRING ? ((const struct aiString *)entry->mData)->data : NULL;
}

// From the file's axes and unit to glTF's. An FBX file says which axis points right, up and to the front.
static bool read_space(Converter *converter, Affine *space) {
    static const char *const KEYS[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const struct aiMetadata *settings = converter->scene->mMetaData;
    double unit = converter->unit_meters = number_from(find_entry(settings, "UnitScaleFactor"), 100) / 100;
    *space = (Affine){0};
    for (int row = 0; row < 3; row++) {
        double axis = number_from(find_entry(settings, KEYS[row][0]), row);
        if (axis >= 0 && axis <= 2)
            space->m[row][(int)axis] = copysign(unit, number_from(find_entry(settings, KEYS[row][1]), 1));
    }
    return (unit > 0 && isnormal(affine_determinant(space))) ||
           fail(converter->cx, LX_ERROR_BAD_FILE, "its axes or its UnitScaleFactor are not valid");
}

// Blender exports custom properties so, and the settings of objects are among them.
static void put_settings(Writer *writer, json_t *node, const struct aiMetadata *metadata) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        const char *key = metadata->mKeys[i].data, *text = text_from(&metadata->mValues[i]);
        double number = number_from(&metadata->mValues[i], NAN);
        if (strncmp(key, "luxel_", 6) == 0 && (text || isfinite(number)))
            put(writer, object_in(writer, node, "extras"), key, text ? new_text(text) : json_real(number));
    }
}

static bool has_shear(const Affine *affine) {
    for (int a = 0; a < 3; a++) {
        int b = (a + 1) % 3;
        double lengths = sqrt(column_dot(affine, a, a) * column_dot(affine, b, b));
        if (fabs(column_dot(affine, a, b)) > 1e-5 * lengths) return true;
    }
    return false;
}

static bool is_identity(const Affine *affine) {
    for (int i = 0; i < 12; i++)
        if (affine->m[i / 4][i % 4] != (i % 5 == 0)) return false;
    return true;
}

// Adds a node's index to `siblings`, and returns the node.
static json_t *add_node(Writer *writer, json_t *parent, const char *siblings, const char *name, const Affine *transform,
                        uint32_t *index) {
    json_t *node = add_named(writer, "nodes", name, index);
    push(writer, list_in(writer, parent, siblings), json_integer(*index));
    if (is_identity(transform)) return node;
    Pose pose = pose_from_affine(transform);
    put(writer, node, "translation", new_doubles(pose.position, 3));
    put(writer, node, "rotation", new_doubles(pose.rotation, 4));
    put(writer, node, "scale", new_doubles(pose.scale, 3));
    return node;
}

// Where a node goes, and the transform of the pivots above it that have no node of their own.
typedef struct Placement {
    json_t *parent;
    const char *list;
    Affine pivots;
    uint32_t depth;
} Placement;

// Assimp makes a node of each of FBX's pivots and offsets. Those that do not move are folded into what is below them.
static void convert_node(Converter *converter, const AiNode *source, Placement at) { // NOLINT(misc-no-recursion)
    Writer *writer = converter->writer;
    const char *name = source->mName.data;
    float rows[3][4];
    memcpy(rows, &source->mTransformation, sizeof rows);
    if (++at.depth > MAX_NODE_NESTING)
        succeeds(writer,
                 fail(converter->cx, LX_ERROR_LIMIT, "its nodes are nested more than %d deep", MAX_NODE_NESTING));
    for (int row = 0; row < 3; row++)
        if (!check_finite(converter, rows[row], 4, name)) return;

    Affine own;
    for (int i = 0; i < 12; i++) own.m[i / 4][i % 4] = rows[i / 4][i % 4];
    Affine transform = affine_multiply(&at.pivots, &own);
    uint32_t index;
    bool animated = map_get(&converter->animated_by_name, name_key(&source->mName)) != MAP_ABSENT;
    if (!is_identity(&at.pivots) && (animated || has_shear(&transform))) {
        at.parent = add_node(writer, at.parent, at.list, "", &at.pivots, &index);
        at.list = "children";
        transform = own;
    }
    at.pivots = transform;
    if (animated || source->mNumMeshes || !strstr(name, "_$AssimpFbx$_")) {
        json_t *node = add_node(writer, at.parent, at.list, name, &transform, &index);
        at = (Placement){node, "children", AFFINE_IDENTITY, at.depth};
        remember(converter, &converter->nodes_by_name, name_key(&source->mName), index);
        if (source->mNumMeshes)
            succeeds(writer, array_push(converter->cx, &converter->mesh_nodes, (MeshNode){source, index}));
        put_settings(writer, node, source->mMetaData);
        convert_light(converter, source, node);
        convert_camera(converter, source, node);
    }
    for (unsigned i = 0; i < source->mNumChildren; i++) convert_node(converter, source->mChildren[i], at);
}

void convert_nodes(Converter *converter) {
    Writer *writer = converter->writer;
    const struct aiScene *scene = converter->scene;
    const char *generator = text_from(find_entry(scene->mMetaData, AI_METADATA_SOURCE_GENERATOR));
    converter->from_blender = generator && strstr(generator, "Blender");
    for (unsigned i = 0; i < scene->mNumLights; i++)
        remember(converter, &converter->lights_by_name, name_key(&scene->mLights[i]->mName), i);
    for (unsigned i = 0; i < scene->mNumCameras; i++)
        remember(converter, &converter->cameras_by_name, name_key(&scene->mCameras[i]->mName), i);

    Affine space;
    uint32_t index;
    if (!succeeds(writer, read_space(converter, &space))) return;
    Placement top = {add_named(writer, "scenes", "", &index), "nodes", AFFINE_IDENTITY, 0};
    put(writer, writer->root, "scene", json_integer(index));

    // The root has no transform in the file, though later versions of Assimp give it one.
    const AiNode *root = scene->mRootNode;
    if (converter->is_fbx) {
        top.parent = add_node(writer, top.parent, top.list, root->mName.data, &space, &index);
        top.list = "children";
    }
    for (unsigned i = 0; i < root->mNumChildren; i++) convert_node(converter, root->mChildren[i], top);
    if (!count_in(writer, "nodes")) succeeds(writer, fail(converter->cx, LX_ERROR_BAD_FILE, "has no faces"));
}
