// Batched dispatches: one dispatch may serve many jobs, each of which owns the invocations from its member `first` on.
#ifndef SHADERS_LAYOUT_JOBS_H
#define SHADERS_LAYOUT_JOBS_H

#include "shaders/layout/dialect.h"

// Declares `number`, the job that owns the invocation `index`.
#define FIND_JOB(number, jobs, job_count, index)                              \
    uint number = 0u; /* NOLINT: a declaration */                             \
    for (uint left = (job_count); left > 1u;) {                               \
        uint stride = left / 2u;                                              \
        if (AT(jobs, (number) + stride).first <= (index)) (number) += stride; \
        left -= stride;                                                       \
    }

#endif
