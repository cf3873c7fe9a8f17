// From a .vox file's scene graph to a model, which rests at one frame and has a clip of all. Its (x, y, z) is our (x,
// z, -y).
#include "formats/vox.h"

#include "base/text.h"
#include "formats/vox/chunks.h"
#include "formats/vox/clip.h"
#include "os/path.h"

#include <stdio.h>
#include <stdlib.h>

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
    Keyframes keyframes;
} Loader;

static void loader_free(Loader *loader) {
    for (size_t i = 0; loader->shapes && i < loader->file.models.count; i++) {
        release(loader->shapes[i].voxels);
        release(loader->shapes[i].mesh);
    }
    mem_free(loader->shapes);
    array_free(&loader->keyframes);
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
    uint32_t model, order;
} Key;

// A node's keys, in order of frame and one to a frame.
typedef struct Keys {
    ARRAY(Key) list;
    double period; // As a Keyframe's.
} Keys;

static void keys_free(Keys *keys) { array_free(&keys->list); }

static int by_frame(const void *left, const void *right) {
    const Key *a = left, *b = right;
    return a->frame != b->frame ? (a->frame < b->frame ? -1 : 1) : (a->order > b->order) - (a->order < b->order);
}

static bool read_keys(Loader *loader, Cursor body, const VoxNode *node, Keys *keys) {
    for (uint32_t count = take_u32(&body), i = 0; i < count && !body.cut_off; i++) {
        Key key = {.model = node->kind == VOX_SHAPE ? take_u32(&body) : 0, .order = i};
        key.values = take_dictionary(&body);
        key.frame = fmax(look_up_number(key.values, "_f", 0), 0);
        if (!array_push(loader->cx, &keys->list, key)) return false;
    }
    if (body.cut_off) return fail(loader->cx, LX_ERROR_BAD_FILE, "a node of its scene is cut off");
    if (!keys->list.count) return true;
    qsort(keys->list.at, keys->list.count, sizeof(Key), by_frame);
    size_t kept = 1;
    for (size_t i = 1; i < keys->list.count; i++)
        if (keys->list.at[i].frame > keys->list.at[kept - 1].frame) keys->list.at[kept++] = keys->list.at[i];
    keys->list.count = kept;
    double last = keys->list.at[kept - 1].frame;
    loader->model->voxel_frames = maxu(loader->model->voxel_frames, (uint32_t)last + 1);
    keys->period = entry_is(node->attributes, "_loop", "1") ? last + 1 : INFINITY;
    return true;
}

// The key that holds at the frame at which the model rests, and how far that is on the way to the next, if there is
// one.
static size_t resting_key(const Loader *loader, const Keys *keys, double *share) {
    double frame = fmod(loader->options->voxel_frame, keys->period);
    size_t key = 0;
    while (key + 1 < keys->list.count && keys->list.at[key + 1].frame <= frame) key++;
    const Key *at = &keys->list.at[key];
    *share = key + 1 < keys->list.count && frame > at->frame ? (frame - at->frame) / (at[1].frame - at->frame) : 0;
    return key;
}

static int by_model(const void *left, const void *right) {
    const Key *a = left, *b = right;
    return a->model != b->model ? (a->model < b->model ? -1 : 1) : by_frame(a, b);
}

static bool show_from(Loader *loader, double frame, double period, bool is_shown) {
    Keyframe keyframe = {(uint32_t)loader->model->nodes.count - 1, frame, period, POSE_IDENTITY};
    if (!is_shown) memset(keyframe.pose.scale, 0, sizeof keyframe.pose.scale);
    return array_push(loader->cx, &loader->keyframes, keyframe);
}

// Each model that a shape shows is a node, which is scaled to nothing while another has its turn, as glTF would have
// it.
static bool place_shape(Loader *loader, const Keys *keys, uint32_t parent) {
    size_t count = keys->list.count;
    if (count < 2) return !count || place_model(loader, keys->list.at[0].model, parent);
    uint32_t resting = keys->list.at[resting_key(loader, keys, &(double){0})].model;
    OWNED Key *turns = COPY(loader->cx, keys->list.at, count);
    if (!turns) return false;
    for (size_t i = 0; i < count; i++) turns[i].order = (uint32_t)i;
    qsort(turns, count, sizeof *turns, by_model);
    for (const Key *turn = turns; turn < turns + count; turn++) {
        if (turn == turns || turn->model != turn[-1].model) {
            if (!place_model(loader, turn->model, parent) || !show_from(loader, 0, keys->period, !turn->order))
                return false;
            Pose *pose = &loader->model->nodes.at[loader->model->nodes.count - 1].pose;
            if (turn->model != resting) memset(pose->scale, 0, sizeof pose->scale);
        }
        if (!show_from(loader, turn->frame, keys->period, true) ||
            (turn->order + 1 < count && !show_from(loader, keys->list.at[turn->order + 1].frame, keys->period, false)))
            return false;
    }
    return true;
}

