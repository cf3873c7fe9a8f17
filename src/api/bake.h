// What the public calls that bake share.
#pragma once

#include "api/app.h"
#include "world/describe.h"

// Checks the app, which may be null, the options and the caller's report, and fills in `options`.
bool check_bake_call(lx_app *app, const lx_bake_options *given, lx_bake_options *options, const lx_bake_report *report);
bool write_report(lx_app *app, const lx_bake_report *whole, lx_bake_report *report); // `report` may be null.

// That a file can hold it as it is.
bool check_group_name(Context *cx, const char *what, const char name[LX_GROUP_NAME_SIZE]);
