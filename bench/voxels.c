// usage: bench_voxels cpu|gpu [SIDE [WIDTH HEIGHT [IMAGE.png]]]
// A generated landscape of 2048 cells a side at 1920 x 1080 and 1 sample, from a camera that walks at head height.
#include "../examples/landscape.h"
#include "app.h"
#include "timing.h"

#include "api/app.h"
#include "render/frame.h"

enum { FRAMES = 41, LAMP_SPACING = 36, MOST_LAMPS = 1024, EDITED = 10000 };

typedef struct Bench {
    lx_app *app;
    Landscape land;
    lx_entity camera;
    uint32_t pixels;
    int frames, step;
    lx_point_light lamps[MOST_LAMPS];
} Bench;

static void check(Bench *bench, bool succeeded) {
    if (!succeeded) exit_with_error(bench->app);
}

static void render_view(void *bench) { render_frame(((Bench *)bench)->app); }

// Down a street, toward the lake.
static void walk(void *user) {
    Bench *bench = user;
    int middle = bench->land.side / 2, z = middle + 150 - bench->step++ % FRAMES;
    lx_vec3 eye = {0.1f * (float)middle + 0.8f, 0.1f * (float)ground_height(&bench->land, middle, z) + 1.8f,
                   0.1f * (float)z};
    lx_set_position(bench->app, bench->camera, eye);
    lx_look_at(bench->app, bench->camera, (lx_vec3){eye.x + 1, eye.y - 1.5f, eye.z - 10}, (lx_vec3){0, 1, 0});
    render_view(bench);
}

static void trace_camera_rays(void *user) {
    Bench *bench = user;
    Frame *frame = bench->app->frame;
    FrameArgs args = {.scene = frame->sync->scene.address,
                      .view = frame->viewports.at[0].address,
                      .visibility = frame_address(frame, FRAME_VISIBILITY)};
    uint32_t count = tiles_along(frame->width) * tiles_along(frame->height) * TILE_PIXELS;
    check(bench, RUN_KERNEL(&bench->app->cx, frame->device, trace_primary, &args, count) &&
                     device_wait(&bench->app->cx, frame->device));
}

// A slab that is dug out of the street and put back, cell by cell.
static void edit(void *user) {
    Bench *bench = user;
    static lx_voxel list[EDITED];
    int middle = bench->land.side / 2;
    uint32_t slot = bench->step++ % 2 ? 0 : SAND;
    for (int i = 0; i < EDITED; i++)
        list[i] = (lx_voxel){{middle - 11 + i % 25, 19 + i / 625, middle + 70 + i / 25 % 25}, slot};
    check(bench,
          lx_set_voxel_list(bench->app, bench->land.voxels, list, EDITED) == LX_OK && lx_warm_up(bench->app) == LX_OK);
}

// The walk comes round, and always ends at one place.
static double milliseconds(Bench *bench, void (*work)(void *bench)) {
    double seconds[FRAMES];
    time_calls(work, bench, seconds, (size_t)bench->frames);
    bench->step = FRAMES - 1;
    work(bench);
    return 1e3 * quantile(seconds, (size_t)bench->frames, 0.5);
}

// Of the latest frame's luminance, against the view once it has settled.
static double median_error(Bench *bench) {
    size_t size = bench->pixels * sizeof(Float4);
    OWNED Float4 *images = NEW(&bench->app->cx, Float4, 2 * (size_t)bench->pixels);
    OWNED double *errors = NEW(&bench->app->cx, double, bench->pixels);
    check(bench, images && errors && lx_read_pixels(bench->app, LX_PIXELS_RGBA32F, images, size) == LX_OK);
    while (!lx_is_settled(bench->app)) render_view(bench);
    check(bench, lx_read_pixels(bench->app, LX_PIXELS_RGBA32F, images + bench->pixels, size) == LX_OK);
    for (uint32_t i = 0; i < bench->pixels; i++) {
        float settled = luminance(unpack4(images[bench->pixels + i]));
        errors[i] = fabsf(luminance(unpack4(images[i])) - settled) / maxf(settled, 1e-6f);
    }
    return quantile(errors, bench->pixels, 0.5);
}

// The share of pixels that see a surface within the range of 8 lamps or more.
static double well_lit_share(Bench *bench, uint32_t count) {
    int lit = 0;
    for (int i = 0; i < 400; i++) {
        int column = i % 20, row = i / 20, reaching = 0;
        lx_ray ray;
        lx_hit hit = LX_DESC(lx_hit);
        lx_screen_to_ray(bench->app, bench->camera, ((float)column + 0.5f) / 20 * (float)bench->app->width,
                         ((float)row + 0.5f) / 20 * (float)bench->app->height, &ray);
        check(bench, lx_raycast(bench->app, ray, NULL, &hit) == LX_OK);
        for (uint32_t k = 0; k < count && hit.slot; k++)
            reaching += length(unpack3(float3_from(hit.point)) - unpack3(float3_from(bench->lamps[k].position))) <
                        bench->lamps[k].range;
        lit += reaching >= 8;
    }
    return lit / 400.0;
}

