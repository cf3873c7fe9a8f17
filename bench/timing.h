// What benchmarks share: opening an app, and timing its calls.
#pragma once

#include "base/context.h"

#include <luxel/luxel.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void require(lx_app *app, lx_status status) {
    if (status == LX_OK) return;
    fprintf(stderr, "%s\n", lx_last_error(app)->message);
    exit(EXIT_FAILURE);
}

// `device` is "cpu" or "gpu". It prints the device's name.
static inline lx_app *open_app(const char *device, lx_app_desc desc) {
    lx_error error;
    desc.device = strcmp(device, "gpu") ? LX_DEVICE_CPU : LX_DEVICE_GPU;
    lx_app *app = lx_app_create(&desc, &error);
    if (!app) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
    lx_app_info info = LX_DESC(lx_app_info);
    require(app, lx_get_app_info(app, &info));
    puts(info.device_name);
    return app;
}

static inline lx_entity spawn_model(lx_app *app, lx_model_asset model) {
    if (LX_IS_NULL(model)) require(app, lx_last_error(app)->status);
    lx_entity entity = lx_spawn(app, NULL);
    require(app, lx_set_model(app, entity, &LX_DESC(lx_model, .asset = model)));
    return entity;
}

static inline int smaller_first(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// 0.5 is the median, and 1 the largest. It sorts the values.
static inline double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, smaller_first);
    return values[(size_t)(share * (double)(count - 1) + 0.5)];
}

// Fills `seconds` with the times of `count` calls, made after a while of others: an idle GPU lowers its clock.
static inline void time_calls(void (*call)(void *user), void *user, double *seconds, size_t count) {
    call(user);
    for (double start = clock_seconds(); clock_seconds() < start + 0.3;) call(user);
    for (size_t i = 0; i < count; i++) {
        double start = clock_seconds();
        call(user);
        seconds[i] = clock_seconds() - start;
    }
}
