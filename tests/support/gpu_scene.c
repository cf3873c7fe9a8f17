#include "support/gpu_scene.h"

#include "api/app.h"
#include "render/frame.h"

const GpuScene *app_scene(const lx_app *app) { return &app->frame->sync->scene; }
const Sync *app_sync(const lx_app *app) { return app->frame->sync; }
