// A baked file, in the forms that other engines read. docs/engines.md describes them.
#pragma once

#include "asset/model.h"

#include <luxel/export.h>

bool export_baked(Context *cx, ModelAsset *model, const char *path, const lx_export_options *options,
                  lx_export_report *report);
