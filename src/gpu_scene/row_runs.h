// Hands out short runs of a table's rows. One that is given back serves the next that is asked for at its length.
#pragma once

#include "base/array.h"

// All zeros is none.
typedef struct RowRun {
    uint32_t first, count;
} RowRun;

// For each length, the first rows of the runs. All zeros is none.
typedef ARRAY(Indices) VacantRuns;

// Exchanges `run` for one of `count` rows. That starts at `end` if none is vacant, and the caller then adds its rows.
bool row_run_resize(Context *cx, VacantRuns *vacant, size_t end, uint32_t count, RowRun *run);
void vacant_runs_free(VacantRuns *vacant); // Leaves it empty.
