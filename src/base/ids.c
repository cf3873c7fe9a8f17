#include "base/ids.h"

#include "base/map.h"
#include "os/clock.h"

// Each table starts its generations at a hash of its address and the time. So an id from another table is almost never
// valid in this one, even if a new app has the address of a destroyed one.
static uint32_t next_generation(IdTable *table) {
    if (!table->latest_generation)
        table->latest_generation =
            (uint32_t)hash_u64(hash_u64(pointer_key(table)) + (uint64_t)(os_clock_seconds() * 1e9));
    return ++table->latest_generation ? table->latest_generation : ++table->latest_generation;
}

bool id_add(Context *cx, IdTable *table, void *object, Id *id) {
    if (!table->first_free) {
        if (table->slots.count == UINT32_MAX) return fail(cx, LX_ERROR_LIMIT, "all %u ids are in use", UINT32_MAX);
        if (!array_push(cx, &table->slots, (IdSlot){0})) return false;
        table->first_free = (uint32_t)table->slots.count;
    }
    *id = (Id){table->first_free - 1, next_generation(table)};
    IdSlot *slot = &table->slots.at[id->index];
    table->first_free = slot->next_free;
    *slot = (IdSlot){.object = object, .generation = id->generation};
    return true;
}

void id_remove(IdTable *table, Id id) {
    table->slots.at[id.index] = (IdSlot){.next_free = table->first_free};
    table->first_free = id.index + 1;
}
