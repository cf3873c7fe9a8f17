// A .vox file, sorted into its chunks. All that is here points into the file's bytes.
#pragma once

#include "asset/voxels.h"
#include "base/file.h"
#include "base/map.h"

#include <luxel/components.h>

// Reading past the end gives zeros, and sets `cut_off`.
typedef struct Cursor {
    Span rest;
    bool cut_off;
} Cursor;

uint32_t take_u32(Cursor *cursor);

// Pairs of strings, which have been checked to be whole.
typedef struct Dictionary {
    Span pairs;
} Dictionary;

Dictionary take_dictionary(Cursor *cursor);
Span look_up(Dictionary dictionary, const char *key); // Empty if it is not there.
bool entry_is(Dictionary dictionary, const char *key, const char *value);
// Sets as many of the values as the entry has. Each is within 1e9 of 0.
void look_up_numbers(Dictionary dictionary, const char *key, double *values, int count);

static inline double look_up_number(Dictionary dictionary, const char *key, double otherwise) {
    look_up_numbers(dictionary, key, &otherwise, 1);
    return otherwise;
}

typedef struct VoxModel {
    int size[3];
    Span cells; // Four bytes each: x, y, z and the slot.
} VoxModel;

typedef enum VoxNodeKind { VOX_TRANSFORM, VOX_GROUP, VOX_SHAPE } VoxNodeKind;

typedef struct VoxNode {
    VoxNodeKind kind;
    Dictionary attributes;
    Cursor body;
} VoxNode;

// All zeros is an empty one.
typedef struct VoxFile {
    ARRAY(VoxModel) models;
    ARRAY(VoxNode) nodes;
    Map node_by_id, hidden_layers;
    const uint8_t *colors; // RGBA for each slot from 1, or null.
    Dictionary materials[VOXEL_SLOTS];
    Span old_materials[VOXEL_SLOTS]; // From MATT chunks: a kind and a weight.
    Dictionary sun, sky;             // With null pairs where the file has none.
} VoxFile;

// chunks.c
bool vox_parse(Context *cx, Span bytes, VoxFile *file);
void vox_file_free(VoxFile *file);

// shading.c. `unsupported` is set to the name of a kind that is only approximated, or to null.
lx_voxel_material vox_material(const VoxFile *file, uint8_t slot, const char **unsupported);
bool vox_environment(const VoxFile *file, lx_environment *environment); // False if it has no light.
