// Implements include/luxel/export.h.
#include "export/export.h"
#include "api/app.h"
#include "export/repack.h"

#define MAX_DETAIL 16

static bool read_options(Context *cx, const lx_export_options *given, lx_export_options *whole) {
    if (!READ_DESCRIPTOR(cx, lx_export_options, given, whole)) return false;
    const lx_export_options options = *whole;
    return CHECK_ENUM(cx, options.form, LX_EXPORT_FORM_OCCLUSION) &&
           CHECK_ENUM(cx, options.page_format, LX_PAGE_FORMAT_ASTC) &&
           (!options.mip_levels || CHECK_RANGE(cx, options.mip_levels, 1, MAX_MIP_LEVELS)) &&
           (options.exposure == 0 || CHECK_RANGE(cx, options.exposure, 1 / LARGEST, LARGEST)) &&
           CHECK_ENUM(cx, options.tone_map, LX_TONE_MAP_AGX) && CHECK_RANGE(cx, options.detail, 1, MAX_DETAIL);
}

lx_status lx_export_baked(lx_app *app, lx_model_asset baked, const char *path, const lx_export_options *given,
                          lx_export_report *report) {
    const RegistryEntry *entry = app ? FIND(app, models, baked) : NULL;
    if (!entry) return status_of(app, false);
    Context *cx = &app->cx;
    lx_export_options options;
    lx_export_report whole;
    return status_of(app, CHECK_POINTER(cx, path) && read_options(cx, given, &options) &&
                              (!report || CHECK_RESULT(cx, lx_export_report, report)) &&
                              export_baked(cx, entry->asset, path, &options, &whole) &&
                              (!report || WRITE_RESULT(cx, lx_export_report, &whole, report)));
}
