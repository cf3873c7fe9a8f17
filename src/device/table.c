#include "device/table.h"

#include "shaders/update/scatter_rows.h"

#define FEW_ROWS 4 // No more than this many are written one by one.

static bool scatter_dirty_rows(Context *cx, Device *device, ScatterBuffer *scatter, const Table *table,
                               const char *rows, size_t row_size) {
    size_t count = table->dirty.count, stride = 1 + row_size / 4, size = 4 * stride * count;
    if (!array_reserve(cx, &scatter->words, stride * count) || !buffer_reserve(cx, device, size, 0, &scatter->buffer))
        return false;
    for (size_t i = 0; i < count; i++) {
        scatter->words.at[i * stride] = table->dirty.at[i];
        memcpy(&scatter->words.at[i * stride + 1], rows + table->dirty.at[i] * row_size, row_size);
    }
    ScatterRowsArgs args = {table->buffer.address, scatter->buffer.address, (uint32_t)row_size / 4, 0};
    return buffer_write(cx, &scatter->buffer, 0, scatter->words.at, size) &&
           RUN_KERNEL(cx, device, scatter_rows, &args, (uint32_t)count);
}

static bool write_rows(Context *cx, const Table *table, const char *rows, size_t row_size, size_t first, size_t end) {
    return first >= end ||
           buffer_write(cx, &table->buffer, first * row_size, rows + first * row_size, (end - first) * row_size);
}

bool table_send(Context *cx, Device *device, ScatterBuffer *scatter, Table *table, const void *rows, size_t row_count,
                size_t row_size) {
    if (!table->has_device_rows && table->dirty.count > table->sent_rows / 2 + FEW_ROWS) table_mark_all_dirty(table);
    // A buffer that grows gets room to spare, and so does the first: or the next row would copy them all.
    size_t room = table->buffer.size ? row_count : row_count + row_count / 8;
    if (!buffer_reserve(cx, device, room * row_size, table->sent_rows * row_size, &table->buffer) ||
        !write_rows(cx, table, rows, row_size, table->sent_rows, row_count))
        return false;
    // The CPU gains nothing by scattering, and its threads would race on a row that is there twice.
    if (table->dirty.count > FEW_ROWS && device_info(device)->kind != LX_DEVICE_CPU) {
        if (!scatter_dirty_rows(cx, device, scatter, table, rows, row_size)) return false;
    } else {
        for (size_t i = 0; i < table->dirty.count; i++)
            if (!write_rows(cx, table, rows, row_size, table->dirty.at[i], (size_t)table->dirty.at[i] + 1))
                return false;
    }
    table->sent_rows = row_count;
    table->dirty.count = 0;
    return true;
}

void table_free(Table *table) {
    buffer_free(&table->buffer);
    array_free(&table->dirty);
}

void scatter_buffer_free(ScatterBuffer *scatter) {
    buffer_free(&scatter->buffer);
    array_free(&scatter->words);
}
