// Reads any bytes as an IES file. In every direction its web must give a value from 0 to 1.
#include "fuzz.h"

#include "formats/ies.h"

#include "shaders/light/photometric_web.h"
#include "shaders/sampling/warps.h"

static Context context;

__attribute__((constructor)) static void start(void) { open_small_context(&context); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { DIRECTIONS = 32 };
    size_t live_bytes = mem_live_bytes(&context);
    context.error = (lx_error){0};

    LightProfile *profile = ies_decode(&context, (Span){data, size});
    REQUIRE(profile || context.error.status != LX_OK);
    REQUIRE(!profile || (isfinite(profile->lumens) && isfinite(profile->spread_radians)));
    for (uint32_t i = 0; profile && i < DIRECTIONS; i++) {
        float value = web_value(profile->web.at, fibonacci_sphere(i, DIRECTIONS));
        REQUIRE(value >= 0 && value <= 1.0001f);
        REQUIRE(isfinite(light_profile_candela(profile, fibonacci_sphere(i, DIRECTIONS))));
    }
    release(profile);
    REQUIRE(mem_live_bytes(&context) == live_bytes);
    return 0;
}