// A rotation is a byte: the column of the one entry in each of its first two rows, and then the three rows' signs.
// The position is interpolated linearly, and rounded to whole cells.
static bool pose_between(Loader *loader, Key before, Key after, double share, Pose *pose) {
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
        ours[3] = OUR_SIGN[row] * round(from[row] + (to[row] - from[row]) * share) * loader->options->voxel_size;
    }
    *pose = pose_from_affine(&affine);
    return true;
}

// Of the latest node.
static bool pose_by_keys(Loader *loader, const Keys *keys) {
    uint32_t node = (uint32_t)loader->model->nodes.count - 1;
    if (!keys->list.count) return true;
    for (size_t i = 0; keys->list.count > 1 && i < keys->list.count; i++) {
        Keyframe keyframe = {node, keys->list.at[i].frame, .period = keys->period};
        if (!pose_between(loader, keys->list.at[i], keys->list.at[i], 0, &keyframe.pose) ||
            !array_push(loader->cx, &loader->keyframes, keyframe))
            return false;
    }
    double share;
    const Key *before = &keys->list.at[resting_key(loader, keys, &share)];
    return pose_between(loader, *before, before[share > 0], share, &loader->model->nodes.at[node].pose);
}

// NOLINTBEGIN(misc-no-recursion): at most MAX_DEPTH deep
static bool place_node(Loader *loader, uint32_t id, uint32_t parent, int depth);

static bool place_transform(Loader *loader, const VoxNode *source, uint32_t parent, int depth) {
    Cursor body = source->body;
    uint32_t child = take_u32(&body);
    take_u32(&body);
    uint32_t layer = take_u32(&body);
    SCOPED(keys_free) Keys keys = {0};
    if (!read_keys(loader, body, source, &keys)) return false;
    if (map_get(&loader->file.hidden_layers, layer) != MAP_ABSENT) return true;

    char name[256] = "";
    Span given = look_up(source->attributes, "_name");
    if (given.size) memcpy(name, given.at, given.size < sizeof name ? given.size : sizeof name - 1);
    return add_node(loader, name, parent) && pose_by_keys(loader, &keys) &&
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
        SCOPED(keys_free) Keys keys = {0};
        return read_keys(loader, body, node, &keys) && place_shape(loader, &keys, parent);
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
    if (loader->file.nodes.count) return place_node(loader, 0, NO_INDEX, 0);
    SCOPED(keys_free) Keys keys = {.period = count};
    for (uint32_t i = 0; i < count; i++)
        if (!array_push(loader->cx, &keys.list, (Key){.frame = i, .model = i})) return false;
    return place_shape(loader, &keys, NO_INDEX);
}

ModelAsset *vox_decode(Context *cx, const char *name, Span bytes, const lx_load_options *options) {
    SCOPED(loader_free) Loader loader = {cx, options, .model = model_asset_create(cx, name)};
    if (!loader.model || !vox_parse(cx, bytes, &loader.file)) return NULL;
    loader.shapes = NEW(cx, Shape, loader.file.models.count);
    if (!loader.shapes || !read_palette(&loader) || !place_all(&loader) ||
        !vox_add_clip(cx, loader.model, &loader.keyframes))
        return NULL;
    loader.model->has_environment = vox_environment(&loader.file, &loader.model->environment);
    return TAKE(loader.model);
}

bool is_vox_path(const char *path) { return has_extension(path, ".vox"); }

ModelAsset *vox_load(Context *cx, const char *path, Span file, const lx_load_options *options) {
    if (options->settings_path) log_warning(cx, "%s: settings apply to glTF files alone", options->settings_path);
    ModelAsset *model = vox_decode(cx, os_path_name(path), file, options);
    if (!model) error_prefix(cx, "%s", path);
    if (model && options->meters_per_unit > 0) model->scale = options->meters_per_unit;
    return model;
}
