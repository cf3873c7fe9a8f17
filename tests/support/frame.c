#include "support/frame.h"

#include "shaders/layout/math.h"

// Spreads tightly packed rows out to MAX_FRAME_SIDE pixels each.
static void read_rows(lx_app *app, lx_pixel_format format, size_t pixel_size, const lx_frame_report *report,
                      void *rows) {
    static uint8_t packed[sizeof(Float4) * MAX_FRAME_SIDE * MAX_FRAME_SIDE];
    size_t row_size = report->width * pixel_size;
    assert_done(lx_read_pixels(app, format, packed, row_size * report->height));
    for (size_t y = 0; y < report->height; y++)
        memcpy((uint8_t *)rows + y * MAX_FRAME_SIDE * pixel_size, packed + y * row_size, row_size);
}

Frame render_frame(lx_app *app) {
    Frame frame = {.report = LX_DESC(lx_frame_report)};
    assert_done(lx_render(app));
    assert_done(lx_get_frame_report(app, &frame.report));
    assert_in_range(frame.report.width, 1, MAX_FRAME_SIDE);
    assert_in_range(frame.report.height, 1, MAX_FRAME_SIDE);
    read_rows(app, LX_PIXELS_RGBA32F, sizeof frame.radiance[0][0], &frame.report, frame.radiance);
    read_rows(app, LX_PIXELS_RGBA8, sizeof frame.bytes[0][0], &frame.report, frame.bytes);
    return frame;
}

double largest_difference(const Frame *a, const Frame *b) {
    double most = 0;
    FOR_PIXELS {
        Float4 p = a->radiance[y][x], q = b->radiance[y][x];
        double difference = fabsf(p.x - q.x) + fabsf(p.y - q.y) + fabsf(p.z - q.z) + fabsf(p.w - q.w);
        most = isnan(difference) ? INFINITY : fmax(most, difference);
    }
    return most;
}

double mean_red(const Frame *frame) {
    double sum = 0;
    FOR_PIXELS sum += frame->radiance[y][x].x;
    return sum / (frame->report.width * frame->report.height);
}

float output_green(const Frame *frame, int row, int column) {
    return linear_from_srgb((float)frame->bytes[row][column][1] / 255);
}

lx_app_desc frame_app_desc(const Fixture *fixture, lx_device_kind kind) {
    lx_app_desc desc = test_app_desc(fixture, kind);
    desc.width = desc.height = SIDE;
    return desc;
}

FrontView *view_open(Fixture *fixture, lx_device_kind kind, uint32_t features) {
    lx_app_desc desc = test_app_desc(fixture, kind);
    desc.width = desc.height = VIEW_SIDE;
    desc.features = features;
    FrontView *view = NEW(&fixture->cx, FrontView, 1);
    assert_ok(&fixture->cx, view);
    lx_app *app = view->app = open_app(desc);
    view->camera = add_orthographic_camera(app, vec3(0, 0, 10), UP, VIEW_SIDE);
    set_environment(app, &LX_DESC(lx_environment));
    view->sky = lx_find_main_environment(app);
    view_set_samples(view, 1, false);
    return view;
}

void view_close(FrontView *view) {
    lx_app_destroy(view->app);
    mem_free(view);
}

void view_render(FrontView *view) { view->frame = render_frame(view->app); }

void view_set_samples(FrontView *view, uint32_t samples, bool reference) {
    lx_app *app = view->app;
    SET_OPTIONS(.samples = samples, .reference = reference, .coverage_samples = 1);
}
