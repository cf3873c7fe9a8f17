// A bake that runs beside a program's own loop, on a thread and a device of its own, a frame's worth of rays at a time.
#pragma once

#include "bake/bake.h"

typedef struct Stepping Stepping;

// The device on which an app's stepped bakes run. It is kept between them: opening or closing one stalls the driver.
typedef struct SecondDevice {
    Device *device;      // Null until it is needed, and after it has been lost.
    Pool *pool;          // The bakes' own threads. Null until it is needed.
    Stepping *cancelled; // A bake that may still be using those, or null.
} SecondDevice;

bool second_device_open(Context *cx, SecondDevice *second, DeviceChoice choice);
void second_device_wait(SecondDevice *second); // For a cancelled bake.
void second_device_close(SecondDevice *second);

// `second` is the bake's until it has been freed. `sky` is the image of the world's environment, or null.
Stepping *stepping_create(Context *cx, SecondDevice *second, DeviceChoice choice, const Image *sky,
                          const lx_bake_options *options);

// Starts its thread, which first has `describe` fill an empty description. That is called once, unless this fails.
typedef bool (*DescribeScene)(Context *cx, void *user, SceneDesc *desc);
bool stepping_start(Context *cx, Stepping *stepping, DescribeScene describe, void *user);

// Lets one more frame of work begin, unless too many are under way. It never waits. Where the program draws between
// steps, the work begins once its next frame is drawn, and so fills the time for which the device would be idle.
void stepping_step(Stepping *stepping);
void stepping_note_drawn(Stepping *stepping); // Accepts null.
lx_bake_progress stepping_progress(Stepping *stepping);

// Lets the rest run at full speed, and waits for it. Returns its result, whose contents the caller may take, or null if
// it has failed. It may be called again.
BakeResult *stepping_finish(Context *cx, Stepping *stepping, lx_bake_report *report);

// Frees it. One that is still running stops in the background, unless it has files that the program may want next.
// Accepts null.
void stepping_free(Stepping *stepping);
