// usage: bench_sync cpu|gpu
// Times the sync of 100,000 boxes on one thread: with none moving, the same 1,000 moving, and another 1,000 each time.
#include "app.h"
#include "timing.h"

#include <math.h>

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

static void place(lx_app *app, int box, int frame) {
    int row = box / ROW;
    require(app, lx_set_position(app, boxes[box],
                                 (lx_vec3){2 * (float)(box % ROW), sinf((float)(box + frame)), 2 * (float)row}));
}

static void time_sync(lx_app *app, const char *name, int movers, int shift) {
    double seconds[FRAMES];
    long before = 0;
    for (int frame = -3; frame < FRAMES; frame++) {
        if (frame == 0) before = allocations;
        for (int i = 0; i < movers; i++) place(app, i * (ENTITIES / MOVERS) + shift * (frame + 3), frame + 4);
        lx_frame_report report = LX_DESC(lx_frame_report);
        require(app, lx_render(app));
        require(app, lx_get_frame_report(app, &report));
        if (frame >= 0) seconds[frame] = report.sync_seconds;
    }
    long made = allocations - before;
    printf("%-20s ", name);
    print_times(seconds, FRAMES);
    printf(", %ld allocations in %d frames\n", made, FRAMES);
}

int main(int argc, char **argv) {
    lx_app *app = open_app(argc > 1 ? argv[1] : "cpu",
                           LX_DESC(lx_app_desc, .width = 16, .height = 16, .threads = 1, .allocate = count_allocation));
    lx_mesh mesh = lx_create_box(app, NULL);
    require(app, lx_set_camera(app, lx_spawn(app, "camera"), &LX_DESC(lx_camera)));
    for (int i = 0; i < ENTITIES; i++) {
        boxes[i] = lx_spawn(app, NULL);
        place(app, i, 0);
        require(app, lx_set_mesh_renderer(app, boxes[i], &LX_DESC(lx_mesh_renderer, .mesh = mesh)));
    }
    time_sync(app, "none move", 0, 0);
    time_sync(app, "the same 1,000 move", MOVERS, 0);
    time_sync(app, "another 1,000 move", MOVERS, 1);
    lx_app_destroy(app);
    return 0;
}
