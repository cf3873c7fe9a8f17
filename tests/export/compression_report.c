// usage: compression_report BAKED.glb FOLDER bc6h|astc [painted]
// Exports compressed pages to FOLDER, and prints each level's errors. `painted` first gives each chart one colour.
#include "support/compressed_pages.h"

#include "export/export.h"
#include "formats/gltf.h"

#include <stdio.h>

static void print_errors(const char *name, Errors errors) {
    printf("  %-8s %8zu points: median %.2f %%, 95th percentile %.2f %%, 99th %.2f %%, worst %.3g %%\n", name,
           errors.count, 100 * errors.median, 100 * errors.p95, 100 * errors.p99, 100 * errors.worst);
}

static bool report(Context *cx, char **arguments) {
    lx_export_options options = LX_DESC(lx_export_options, .form = LX_EXPORT_FORM_PAGES);
    options.page_format = strcmp(arguments[3], "astc") != 0 ? LX_PAGE_FORMAT_BC6H : LX_PAGE_FORMAT_ASTC;
    HELD ModelAsset *baked = gltf_load(cx, arguments[1], NULL);
    if (baked && baked->lighting && arguments[4]) paint_charts(cx, baked);
    if (!baked || !export_baked(cx, baked, arguments[2], &options, &(lx_export_report){0})) return false;
    printf("Before compression:\n");
    print_errors("surface", measure_level(cx, baked, arguments[2], UNCOMPRESSED).surface);
    for (uint32_t level = 0; level < exported_levels(arguments[2]); level++) {
        LevelErrors errors = measure_level(cx, baked, arguments[2], level);
        printf("Level %u. The brightest fetch on a black side is %g.\n", level, errors.leak);
        print_errors("surface", errors.surface);
        print_errors("blocks", errors.blocks);
        print_errors("seams", errors.seams);
    }
    return true;
}

int main(int count, char **arguments) {
    Context cx;
    if (count < 4 || !context_open(&cx, &LX_DESC(lx_app_desc))) return 2;
    bool done = report(&cx, arguments);
    if (!done) fprintf(stderr, "%s\n", cx.error.message);
    context_close(&cx);
    return !done;
}
