// luxel export.
#include "commands.h"

// From the last stage on, files are being written.
static bool on_progress(void *run, const char *stage, float fraction) {
    if (fraction == 1) handle_interrupts(INTERRUPTS_WAIT);
    return run_progress(run, stage, fraction);
}

static void report_sizes(Run *run, const lx_export_report *report) {
    const struct {
        const char *name;
        uint64_t bytes;
    } sizes[] = {{"geometry", report->geometry_bytes},
                 {"textures", report->texture_bytes},
                 {"lightmaps", report->lightmap_bytes},
                 {"probes", report->probe_bytes},
                 {"sky", report->sky_bytes},
                 {"json", report->json_bytes},
                 {"other", report->other_bytes},
                 {"total", report->total_bytes}};
    json_t *bytes = json_object();
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        json_object_set_new(bytes, sizes[i].name, json_integer((json_int_t)sizes[i].bytes));
        if (sizes[i].bytes) note(run, "  %-10s %10ju bytes", sizes[i].name, (uintmax_t)sizes[i].bytes);
    }
    json_object_set_new(run->report, "export",
                        json_pack("{s:I, s:f, s:o}", "files", (json_int_t)report->files, "exposure",
                                  (double)report->exposure, "bytes", bytes));
}

bool run_export(Run *run) {
    const Options *given = run->options;
    double started_at = os_clock_seconds();
    lx_model_asset baked = lx_load_model(run->app, given->scene);
    if (!CREATED(run, baked) || !files_check_clashes(run->files)) return false;
    report_seconds(run, "load", os_clock_seconds() - started_at);

    lx_export_options options = given->export;
    options.progress = on_progress;
    options.progress_user = run;
    lx_export_report report = LX_DESC(lx_export_report);
    started_at = os_clock_seconds();
    if (!succeeded(run, lx_export_baked(run->app, baked, given->output, &options, &report))) return false;
    report_seconds(run, "export", os_clock_seconds() - started_at);
    if (report.exposure > 0 && !GIVEN(given, export.exposure))
        note(run, "Light is exposed by %.3g; --exposure chooses another factor", report.exposure);
    note(run, "Wrote %s", given->output);
    report_sizes(run, &report);
    return true;
}

bool check_export_usage(const Options *options) {
    const lx_export_options *wanted = &options->export;
    bool pages = wanted->form == LX_EXPORT_FORM_PAGES, unlit = wanted->form == LX_EXPORT_FORM_UNLIT;
    bool materials = unlit || wanted->form == LX_EXPORT_FORM_LIGHTMAP || wanted->form == LX_EXPORT_FORM_ENGINE;
    if (pages == has_extension(options->output, ".glb"))
        return fail_with("-o %s: --form pages writes a folder, and every other form a .glb file", options->output);
    if (GIVEN(options, export.page_format) && !pages) return fail_with("--page-format needs --form pages");
    if (GIVEN(options, export.mip_levels) && wanted->page_format != LX_PAGE_FORMAT_BC6H &&
        wanted->page_format != LX_PAGE_FORMAT_ASTC)
        return fail_with("--mip-levels needs --page-format bc6h or astc");
    if (GIVEN(options, export.short_indices) && !materials && wanted->form != LX_EXPORT_FORM_OCCLUSION)
        return fail_with("--short-indices needs --form lightmap, unlit, engine or occlusion");
    if (GIVEN(options, export.detail) && !unlit) return fail_with("--detail needs --form unlit");
    if (GIVEN(options, export.tone_map) && !unlit) return fail_with("--tone-map needs --form unlit");
    if (GIVEN(options, export.exposure) && !materials && wanted->page_format != LX_PAGE_FORMAT_PNG)
        return fail_with("--exposure needs --form lightmap, unlit or engine, or --page-format png");
    return true;
}
