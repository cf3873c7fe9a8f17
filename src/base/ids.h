// Generational ids: a table that maps ids to objects, and detects an id that is stale or from another table.
#pragma once

#include "base/array.h"

// The layout of every public id. The index is the same from run to run and the generation is not, so no result may use
// it.
typedef struct Id {
    uint32_t index, generation;
} Id;

#define ID_OF(public_id) ((Id){(public_id).index, (public_id).generation})

typedef struct IdSlot {
    void *object; // Null while the slot is free.
    uint32_t generation;
    uint32_t next_free; // The index of the next free slot plus 1, or 0.
} IdSlot;

// All zeros is an empty table. It does not own its objects.
typedef struct IdTable {
    ARRAY(IdSlot) slots;
    uint32_t first_free; // The index of the first free slot plus 1, or 0.
    uint32_t latest_generation;
} IdTable;

bool id_add(Context *cx, IdTable *table, void *object, Id *id);
void id_remove(IdTable *table, Id id); // It must be in the table.

static inline void *id_find(const IdTable *table, Id id) {
    bool known = id.index < table->slots.count && table->slots.at[id.index].generation == id.generation;
    return known ? table->slots.at[id.index].object : NULL;
}
