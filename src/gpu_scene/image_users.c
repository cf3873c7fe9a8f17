#include "gpu_scene/image_users.h"

#include "shaders/layout/math.h"

uint32_t image_users_first(const ImageUsers *users, const Image *image) {
    _Static_assert(MAP_ABSENT == NONE, "an absent list is an empty one");
    return map_get(&users->first_by_image, pointer_key(image));
}

bool image_users_add(Context *cx, ImageUsers *users, const Image *image, uint32_t instance) {
    while (users->links.count <= instance)
        if (!array_push(cx, &users->links, (ImageLink){0})) return false;
    uint32_t next = image_users_first(users, image);
    if (!map_put(cx, &users->first_by_image, pointer_key(image), instance)) return false;
    users->links.at[instance] = (ImageLink){image, NONE, next};
    if (next != NONE) users->links.at[next].previous = instance;
    users->count++;
    return true;
}

void image_users_remove(ImageUsers *users, uint32_t instance) {
    if (instance >= users->links.count || !users->links.at[instance].image) return;
    ImageLink link = users->links.at[instance];
    users->links.at[instance].image = NULL;
    users->count--;
    if (link.next != NONE) users->links.at[link.next].previous = link.previous;
    if (link.previous != NONE)
        users->links.at[link.previous].next = link.next;
    else if (link.next != NONE)
        map_replace(&users->first_by_image, pointer_key(link.image), link.next);
    else
        map_remove(&users->first_by_image, pointer_key(link.image));
}

void image_users_free(ImageUsers *users) {
    map_free(&users->first_by_image);
    array_free(&users->links);
}
