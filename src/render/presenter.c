#include "render/presenter.h"

#include "device/screen.h"

#include "kernels/deliver_pixels.h"

struct Presenter {
    Device *gpu;
    bool owns_gpu;
    Screen *screen;
    Buffer copy, fitted;
};

Presenter *presenter_create(Context *cx, Device *device, const lx_window *window, bool validate) {
    Presenter *presenter = NEW(cx, Presenter, 1);
    if (!presenter) return NULL;
    presenter->owns_gpu = device_info(device)->kind != LX_DEVICE_GPU;
    presenter->gpu = presenter->owns_gpu ? device_create(cx, LX_DEVICE_GPU, validate) : device;
    if (presenter->gpu && device_prepare(cx, presenter->gpu, KERNEL_deliver_pixels))
        presenter->screen = screen_open(cx, presenter->gpu, window);
    if (presenter->screen) return presenter;
    presenter_destroy(presenter);
    error_prefix(cx, "the window");
    return NULL;
}

void presenter_destroy(Presenter *presenter) {
    if (!presenter) return;
    screen_close(presenter->screen);
    buffer_free(&presenter->copy);
    buffer_free(&presenter->fitted);
    if (presenter->owns_gpu) device_destroy(presenter->gpu);
    mem_free(presenter);
}

bool presenter_show(Context *cx, Presenter *presenter, const Buffer *picture, uint32_t width, uint32_t height,
                    bool translucent) {
    ScreenShape shape = {.width = width, .height = height, .translucent = translucent};
    if (!screen_fit(cx, presenter->screen, &shape)) return false;
    if (!shape.width || !shape.height) return true;

    if (presenter->owns_gpu) { // The host can follow a CPU buffer's address.
        size_t size = sizeof(uint32_t) * width * height;
        if (!buffer_reserve(cx, presenter->gpu, size, 0, &presenter->copy) ||
            !buffer_write(cx, &presenter->copy, 0, picture->address, size))
            return false;
        picture = &presenter->copy;
    }
    uint32_t pixels = shape.width * shape.height;
    if (!buffer_reserve(cx, presenter->gpu, pixels * sizeof(uint32_t), 0, &presenter->fitted)) return false;
    DeliverPixelsArgs args = {picture->address, presenter->fitted.address, width, height, shape.width,
                              shape.height,     shape.blue_first,          false};
    return RUN_KERNEL(cx, presenter->gpu, deliver_pixels, &args, pixels) &&
           screen_show(cx, presenter->screen, &presenter->fitted);
}
