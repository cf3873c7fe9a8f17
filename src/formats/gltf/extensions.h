// Which of glTF's extensions Luxel reads.
#pragma once

#include "formats/gltf/json.h"

// Refuses a file that requires an extension which Luxel does not read, by name and with what to do.
bool gltf_check_required_extensions(Context *cx, Json root);

// One warning for all the extensions that a file uses, and that Luxel passes over.
void gltf_warn_of_extensions(Context *cx, const char *path, Json root);

// The JSON pointer that KHR_animation_pointer gives an animation's channel, or "".
const char *gltf_channel_pointer(Json channel);

// Splits a pointer into the list at `path`: for "/nodes/3/scale" and "nodes", it gives 3 and returns "scale". Null if
// the pointer leads elsewhere.
const char *gltf_pointer_within(const char *pointer, const char *path, uint32_t *index);
