#include "device/backend.h"

#define STRIPES 16
#define FIRST_SHARE 0.125   // Of the usual time, for the first dispatch of some work.
#define MOST_FIRST_RAYS 256 // For each lane of the device: what a slow one of its kind traces in a fifth of a second.
#define FAST_GROWTH 16
#define SLOW_GROWTH 0.25 // In the time of one full dispatch.

// Fewer invocations than this take as long as this many.
static uint32_t fewest_invocations(const Device *device) { return maxu(device->info.width / 16, 1); }

static double first_size(const Device *device, KernelId kernel) {
    return device->first_sizes[kernel] > 0 ? device->first_sizes[kernel] : device->info.width;
}

void dispatch_timed(Device *device, const DispatchLoad *load, double seconds) {
    device->longest_dispatch = fmax(device->longest_dispatch, seconds);
    double aim = FIRST_SHARE * device->info.dispatch_seconds;
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (load->rays[kernel] == 0) continue;
        device->latest = (DispatchTime){load->rays[kernel], seconds};
        // A short dispatch may be mostly overhead, so it never argues for less.
        double fits = load->rays[kernel] * fmin(aim / seconds, FAST_GROWTH);
        if (seconds > aim || fits > first_size(device, kernel))
            device->first_sizes[kernel] = fmin(fits, (double)MOST_FIRST_RAYS * device->info.width);
    }
}

double device_take_longest_dispatch(Device *device) {
    double seconds = device->longest_dispatch;
    device->longest_dispatch = 0;
    return seconds;
}

Dispatcher dispatcher_for(const Work *work, const Samples *samples, uint64_t most_rays) {
    Dispatcher dispatcher = {.work = *work,
                             .samples = samples ? *samples : (Samples){.count = 1},
                             .most_rays = most_rays ? most_rays : UINT64_MAX,
                             .size = first_size(work->device, work->kernel)};
    if (work->first >= work->end) dispatcher.samples.count = 0;
    return dispatcher;
}

// How many things of that cost fit in `room`: at least one, and at most `most`.
static uint32_t fitting(double room, double cost, uint32_t most) { return (uint32_t)fmax(fmin(room / cost, most), 1); }

// The first of the fewest equal shares that are within `most`. A small last one would not fill the device.
static uint32_t even_share(uint32_t whole, uint32_t most) { return (whole - 1) / ((whole - 1) / most + 1) + 1; }

static uint64_t rays_an_invocation(const Dispatcher *dispatcher) {
    return (uint64_t)dispatcher->work.rays * (dispatcher->pass.end_sample - dispatcher->pass.first_sample);
}

static uint32_t fewest_allowed(const Dispatcher *dispatcher, uint64_t rays_each) {
    return fitting((double)dispatcher->most_rays, (double)rays_each, fewest_invocations(dispatcher->work.device));
}

static double room_in(const Dispatcher *dispatcher) { return fmin(dispatcher->size, (double)dispatcher->most_rays); }

static uint32_t invocations_that_fit(const Dispatcher *dispatcher) {
    uint64_t rays = rays_an_invocation(dispatcher);
    return maxu(fitting(room_in(dispatcher), (double)rays, UINT32_MAX), fewest_allowed(dispatcher, rays));
}

// Many samples of few invocations keep caches warm and a GPU's lanes evenly loaded, so long as the device is full
// twice over. A GPU's first pass is over as soon as may be, since it only finds out what the work costs.
static void begin_pass(Dispatcher *dispatcher) {
    const Work *work = &dispatcher->work;
    const DeviceInfo *info = &work->device->info;
    bool on_gpu = info->kind == LX_DEVICE_GPU;
    uint32_t done = dispatcher->pass.end_sample, count = work->end - work->first;
    uint32_t at_once = !on_gpu ? 0 : done ? minu(count, 2 * info->width) : count;
    at_once = maxu(at_once, fewest_invocations(work->device));
    uint32_t left = dispatcher->samples.count - done;
    uint32_t most =
        fitting(room_in(dispatcher), (double)at_once * work->rays, maxu(info->rays_per_invocation / work->rays, 1));
    uint32_t samples = done ? even_share(left, most) : minu(most, left);
    dispatcher->pass = (SamplePass){done, done + samples, .next = work->first, .run_end = work->end};

    uint64_t workgroup_rays = WORKGROUP_SIZE * rays_an_invocation(dispatcher);
    if (!on_gpu || count <= invocations_that_fit(dispatcher) || workgroup_rays > dispatcher->most_rays) return;
    dispatcher->pass.stripe_length = count / (STRIPES * WORKGROUP_SIZE) * WORKGROUP_SIZE;
    dispatcher->pass.run_end -= STRIPES * dispatcher->pass.stripe_length;
}

static bool is_over(const SamplePass *pass) {
    return pass->next == pass->run_end && pass->column == pass->stripe_length;
}

// Takes whole columns of workgroups across the stripes, or some rows of one if a column does not fit.
static Grid take_from_stripes(SamplePass *pass, KernelId kernel, uint32_t workgroups) {
    if (!workgroups || pass->column == pass->stripe_length) return (Grid){.kernel = kernel};
    Grid grid = {kernel, pass->run_end + pass->row * pass->stripe_length + pass->column, WORKGROUP_SIZE,
                 even_share(STRIPES - pass->row, workgroups), pass->stripe_length};
    if (!pass->row && workgroups >= STRIPES)
        grid.columns *= even_share((pass->stripe_length - pass->column) / WORKGROUP_SIZE, workgroups / STRIPES);
    pass->row = (pass->row + grid.rows) % STRIPES;
    if (!pass->row) pass->column += grid.columns;
    return grid;
}

