// An array that the host keeps, mirrored on a device by sending the rows that have changed.
#pragma once

#include "device/device.h"

// All zeros is an empty one.
typedef struct Table {
    Buffer buffer;
    size_t sent_rows;
    Indices dirty;        // In no order, and perhaps twice.
    bool has_device_rows; // Kernels write some of its rows, so only those that are marked may be sent again.
} Table;

// Where dirty rows are packed for the kernel scatter_rows. Tables may share one.
typedef struct ScatterBuffer {
    Indices words;
    Buffer buffer;
} ScatterBuffer;

// To be called for a row that is changed or added.
static inline bool table_mark_dirty(Context *cx, Table *table, uint32_t row) {
    return row >= table->sent_rows || array_push(cx, &table->dirty, row);
}

static inline void table_mark_all_dirty(Table *table) { table->sent_rows = table->dirty.count = 0; }

// `row_size` is a multiple of four bytes. The buffer may move.
bool table_send(Context *cx, Device *device, ScatterBuffer *scatter, Table *table, const void *rows, size_t row_count,
                size_t row_size);

void table_free(Table *table);
void scatter_buffer_free(ScatterBuffer *scatter);
