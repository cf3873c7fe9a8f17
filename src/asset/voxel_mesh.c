// From voxels to triangles: the faces that show are merged into rectangles, and a rectangle's outline takes in every
// corner that lies on it, so that no vertex rests on another triangle's edge and no crack can open.
#include "asset/voxels.h"

#include "base/map.h"

#include <stdlib.h>

#define MOST_FACES (1u << 26)

// A face of a cell, as a number that sorts by slot, direction, depth, row and column.
typedef uint64_t Face;
#define NEXT_ROW (1u << 16)
#define MERGED (1ull << 63)

typedef struct Rectangle {
    Face first;
    int width, height;
} Rectangle;

typedef struct Mesher {
    Context *cx;
    const Voxels *voxels;
    VoxelTree tree;
    float size;
    ARRAY(Face) faces;
    ARRAY(Rectangle) rectangles;
    Map corners;
    // Of the primitive that is being made.
    ARRAY(Float3) positions, normals;
    ARRAY(Float4) colors;
    Indices indices;
} Mesher;

static void mesher_free(Mesher *mesher) {
    void *blocks[] = {mesher->faces.at,   mesher->rectangles.at, mesher->positions.at,
                      mesher->normals.at, mesher->colors.at,     mesher->indices.at};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) mem_free(blocks[i]);
    map_free(&mesher->corners);
}

static uint8_t slot_in(Face face) { return (uint8_t)(face >> 51); }
static uint32_t direction_of(Face face) { return face >> 48 & 7; }
static int coordinate_in(Face face, int place) { return (int)(face >> 16 * place & 0xffff) + LX_MIN_CELL; }

// Glass and water show only against nothing, and a solid cell against those too.
static bool add_face(Mesher *mesher, ivec3 cell, uint8_t slot, uint32_t direction) {
    const PaletteEntry *palette = mesher->voxels->palette;
    uint32_t beyond = slot_at(mesher->tree, cell + floor_to_ints(face_normal(direction))), axis = direction / 2;
    if (beyond && layer_of(&palette[beyond]) <= layer_of(&palette[slot])) return true;
    if (mesher->faces.count == MOST_FACES)
        return fail(mesher->cx, LX_ERROR_LIMIT, "the voxels show over %u faces, too many to mesh", MOST_FACES);
    ivec3 at = cell - LX_MIN_CELL;
    return array_push(mesher->cx, &mesher->faces,
                      (Face)slot << 51 | (Face)direction << 48 | (Face)at[axis] << 32 | (Face)at[(axis + 2) % 3] << 16 |
                          (Face)at[(axis + 1) % 3]);
}

static bool add_faces_of(void *user, const VoxelBlock *block) {
    for (uint32_t direction = 0; direction < 6; direction++) {
        for (uint32_t i = 0; block->brick && i < 64; i++)
            if (block->brick->slots[i] &&
                !add_face(user, block->low + child_offset(i), block->brick->slots[i], direction))
                return false;
        float depth = direction & 1 ? 0 : (float)block->side - 1;
        for (int v = 0; !block->brick && v < block->side; v++) {
            for (int u = 0; u < block->side; u++) {
                ivec3 cell = block->low + floor_to_ints(from_face_axes(direction, vec3(depth, (float)u, (float)v)));
                if (!add_face(user, cell, block->slot, direction)) return false;
            }
        }
    }
    return true;
}

static int compare_faces(const void *a, const void *b) {
    Face left = *(const Face *)a & ~MERGED, right = *(const Face *)b & ~MERGED;
    return (left > right) - (left < right);
}

// How many faces in a row are still free, from `first`, which is at `at`.
static int free_run(const Mesher *mesher, const Face *at, Face first, int most) {
    const Face *end = mesher->faces.at + mesher->faces.count;
    int count = 0;
    while (at && count < most && at + count < end && at[count] == first + (Face)count) count++;
    return count;
}

static bool merge_faces(Mesher *mesher) {
    qsort(mesher->faces.at, mesher->faces.count, sizeof(Face), compare_faces);
    for (size_t i = 0; i < mesher->faces.count; i++) {
        Face *row = &mesher->faces.at[i], first = *row;
        if (first & MERGED) continue;
        Rectangle merged = {first, free_run(mesher, row, first, LX_MAX_CELL + 1 - coordinate_in(first, 0)), 0};
        do {
            for (int k = 0; k < merged.width; k++) row[k] |= MERGED;
            first += NEXT_ROW;
            row = bsearch(&first, &mesher->faces.at[i], mesher->faces.count - i, sizeof(Face), compare_faces);
        } while (coordinate_in(merged.first, 1) + ++merged.height <= LX_MAX_CELL &&
                 free_run(mesher, row, first, merged.width) == merged.width);
        if (!array_push(mesher->cx, &mesher->rectangles, merged)) return false;
    }
    return true;
}

// In cells, `u` and `v` from the rectangle's first corner.
static vec3 point_on(const Rectangle *rectangle, float u, float v) {
    Face first = rectangle->first;
    vec2 where = vec2((float)coordinate_in(first, 0) + u, (float)coordinate_in(first, 1) + v);
    return point_on_face(face_element(0, direction_of(first), coordinate_in(first, 2)), where, 0);
}

