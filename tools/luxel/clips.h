// The scene's animations.
#pragma once

#include "run.h"

uint32_t count_clips(lx_app *app, lx_model_asset asset);

// By its name or its number. One that the asset does not have is past the last.
uint32_t clip_named(lx_app *app, lx_model_asset asset, const char *text);

// As --clip and --clip-time ask, if either does.
bool pose_scene(Run *run, lx_entity root, lx_model_asset asset);