// On a grid, from the street's near end.
static void light_lamps(Bench *bench, int across, int count) {
    int middle = bench->land.side / 2, last_row = count > 32 ? 12 : 5;
    for (int i = 0; i < count; i++)
        bench->lamps[i] = add_street_lamp(&bench->land, middle + (2 * (i % across) + 1 - across) * LAMP_SPACING / 2,
                                          middle + (last_row - i / across) * LAMP_SPACING);
    check(bench, lx_set_point_lights(bench->app, bench->lamps, (uint32_t)count, sizeof *bench->lamps) == LX_OK);
    for (lx_quality quality = LX_QUALITY_LOW; quality <= LX_QUALITY_HIGH; quality++) {
        lx_set_render_options(bench->app,
                              &LX_DESC(lx_render_options, .coverage_samples = 1, .temporal = true, .quality = quality));
        double moving = milliseconds(bench, walk), rays = (double)bench->app->frame->report.rays / bench->pixels;
        double error = median_error(bench);
        printf("%4d lamps, %-6s: moving %.2f ms, %.1f rays a pixel, median error %.1f %%; settled %.2f ms\n", count,
               (const char *[]){"low", "medium", "high"}[quality], moving, rays, 100 * error,
               milliseconds(bench, render_view));
    }
    printf("8 or more reach %.0f %% of pixels\n", 100 * well_lit_share(bench, (uint32_t)count));
}

int main(int argc, char **argv) {
    if (argc < 2) return fprintf(stderr, "usage: bench_voxels cpu|gpu [SIDE [WIDTH HEIGHT [IMAGE.png]]]\n"), 2;
    lx_app_desc desc = LX_DESC(lx_app_desc, .width = argc > 4 ? (uint32_t)strtoul(argv[3], NULL, 10) : 1920,
                               .height = argc > 4 ? (uint32_t)strtoul(argv[4], NULL, 10) : 1080);
    static Bench bench;
    lx_app *app = bench.app = open_app(argv[1], desc);
    bench.pixels = desc.width * desc.height;
    bench.frames = device_info(app->device)->kind == LX_DEVICE_GPU ? FRAMES : 3;
    size_t bare_bytes = mem_live_bytes(&app->cx);
    lx_create_voxels(app);
    printf("An empty grid: %zu bytes\n", mem_live_bytes(&app->cx) - bare_bytes);

    Seconds start = timer_start();
    bench.land = create_landscape(app, argc > 2 ? (int)strtol(argv[2], NULL, 10) / 16 * 16 : 2048);
    lx_voxels_info info = LX_DESC(lx_voxels_info);
    check(&bench, lx_get_voxels_info(app, bench.land.voxels, &info) == LX_OK);
    printf("%d x %d x %d cells, %.0f million filled, in %.1f s: %.0f MiB, and %.0f MiB on the host\n", info.max.x + 1,
           info.max.y + 1, info.max.z + 1, 1e-6 * (double)info.count, elapsed(start).wall,
           (double)info.bytes / (1 << 20), (double)mem_live_bytes(&app->cx) / (1 << 20));

    lx_environment night = LX_DESC(lx_environment);
    bench.camera = lx_spawn(app, "camera");
    check(&bench, !lx_time_of_day(app, 0.9f, NULL, &night) && !lx_set_environment(app, bench.camera, &night) &&
                      !lx_set_camera(app, bench.camera, &LX_DESC(lx_camera)) &&
                      !lx_set_render_options(app, &LX_DESC(lx_render_options, .coverage_samples = 1)));
    walk(&bench);
    printf("Camera rays: %.2f G a second\n", 1e-6 * bench.pixels / milliseconds(&bench, trace_camera_rays));
    light_lamps(&bench, 4, 32);
    light_lamps(&bench, 32, MOST_LAMPS);
    check(&bench, argc < 6 || lx_save_screenshot(app, argv[5]) == LX_OK);
    printf("An edit of %d cells, until the device has it: %.2f ms\n", EDITED, milliseconds(&bench, edit));
    printf("On the device, with the frame: %.0f MiB\n", (double)device_counts(app->device).buffer_bytes / (1 << 20));
    lx_app_destroy(app);
    return 0;
}
