// Lists instances by the one image that each has, so that an edit of an image visits only its own.
#pragma once

#include "asset/image.h"
#include "base/array.h"
#include "base/map.h"

typedef struct ImageLink {
    const Image *image;      // Only its address counts. Null for an instance that is in no list.
    uint32_t previous, next; // Or NONE.
} ImageLink;

// All zeros is an empty one.
typedef struct ImageUsers {
    Map first_by_image;
    ARRAY(ImageLink) links; // By instance.
    size_t count;
} ImageUsers;

bool image_users_add(Context *cx, ImageUsers *users, const Image *image, uint32_t instance); // It is in no list.
void image_users_remove(ImageUsers *users, uint32_t instance);                               // If it is in one.
uint32_t image_users_first(const ImageUsers *users, const Image *image);                     // Or NONE.
void image_users_free(ImageUsers *users);
