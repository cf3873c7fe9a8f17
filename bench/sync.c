// usage: bench_sync cpu|gpu
// Times the sync of 100,000 boxes on one thread: with none moving, the same 1,000 moving, and another 1,000 each time.
#include "base/context.h"

#include <luxel/luxel.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENTITIES = 100000, ROW = 316, MOVERS = 1000, FRAMES = 51 };

static lx_entity boxes[ENTITIES];
static atomic_long allocations;

static void *count_allocation(void *user, void *block, size_t size) {
    (void)user;
    if (!size) {
        free(block);
        return NULL;
    }
    allocations++;
    return realloc(block, size);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static lx_status place(lx_app *app, int box, int frame) {
    int row = box / ROW;
    return lx_set_position(app, boxes[box],
                           (lx_vec3){2 * (float)(box % ROW), sinf((float)(box + frame)), 2 * (float)row});
}

static bool time_sync(lx_app *app, const char *name, int movers, int shift) {
    double seconds[FRAMES];
    long before = 0;
    for (int frame = -3; frame < FRAMES; frame++) {
        if (frame == 0) before = allocations;
        for (int i = 0; i < movers; i++)
            if (place(app, i * (ENTITIES / MOVERS) + shift * (frame + 3), frame + 4)) return false;
        lx_frame_report report = LX_DESC(lx_frame_report);
        if (lx_render(app) || lx_get_frame_report(app, &report)) return false;
        if (frame >= 0) seconds[frame] = report.sync_seconds;
    }
    long made = allocations - before;
    qsort(seconds, FRAMES, sizeof *seconds, compare);
    printf("%-20s median %.4f ms, worst %.4f ms, %ld allocations in %d frames\n", name, 1e3 * seconds[FRAMES / 2],
           1e3 * seconds[FRAMES - 1], made, FRAMES);
    return true;
}

int main(int argc, char **argv) {
    lx_error error;
    lx_device_kind device = argc > 1 && strcmp(argv[1], "gpu") == 0 ? LX_DEVICE_GPU : LX_DEVICE_CPU;
    lx_app *app = lx_app_create(
        &LX_DESC(lx_app_desc, .device = device, .width = 16, .height = 16, .threads = 1, .allocate = count_allocation),
        &error);
    if (!app) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    lx_mesh mesh = lx_create_box(app, NULL);
    bool failed = lx_set_camera(app, lx_spawn(app, "camera"), &LX_DESC(lx_camera));
    for (int i = 0; !failed && i < ENTITIES; i++) {
        boxes[i] = lx_spawn(app, NULL);
        failed = place(app, i, 0) || lx_set_mesh_renderer(app, boxes[i], &LX_DESC(lx_mesh_renderer, .mesh = mesh));
    }
    failed = failed || !time_sync(app, "none move", 0, 0) || !time_sync(app, "the same 1,000 move", MOVERS, 0) ||
             !time_sync(app, "another 1,000 move", MOVERS, 1);
    if (failed) fprintf(stderr, "%s\n", lx_last_error(app)->message);
    lx_app_destroy(app);
    return failed;
}
