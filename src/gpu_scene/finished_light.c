#include "gpu_scene/finished_light.h"

#include "gpu_scene/store.h"

bool gpu_scene_take_finished_pages(Context *cx, GpuScene *scene, const BakedLighting *lighting) {
    SceneStore *store = scene->store;
    for (size_t i = 0; i < store->pages.count; i++) {
        const LightmapPage *source = &lighting->pages[i];
        Page *page = &store->pages.at[i];
        page->scale = source->scale;
        if (!scene_borrow(cx, scene, lighting, source->light, 8 * (size_t)page->width * page->height, &page->light))
            return false;
    }
    table_mark_all_dirty(&store->page_table);
    return true;
}
