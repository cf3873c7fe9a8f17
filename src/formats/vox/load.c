// From a .vox file's scene graph, at one frame, to a model. Its (x, y, z) is our (x, z, -y).
#include "formats/vox.h"

#include "base/text.h"
#include "formats/vox/chunks.h"
#include "os/path.h"

#include <stdio.h>

#define MAX_DEPTH 256
#define MAX_NODES (1 << 20)
#define MAX_STEPS (1 << 24) // Groups that share children can make a small file stand for a vast tree.

// One of the file's models. It is made when a shape first shows it.
typedef struct Shape {
    Voxels *voxels;
    Mesh *mesh;
} Shape;

typedef struct Loader {
    Context *cx;
    const lx_load_options *options;
    VoxFile file;
    ModelAsset *model;
    Shape *shapes;
    Voxels *palette_grid; // Empty, with the palette that all models share.
    const char *unsupported[VOXEL_SLOTS];
    uint64_t steps;
} Loader;

static void loader_free(Loader *loader) {
    for (size_t i = 0; loader->shapes && i < loader->file.models.count; i++) {
        release(loader->shapes[i].voxels);
        release(loader->shapes[i].mesh);
    }
    mem_free(loader->shapes);
    release(loader->palette_grid);
    release(loader->model);
    vox_file_free(&loader->file);
}

static bool read_palette(Loader *loader) {
    loader->palette_grid = voxels_create(loader->cx, NULL);
    for (int slot = 1; loader->palette_grid && slot < VOXEL_SLOTS; slot++) {
        lx_voxel_material material = vox_material(&loader->file, (uint8_t)slot, &loader->unsupported[slot]);
        if (!voxels_set_material(loader->cx, loader->palette_grid, (uint8_t)slot, &material)) return false;
    }
    return loader->palette_grid != NULL;
}

// A voxel (x, y, z) goes to the cell (x, z, size_y - 1 - y), so that no coordinate is negative.
static bool make_shape(Loader *loader, uint32_t index, Shape *shape) {
    Context *cx = loader->cx;
    const VoxModel *source = &loader->file.models.at[index];
    shape->voxels = voxels_create(cx, loader->palette_grid->palette);
    if (!shape->voxels) return false;
    for (size_t i = 0; i < source->cells.size; i += 4) {
        const uint8_t *cell = source->cells.at + i;
        if (cell[0] >= source->size[0] || cell[1] >= source->size[1] || cell[2] >= source->size[2])
            return fail(cx, LX_ERROR_BAD_FILE, "model %u has a voxel at (%d, %d, %d), outside its size", index, cell[0],
                        cell[1], cell[2]);
        const char *unsupported = TAKE(loader->unsupported[cell[3]]);
        if (unsupported)
            log_warning(cx, "%s: colour %d has a material that Luxel lacks, \"%s\", and is drawn as %s",
                        loader->model->name, cell[3], unsupported,
                        loader->palette_grid->palette[cell[3]].material->name);
        if (!voxels_set(cx, shape->voxels, ivec3(cell[0], cell[2], source->size[1] - 1 - cell[1]), cell[3]))
            return false;
    }
    if (!loader->options->voxels_as_meshes || voxels_are_empty(shape->voxels)) return true;
    shape->mesh = voxels_mesh(cx, shape->voxels, "voxels", loader->options->voxel_size);
    return shape->mesh != NULL;
}

static ModelNode *add_node(Loader *loader, const char *name, uint32_t parent) {
    if (loader->model->nodes.count < MAX_NODES) return model_asset_add_node(loader->cx, loader->model, name, parent);
    error_set(loader->cx, LX_ERROR_LIMIT, "its scene has over %d nodes", MAX_NODES);
    return NULL;
}

