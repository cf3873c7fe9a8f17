#include "formats/gltf/grids.h"

#include "formats/gltf/component_fields.h"
#include "formats/gltf/voxel_rigs.h"

typedef struct CubeRecord {
    int16_t low[3];
    uint8_t level; // Its side is 4 to this power.
    uint8_t slot;
} CubeRecord;

typedef struct BrickRecord {
    int16_t low[3];
    Brick cells;
} BrickRecord;

_Static_assert(sizeof(CubeRecord) == 8 && sizeof(BrickRecord) == 70, "the file format fixes both");

#define TOP_LEVEL 8 // Of a cube that is the whole grid.

// ---- Out ----

typedef struct Records {
    Context *cx;
    ARRAY(CubeRecord) cubes;
    ARRAY(BrickRecord) bricks;
} Records;

static void records_free(Records *records) {
    array_free(&records->cubes);
    array_free(&records->bricks);
}

static bool record_block(void *user, const VoxelBlock *block) {
    Records *records = user;
    int16_t x = (int16_t)block->low[0], y = (int16_t)block->low[1], z = (int16_t)block->low[2];
    if (block->brick) return array_push(records->cx, &records->bricks, ((BrickRecord){{x, y, z}, *block->brick}));
    CubeRecord cube = {{x, y, z}, (uint8_t)(__builtin_ctz((unsigned)block->side) / 2), block->slot};
    return array_push(records->cx, &records->cubes, cube);
}

static void write_palette(Writer *writer, json_t *object, const Voxels *grid) {
    const lx_voxel_material plain = LX_DESC(lx_voxel_material);
    for (int slot = 1; slot < VOXEL_SLOTS; slot++) {
        const lx_voxel_material *material = &grid->palette[slot].settings;
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): an equal one with other bits is merely written
        if (!memcmp(material, &plain, sizeof plain)) continue;
        json_t *entry = push(writer, list_in(writer, object, "palette"), json_object());
        put(writer, entry, "slot", json_integer(slot));
        write_fields(writer, entry, VOXEL_MATERIAL_FIELDS, material);
    }
}

static void write_cells(Writer *writer, json_t *object, const Voxels *grid) {
    SCOPED(records_free) Records records = {.cx = writer->cx};
    if (!succeeds(writer, voxels_visit(grid, record_block, &records))) return;
    if (records.cubes.count)
        write_records(writer, object, "cubes", records.cubes.at, (uint32_t)records.cubes.count, sizeof(CubeRecord));
    if (records.bricks.count)
        write_records(writer, object, "bricks", records.bricks.at, (uint32_t)records.bricks.count, sizeof(BrickRecord));
}

// Grids that share a rig, as a crowd's wounded do, name the first of them.
static void write_grid(Writer *writer, json_t *grids, const Voxels *grid, Map *index_by_asset) {
    uint32_t index = (uint32_t)json_array_size(grids), rigged = map_get(index_by_asset, pointer_key(grid->rig));
    json_t *object = push(writer, grids, json_object());
    succeeds(writer, map_put(writer->cx, index_by_asset, pointer_key(grid), index));
    write_palette(writer, object, grid);
    write_cells(writer, object, grid);
    if (grid->bones) write_cells(writer, object_in(writer, object, "boneCells"), grid->bones);
    if (!grid->rig) return;
    if (rigged != MAP_ABSENT)
        put(writer, object, "rigOf", json_integer(rigged));
    else if (succeeds(writer, map_put(writer->cx, index_by_asset, pointer_key(grid->rig), index)))
        write_voxel_rig(writer, object_in(writer, object, "rig"), grid->rig);
}

void write_volume(Writer *writer, json_t *object, const VoxelVolume *volume, json_t *extension, Map *index_by_grid) {
    uint64_t key = pointer_key(volume->voxels);
    if (map_get(index_by_grid, key) == MAP_ABSENT)
        write_grid(writer, list_in(writer, extension, "grids"), volume->voxels, index_by_grid);
    write_fields(writer, object, VOLUME_FIELDS, &volume->settings);
    put(writer, object, "grid", json_integer(map_get(index_by_grid, key)));
}

// ---- In ----

static bool read_palette(Context *cx, Json object, Voxels *grid) {
    Json palette;
    if (!field_objects(cx, object, "palette", &palette)) return false;
    for (uint32_t i = 0; i < length_of(palette); i++) {
        Json entry = item_of(palette, i);
        lx_voxel_material material = LX_DESC(lx_voxel_material);
        uint32_t slot = 0;
        if (!field_uint(cx, entry, "slot", VOXEL_SLOTS - 1, &slot) ||
            !read_fields(cx, entry, VOXEL_MATERIAL_FIELDS, &material))
            return false;
        if (!slot) return fail_field(cx, entry, "slot", LX_ERROR_BAD_FILE, "must be from 1 to %d", VOXEL_SLOTS - 1);
        if (!voxels_set_material(cx, grid, (uint8_t)slot, &material)) return false;
    }
    return true;
}

