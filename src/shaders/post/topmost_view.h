// Which of a frame's views a pixel shows.
#ifndef SHADERS_POST_TOPMOST_VIEW_H
#define SHADERS_POST_TOPMOST_VIEW_H

#include "shaders/frame/camera.h"

// NONE outside them all.
FN uint topmost_view(ViewAddress views, uint count, uint x, uint y) {
    uint found = NONE;
    for (uint i = 0u; i < count; i++)
        if (x - AT(views, i).left < AT(views, i).width && y - AT(views, i).top < AT(views, i).height) found = i;
    return found;
}

#endif
