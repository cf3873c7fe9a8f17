// The buffers and the state of a frame's denoiser. See shaders/temporal/denoiser.h.
#pragma once

#include "device/device.h"
#include "shaders/layout/signals.h"

#define CONVERGED_FRAMES 32 // The longest history. After so many still frames, more would gain nothing.

typedef struct SignalState {
    Buffer samples, surfaces, history, planes;
    bool has_history;
} SignalState;

// All zeros is one that has seen nothing.
typedef struct Denoiser {
    SignalState signals[SIGNALS];
    Buffer root, present, edge_surfaces; // Of Signals.
    Signals sent_root;
    Buffer changes;
    uint64_t light_revision;      // The sync's, at the latest frame.
    uint32_t frames_since_change; // Of that.
    bool has_noise;               // That frame left a history, to which the next would add.
} Denoiser;

struct Frame;

// Whether a frame may have noise, and the memory to be rid of it.
bool denoiser_suits(const struct Frame *frame);

uint64_t denoiser_bytes(const struct Frame *frame); // What it takes, if it does suit, but for scratch memory.

// Readies the buffers that shading is to fill, and sets `signals` to their address.
bool denoiser_begin(Context *cx, struct Frame *frame, SignalsAddress *signals);
void denoiser_free(Denoiser *denoiser);

// Makes room ahead for a real-time frame that traces all of its light, if that would fit.
bool denoiser_reserve(Context *cx, struct Frame *frame);