// In a scene graph, a model's pivot is the cell corner nearest its centre. Without one, it is the centre of its base.
static bool place_model(Loader *loader, uint32_t index, uint32_t parent) {
    if (index >= loader->file.models.count)
        return fail(loader->cx, LX_ERROR_BAD_FILE, "a shape shows model %u, which is not there", index);
    Shape *shape = &loader->shapes[index];
    char name[32];
    snprintf(name, sizeof name, "model %u", index);
    ModelNode *node = shape->voxels || make_shape(loader, index, shape) ? add_node(loader, name, parent) : NULL;
    if (!node) return false;
    const int *size = loader->file.models.at[index].size;
    double pivot[3] = {floor(size[0] / 2.0), floor(size[2] / 2.0), ceil(size[1] / 2.0)};
    double base[3] = {size[0] / 2.0, 0, size[1] / 2.0};
    node->volume.voxel_size = loader->options->voxel_size;
    for (int axis = 0; axis < 3; axis++)
        node->pose.position[axis] = -(parent == NO_INDEX ? base : pivot)[axis] * node->volume.voxel_size;
    node->mesh = retain(shape->mesh);
    node->voxels = loader->options->voxels_as_meshes ? NULL : retain(shape->voxels);
    return true;
}

typedef struct Key {
    double frame;
    Dictionary values;
    uint32_t model;
} Key;

// Finds the keyframes on each side of the wanted frame. Before the first and after the last, the two are the same.
static bool find_keys(Loader *loader, Cursor *body, const VoxNode *node, Key *before, Key *after) {
    Cursor again = *body;
    double frame = loader->options->voxel_frame;
    for (int pass = 0; pass < 2; pass++, *body = again) { // The first finds the length of a loop.
        *before = (Key){.frame = -1};
        *after = (Key){.frame = INFINITY};
        double last = 0;
        for (uint32_t count = take_u32(body); count-- && !body->cut_off;) {
            Key key = {.model = node->kind == VOX_SHAPE ? take_u32(body) : 0};
            key.values = take_dictionary(body);
            key.frame = fmax(look_up_number(key.values, "_f", 0), 0);
            last = fmax(last, key.frame);
            if (key.frame <= frame && key.frame > before->frame) *before = key;
            if (key.frame > frame && key.frame < after->frame) *after = key;
        }
        if (body->cut_off) return fail(loader->cx, LX_ERROR_BAD_FILE, "a node of its scene is cut off");
        loader->model->voxel_frames = maxu(loader->model->voxel_frames, (uint32_t)last + 1);
        if (frame <= last || !entry_is(node->attributes, "_loop", "1")) break;
        frame = fmod(frame, last + 1);
    }
    if (before->frame < 0) *before = *after;
    if (isinf(after->frame)) *after = *before;
    after->frame = after->frame > before->frame ? (frame - before->frame) / (after->frame - before->frame) : 0;
    return true;
}

// A rotation is a byte: the column of the one entry in each of its first two rows, and then the three rows' signs.
// The position is interpolated linearly, and rounded to whole cells. `after.frame` is the weight, from 0 to 1.
static bool pose_between(Loader *loader, Key before, Key after, Pose *pose) {
    static const int OUR_AXIS[] = {0, 2, 1}, OUR_SIGN[] = {1, -1, 1};
    int bits = (int)look_up_number(before.values, "_r", 4), first = bits & 3, second = bits >> 2 & 3;
    if (first == 3 || second == 3 || first == second)
        return fail(loader->cx, LX_ERROR_BAD_FILE, "a node's rotation is %d, which is not a valid one", bits);
    double from[3] = {0}, to[3] = {0};
    look_up_numbers(before.values, "_t", from, 3);
    look_up_numbers(after.values, "_t", to, 3);
    Affine affine = {0};
    for (int row = 0; row < 3; row++) {
        int column = row == 0 ? first : row == 1 ? second : 3 - first - second;
        double *ours = affine.m[OUR_AXIS[row]];
        ours[OUR_AXIS[column]] = OUR_SIGN[row] * OUR_SIGN[column] * (bits >> (4 + row) & 1 ? -1 : 1);
        ours[3] = OUR_SIGN[row] * round(from[row] + (to[row] - from[row]) * after.frame) * loader->options->voxel_size;
    }
    *pose = pose_from_affine(&affine);
    return true;
}

// NOLINTBEGIN(misc-no-recursion): at most MAX_DEPTH deep
static bool place_node(Loader *loader, uint32_t id, uint32_t parent, int depth);

