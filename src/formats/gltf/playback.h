// Animators and the events of clips, out and back in. See docs/file-format.md.
#pragma once

#include "asset/clip.h"
#include "formats/gltf/save/writer.h"

// `first_clip` is the file's number for the model's first clip. A volume's clips are its grid's, and are not checked.
void write_animator(Writer *writer, json_t *object, const Animator *animator, uint32_t first_clip);
bool read_animator(Context *cx, Json object, uint32_t clip_count, Animator *animator);

// As the member "events" of `object`. Reading fills an empty list, in order of time.
void write_clip_events(Writer *writer, json_t *object, const lx_clip_event *events, size_t count);
bool read_clip_events(Context *cx, Json object, float seconds, ClipEvents *events);

bool read_short_name(Context *cx, Json object, char name[32]); // Its member "name".