// A cube must be one node of the tree. Any other would cost by its surface, which could take gigabytes.
static bool find_cube(Context *cx, Json object, const char *key, uint32_t index, const int16_t low[3], int level,
                      CellBox *box) {
    int side = 1 << 2 * mini(level, TOP_LEVEL);
    box->low = ivec3(low[0], low[1], low[2]);
    box->high = box->low + side - 1;
    ivec3 excess = (box->low - LX_MIN_CELL) & (side - 1);
    return (level <= TOP_LEVEL && !(excess[0] | excess[1] | excess[2])) ||
           fail_field(cx, object, key, LX_ERROR_BAD_FILE, "item %u is larger than a grid, or not aligned to its side",
                      index);
}

static bool read_cubes(Context *cx, const GltfDocument *document, Json object, Voxels *grid) {
    if (!has_field(object, "cubes")) return true;
    uint32_t count = 0;
    OWNED CubeRecord *cubes = read_records(cx, document, object, "cubes", sizeof *cubes, &count);
    for (uint32_t i = 0; cubes && i < count; i++) {
        CellBox box;
        if (!find_cube(cx, object, "cubes", i, cubes[i].low, cubes[i].level, &box) ||
            !voxels_fill(cx, grid, box, cubes[i].slot))
            return false;
    }
    return cubes;
}

static bool read_bricks(Context *cx, const GltfDocument *document, Json object, Voxels *grid) {
    if (!has_field(object, "bricks")) return true;
    uint32_t count = 0;
    OWNED BrickRecord *bricks = read_records(cx, document, object, "bricks", sizeof *bricks, &count);
    for (uint32_t i = 0; bricks && i < count; i++) {
        CellBox box;
        if (!find_cube(cx, object, "bricks", i, bricks[i].low, 1, &box)) return false;
        for (uint32_t cell = 0; cell < sizeof(Brick); cell++) {
            uint8_t slot = bricks[i].cells.slots[cell];
            if (slot && !voxels_set(cx, grid, box.low + child_offset(cell), slot)) return false;
        }
    }
    return bricks;
}

static double records_bytes(Json grid, const char *key, size_t size) {
    return fmax(json_number_value(member_of(member_of(grid, key), "count").value), 0) * (double)size;
}

// Adds to `bytes`, since many grids may name one view.
static Voxels *read_cells(Context *cx, const GltfDocument *document, Json object, double *bytes) {
    HELD Voxels *grid = voxels_create(cx, NULL);
    *bytes += sizeof *grid + records_bytes(object, "cubes", sizeof(CubeRecord)) +
              records_bytes(object, "bricks", sizeof(BrickRecord));
    bool read = grid && read_palette(cx, object, grid) && read_cubes(cx, document, object, grid) &&
                read_bricks(cx, document, object, grid);
    return read ? TAKE(grid) : NULL;
}

// For the last of `grids`.
static bool read_bones(Context *cx, const GltfDocument *document, Json object, const Grids *grids, double *bytes) {
    Voxels *grid = grids->at[grids->count - 1];
    Json cells, rig;
    uint32_t rigged = NO_INDEX;
    if (!field_object(cx, object, "boneCells", &cells) || !field_object(cx, object, "rig", &rig) ||
        !field_index(cx, object, "rigOf", (uint32_t)grids->count - 1, &rigged))
        return false;
    if (cells.value) grid->bones = read_cells(cx, document, cells, bytes);
    if (cells.value && !grid->bones) return false;
    if (rig.value) return (grid->rig = read_voxel_rig(cx, document, rig, bytes)) != NULL;
    if (rigged != NO_INDEX) grid->rig = retain(grids->at[rigged]->rig);
    return true;
}

void grids_free(Grids *grids) {
    for (size_t i = 0; i < grids->count; i++) release(grids->at[i]);
    array_free(grids);
}

bool read_grids(Context *cx, const GltfDocument *document, Json extension, Grids *grids) {
    Json list;
    if (!field_objects(cx, extension, "grids", &list) || !array_reserve(cx, grids, length_of(list))) return false;
    double bytes = 0;
    for (uint32_t i = 0; i < length_of(list); i++) {
        Json json = item_of(list, i);
        Voxels *grid = read_cells(cx, document, json, &bytes);
        if (!grid) return false;
        grids->at[grids->count++] = grid;
        if (!read_bones(cx, document, json, grids, &bytes)) return false;
        if (!gltf_check_expansion(cx, document, bytes)) return fail_within_field(cx, json, NULL);
    }
    return true;
}

bool read_volume(Context *cx, Json object, const Grids *grids, VoxelVolume *volume) {
    uint32_t grid = 0;
    volume->settings = LX_DESC(lx_volume);
    if (!read_fields(cx, object, VOLUME_FIELDS, &volume->settings) || !field_present(cx, object, "grid") ||
        !field_index(cx, object, "grid", (uint32_t)grids->count, &grid))
        return false;
    volume->voxels = grids->at[grid];
    return true;
}
