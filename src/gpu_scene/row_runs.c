#include "gpu_scene/row_runs.h"

bool row_run_resize(Context *cx, VacantRuns *vacant, size_t end, uint32_t count, RowRun *run) {
    if (run->count == count) return true;
    while (vacant->count <= run->count || vacant->count <= count)
        if (!array_push(cx, vacant, (Indices){0})) return false;
    if (run->count && !array_push(cx, &vacant->at[run->count], run->first)) return false;
    Indices *firsts = &vacant->at[count];
    *run = (RowRun){firsts->count ? firsts->at[--firsts->count] : (uint32_t)end, count};
    return true;
}

void vacant_runs_free(VacantRuns *vacant) {
    for (size_t i = 0; i < vacant->count; i++) array_free(&vacant->at[i]);
    array_free(vacant);
}