static bool place_transform(Loader *loader, const VoxNode *source, uint32_t parent, int depth) {
    Cursor body = source->body;
    uint32_t child = take_u32(&body);
    take_u32(&body);
    uint32_t layer = take_u32(&body);
    Key before, after;
    if (!find_keys(loader, &body, source, &before, &after)) return false;
    if (map_get(&loader->file.hidden_layers, layer) != MAP_ABSENT) return true;

    char name[256] = "";
    Span given = look_up(source->attributes, "_name");
    if (given.size) memcpy(name, given.at, given.size < sizeof name ? given.size : sizeof name - 1);
    ModelNode *node = add_node(loader, name, parent);
    return node && pose_between(loader, before, after, &node->pose) &&
           place_node(loader, child, (uint32_t)loader->model->nodes.count - 1, depth + 1);
}

static bool place_node(Loader *loader, uint32_t id, uint32_t parent, int depth) {
    Context *cx = loader->cx;
    uint32_t index = map_get(&loader->file.node_by_id, id);
    if (index == MAP_ABSENT) return fail(cx, LX_ERROR_BAD_FILE, "its scene names node %u, which is not there", id);
    if (depth > MAX_DEPTH) return fail(cx, LX_ERROR_BAD_FILE, "its scene has a cycle, or is over %d deep", MAX_DEPTH);
    const VoxNode *node = &loader->file.nodes.at[index];
    loader->steps += 1 + (node->attributes.pairs.size + node->body.rest.size) / 16;
    if (loader->steps > MAX_STEPS) return fail(cx, LX_ERROR_LIMIT, "its scene repeats its groups too often");
    if (entry_is(node->attributes, "_hidden", "1")) return true;
    if (node->kind == VOX_TRANSFORM) return place_transform(loader, node, parent, depth);

    Cursor body = node->body;
    if (node->kind == VOX_SHAPE) {
        Key before, after;
        return find_keys(loader, &body, node, &before, &after) &&
               (isinf(before.frame) || place_model(loader, before.model, parent));
    }
    for (uint32_t count = take_u32(&body); count--;) {
        uint32_t child = take_u32(&body);
        if (body.cut_off) return fail(cx, LX_ERROR_BAD_FILE, "a group of its scene is cut off");
        if (!place_node(loader, child, parent, depth + 1)) return false;
    }
    return true;
}
// NOLINTEND(misc-no-recursion)

// With no scene graph, a file's models are the frames of an animation.
static bool place_all(Loader *loader) {
    uint32_t count = (uint32_t)loader->file.models.count;
    if (!count) return fail(loader->cx, LX_ERROR_BAD_FILE, "has no model");
    loader->model->voxel_frames = loader->file.nodes.count ? 1 : count;
    return loader->file.nodes.count ? place_node(loader, 0, NO_INDEX, 0)
                                    : place_model(loader, loader->options->voxel_frame % count, NO_INDEX);
}

ModelAsset *vox_decode(Context *cx, const char *name, Span bytes, const lx_load_options *options) {
    SCOPED(loader_free) Loader loader = {cx, options, .model = model_asset_create(cx, name)};
    if (!loader.model || !vox_parse(cx, bytes, &loader.file)) return NULL;
    loader.shapes = NEW(cx, Shape, loader.file.models.count);
    if (!loader.shapes || !read_palette(&loader) || !place_all(&loader)) return NULL;
    loader.model->has_environment = vox_environment(&loader.file, &loader.model->environment);
    return TAKE(loader.model);
}

bool is_vox_path(const char *path) { return has_extension(path, ".vox"); }

ModelAsset *vox_load(Context *cx, const char *path, const lx_load_options *options) {
    OWNED Bytes file = {0};
    return file_read(cx, path, MAX_VOX_FILE_BYTES, &file) ? vox_load_bytes(cx, path, span_of(&file), options) : NULL;
}

ModelAsset *vox_load_bytes(Context *cx, const char *path, Span file, const lx_load_options *options) {
    if (options->settings_path) log_warning(cx, "%s: settings apply to glTF files alone", options->settings_path);
    ModelAsset *model = vox_decode(cx, os_path_name(path), file, options);
    if (!model) error_prefix(cx, "%s", path);
    if (model && options->meters_per_unit > 0) model->scale = options->meters_per_unit;
    return model;
}