bool dispatcher_plan(Dispatcher *dispatcher) {
    SamplePass *pass = &dispatcher->pass;
    if (is_over(pass)) {
        if (pass->end_sample == dispatcher->samples.count) return false;
        begin_pass(dispatcher);
    }
    KernelId kernel = dispatcher->work.kernel;
    uint32_t wanted = invocations_that_fit(dispatcher), run = minu(wanted, pass->run_end - pass->next);
    dispatcher->grids[0] = (Grid){kernel, pass->next, run, .rows = 1};
    dispatcher->grids[1] = take_from_stripes(pass, kernel, maxu((wanted - run) / WORKGROUP_SIZE, !run));
    pass->next += run;

    uint32_t count = run + dispatcher->grids[1].columns * dispatcher->grids[1].rows;
    uint64_t rays = rays_an_invocation(dispatcher);
    dispatcher->rays = rays * maxu(count, fewest_allowed(dispatcher, rays));
    return true;
}

// Growth is quick until a dispatch is long enough to say what the work costs. After that it goes by the time spent, so
// that a stretch of idle invocations teaches nothing.
static void resize(Dispatcher *dispatcher, DispatchTime time) {
    double share = time.seconds / dispatcher->work.device->info.dispatch_seconds, fits = time.rays / share;
    double most = dispatcher->steady ? dispatcher->size * (1 + SLOW_GROWTH * share) : time.rays * FAST_GROWTH;
    dispatcher->size = share > 1 ? fits : fmax(dispatcher->size, fmin(fits, most));
    dispatcher->steady |= fits <= most;
}

static bool submit(Context *cx, Device *device, const Dispatch *dispatch) {
    return device_is_usable(cx, device) && device->backend->run(cx, device, dispatch);
}

bool dispatcher_run(Context *cx, Dispatcher *dispatcher) {
    Device *device = dispatcher->work.device;
    SamplePass *pass = &dispatcher->pass;
    if (dispatcher->samples.first) {
        *dispatcher->samples.first = pass->first_sample;
        *dispatcher->samples.end = pass->end_sample;
    }
    Dispatch dispatch = {dispatcher->grids, COUNT_OF(dispatcher->grids), dispatcher->work.args,
                         .continues = pass->begun, .is_continued = !is_over(pass)};
    dispatch.load.rays[dispatcher->work.kernel] = (float)dispatcher->rays;
    pass->begun = true;
    if (!submit(cx, device, &dispatch)) return false;
    if (is_over(pass) && pass->end_sample == dispatcher->samples.count) return true;

    // Once the size is known, one dispatch is always queued behind another, and fills its idle end.
    uint32_t unfinished = dispatcher->steady && !is_over(pass);
    if (device->backend->catch_up && !device->backend->catch_up(cx, device, unfinished)) return false;
    resize(dispatcher, device->latest);
    return true;
}

static bool run_in_pieces(Context *cx, Device *device, KernelRange range, const void *args, size_t args_size) {
    Work work = {device, range.kernel, (void *)args, args_size, range.first, range.end, 1};
    Dispatcher dispatcher = dispatcher_for(&work, NULL, 0);
    while (dispatcher_plan(&dispatcher))
        if (!dispatcher_run(cx, &dispatcher)) return false;
    return true;
}

bool device_run_together(Context *cx, Device *device, const KernelRange *ranges, size_t count, const void *args,
                         size_t args_size) {
    Grid grids[KERNEL_COUNT];
    Dispatch together = {.grids = grids, .args = args};
    for (const KernelRange *range = ranges; range < ranges + count; range++) {
        const Kernel *code = kernel_of(range->kernel);
        if (args_size != code->args_size)
            return fail(cx, LX_ERROR_INVALID_ARGUMENT, "kernel %s takes %zu bytes of arguments, not %zu", code->name,
                        code->args_size, args_size);
        if (range->first >= range->end) continue;
        uint32_t length = range->end - range->first;
        bool may_be_long = device->info.kind == LX_DEVICE_GPU && length > first_size(device, range->kernel);
        if (may_be_long || together.load.rays[range->kernel] > 0) {
            if (!run_in_pieces(cx, device, *range, args, args_size)) return false;
        } else {
            grids[together.count++] = (Grid){range->kernel, range->first, length, .rows = 1};
            together.load.rays[range->kernel] = (float)length;
        }
    }
    return !together.count || submit(cx, device, &together);
}

bool device_run_range(Context *cx, Device *device, KernelId kernel, const void *args, size_t args_size, uint32_t first,
                      uint32_t end) {
    return device_run_together(cx, device, &(KernelRange){kernel, first, end}, 1, args, args_size);
}

bool device_run_brief(Context *cx, Device *device, KernelId kernel, const void *args, size_t args_size,
                      uint32_t count) {
    if (!count || count > device->info.width || args_size != kernel_of(kernel)->args_size)
        return device_run(cx, device, kernel, args, args_size, count);
    Grid grid = {kernel, 0, count, .rows = 1};
    return submit(cx, device, &(Dispatch){.grids = &grid, .count = 1, .args = args, .is_brief = true});
}
