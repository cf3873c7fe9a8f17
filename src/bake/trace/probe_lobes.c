#include "bake/trace/probe_lobes.h"

#include <string.h>

#define FAINTEST_LOBE 0.08f // Of a probe's light. A bin has about half of that under a uniform sky.

static float luminance_of(LobeSums lobe) { return luminance(xyz(unpack4(lobe.light))); }

vec4 lobe_mean_direction(LobeSums lobe) { return unpack4(lobe.direction) / maxf(luminance_of(lobe), 1e-30f); }

// Ringing is mostly what band 4 would cancel, and that band of a von Mises-Fisher lobe falls as this power.
static float ringing_of(LobeSums lobe) { return luminance_of(lobe) * powf(length(xyz(lobe_mean_direction(lobe))), 10); }

static LobeSums joined(LobeSums a, LobeSums b) {
    return (LobeSums){pack4(unpack4(a.light) + unpack4(b.light)), pack4(unpack4(a.direction) + unpack4(b.direction))};
}

// A lobe starts as the bin that rings most, and takes in bins for as long as they make it ring nearly as much more as
// they rang alone. So a light that lies across the border of two bins is one lobe, and two lights stay two.
static LobeSums take_lobe(LobeSums bins[DIRECTION_BINS]) {
    LobeSums lobe = {0};
    for (;;) {
        uint32_t best = NONE;
        float before = ringing_of(lobe), best_gain = 0;
        for (uint32_t i = 0; i < DIRECTION_BINS; i++) {
            float gain = ringing_of(joined(lobe, bins[i])) - before;
            if (gain <= best_gain || gain < 0.5f * ringing_of(bins[i])) continue;
            best = i;
            best_gain = gain;
        }
        if (best == NONE) return lobe;
        lobe = joined(lobe, bins[best]);
        bins[best] = (LobeSums){0};
    }
}

void find_probe_lobes(const LobeSums bins[DIRECTION_BINS], LobeSums lobes[PROBE_LOBES]) {
    LobeSums left[DIRECTION_BINS];
    float total = 0;
    for (uint32_t i = 0; i < DIRECTION_BINS; i++) total += luminance_of(left[i] = bins[i]);
    memset(lobes, 0, PROBE_LOBES * sizeof *lobes);
    for (uint32_t i = 0; i < PROBE_LOBES; i++) {
        LobeSums lobe = take_lobe(left);
        if (!(ringing_of(lobe) > FAINTEST_LOBE * total)) return;
        lobes[i] = lobe;
    }
}