static uint64_t corner_key(vec3 point) {
    ivec3 at = floor_to_ints(point) - LX_MIN_CELL;
    return (uint64_t)at[0] | (uint64_t)at[1] << 20 | (uint64_t)at[2] << 40;
}

static bool note_corners(Mesher *mesher) {
    for (size_t i = 0; i < 4 * mesher->rectangles.count; i++) {
        const Rectangle *rectangle = &mesher->rectangles.at[i / 4];
        vec3 corner = point_on(rectangle, i & 1 ? (float)rectangle->width : 0, i & 2 ? (float)rectangle->height : 0);
        if (!map_put(mesher->cx, &mesher->corners, corner_key(corner), 0)) return false;
    }
    return true;
}

static bool add_vertex(Mesher *mesher, const Rectangle *rectangle, vec3 point) {
    const Material *material = mesher->voxels->palette[slot_in(rectangle->first)].material;
    return array_push(mesher->cx, &mesher->positions, pack3(point * mesher->size)) &&
           array_push(mesher->cx, &mesher->normals, pack3(face_normal(direction_of(rectangle->first)))) &&
           array_push(mesher->cx, &mesher->colors, pack4(with_w(unpack3(material->base_color), 1)));
}

// Two triangles, or with more than four corners a fan about the middle.
static bool add_rectangle(Mesher *mesher, const Rectangle *rectangle) {
    uint32_t first = (uint32_t)mesher->positions.count;
    int width = rectangle->width, height = rectangle->height;
    for (int step = 0; step < 2 * (width + height); step++) {
        int u = clampi(step, 0, width) - clampi(step - width - height, 0, width);
        int v = clampi(step - width, 0, height) - clampi(step - 2 * width - height, 0, height);
        vec3 point = point_on(rectangle, (float)u, (float)v);
        if (map_get(&mesher->corners, corner_key(point)) != MAP_ABSENT && !add_vertex(mesher, rectangle, point))
            return false;
    }
    uint32_t count = (uint32_t)mesher->positions.count - first, hub = count == 4 ? first : first + count;
    if (count > 4 && !add_vertex(mesher, rectangle, point_on(rectangle, (float)width / 2, (float)height / 2)))
        return false;
    bool reversed = direction_of(rectangle->first) & 1;
    for (uint32_t i = count == 4 ? 1 : 0; i < (count == 4 ? 3 : count); i++) {
        uint32_t a = first + i, b = first + (i + 1) % count;
        if (!array_push(mesher->cx, &mesher->indices, hub) ||
            !array_push(mesher->cx, &mesher->indices, reversed ? b : a) ||
            !array_push(mesher->cx, &mesher->indices, reversed ? a : b))
            return false;
    }
    return true;
}

// The diffuse slots share primitive 0 and differ by their vertices' colours, so that a lightmap's charts span them.
static uint8_t group_of(const Mesher *mesher, const Rectangle *rectangle) {
    uint8_t slot = slot_in(rectangle->first);
    return mesher->voxels->palette[slot].settings.kind == LX_VOXEL_DIFFUSE ? 0 : slot;
}

static bool make_primitive(Mesher *mesher, uint8_t group, Primitive *primitive) {
    Context *cx = mesher->cx;
    mesher->positions.count = mesher->normals.count = mesher->colors.count = mesher->indices.count = 0;
    for (size_t i = 0; i < mesher->rectangles.count; i++)
        if (group_of(mesher, &mesher->rectangles.at[i]) == group && !add_rectangle(mesher, &mesher->rectangles.at[i]))
            return false;
    size_t count = mesher->positions.count;
    lx_voxel_material white = LX_DESC(lx_voxel_material, .color = {1, 1, 1});
    primitive->material = material_from_voxel(cx, group ? &mesher->voxels->palette[group].settings : &white);
    Geometry *geometry = primitive->geometry =
        geometry_create(cx, (uint32_t)count, (uint32_t)mesher->indices.count / 3);
    if (!primitive->material || !geometry) return false;
    memcpy(geometry->positions, mesher->positions.at, count * sizeof(Float3));
    memcpy(geometry->indices, mesher->indices.at, mesher->indices.count * sizeof(uint32_t));
    geometry_measure(geometry);
    geometry->normals = COPY(cx, mesher->normals.at, count);
    if (!group) geometry->colors = COPY(cx, mesher->colors.at, count);
    return geometry->normals && (group || geometry->colors);
}

Mesh *voxels_mesh(Context *cx, const Voxels *voxels, const char *name, float size) {
    SCOPED(mesher_free) Mesher mesher = {cx, voxels, voxels_tree(voxels), .size = size};
    if (!voxels_visit(voxels, add_faces_of, &mesher) || !merge_faces(&mesher) || !note_corners(&mesher)) return NULL;
    bool used[VOXEL_SLOTS] = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < mesher.rectangles.count; i++) used[group_of(&mesher, &mesher.rectangles.at[i])] = true;
    for (int group = 0; group < VOXEL_SLOTS; group++) count += used[group];
    HELD Mesh *mesh = mesh_create(cx, name, count);
    if (!mesh) return NULL;
    for (uint32_t group = 0, made = 0; group < VOXEL_SLOTS; group++) {
        if (!used[group]) continue;
        mesh->primitives[made].slot = made;
        if (!make_primitive(&mesher, (uint8_t)group, &mesh->primitives[made++])) return NULL;
    }
    return TAKE(mesh);
}
