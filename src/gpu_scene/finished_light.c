#include "gpu_scene/finished_light.h"

#include "gpu_scene/store.h"

bool gpu_scene_show_finished_light(Context *cx, GpuScene *scene, BakedLighting *lighting) {
    SceneStore *store = scene->store;
    for (size_t i = 0; i < store->pages.count; i++) {
        const LightmapPage *source = &lighting->pages[i];
        Page *page = &store->pages.at[i];
        page->scale = source->scale;
        if (!scene_borrow(cx, scene, lighting, source->light, 8 * (size_t)page->width * page->height, &page->light))
            return false;
    }
    table_mark_all_dirty(&store->page_table);
    ProbeInstance probes = {lighting, AFFINE_IDENTITY};
    return scene_set_probes(cx, scene, &(SceneDesc){.probes = {&probes, 1, 1}}) && scene_commit(cx, scene);
}
