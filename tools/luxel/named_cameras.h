// The file's cameras, by name and by number.
#pragma once

#include "run.h"

// The one that --camera names, or else the main camera, which may be null. A wrong name fails, and lists the others.
bool choose_camera(Run *run, lx_entity *camera);

// The scene's cameras in order, starting from and ending with null.
lx_entity next_camera(Run *run, lx_entity previous);

// Its node's name, and its own if that differs.
typedef struct CameraLabel {
    char text[160];
} CameraLabel;
CameraLabel camera_label(Run *run, lx_entity camera);
