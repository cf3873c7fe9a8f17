// An array that the host keeps, mirrored on a device by sending the rows that have changed.
#pragma once

#include "device/device.h"

// All zeros is an empty one.
typedef struct Table {
    Buffer buffer;
    size_t sent_rows;
    Indices touched; // In no order, and perhaps twice.
} Table;

// Where rows are packed on their way. Tables may share one.
typedef struct Parcel {
    Indices words;
    Buffer buffer;
} Parcel;

// To be called for a row that is changed or added.
static inline bool table_touch(Context *cx, Table *table, uint32_t row) {
    return row >= table->sent_rows || array_push(cx, &table->touched, row);
}

static inline void table_touch_all(Table *table) { table->sent_rows = table->touched.count = 0; }

// `row_size` is a multiple of four bytes. The buffer may move.
bool table_send(Context *cx, Device *device, Parcel *parcel, Table *table, const void *rows, size_t row_count,
                size_t row_size);

void table_free(Table *table);
void parcel_free(Parcel *parcel);
