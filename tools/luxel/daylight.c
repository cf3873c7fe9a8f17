#include "daylight.h"

#include "vector.h"

static vec3 clear_sky_nits(vec3 direction, vec3 toward_sun) {
    const vec3 zenith = {0.2f, 0.38f, 0.8f}, horizon = {0.74f, 0.82f, 0.92f}, ground = {0.3f, 0.29f, 0.27f};
    const vec3 aureole = {0.9f, 0.75f, 0.5f};
    vec3 sky = mix(zenith, horizon, expf(-4 * fmaxf(direction[1], 0)));
    sky += aureole * expf(8 * (dot(direction, toward_sun) - 1));
    return mix(sky, ground, 1 - expf(12 * fminf(direction[1], 0)));
}

lx_texture create_clear_sky(lx_app *app, lx_vec3 toward_sun) {
    enum { WIDTH = 64, HEIGHT = 128 }; // It changes fastest across the horizon.
    lx_vec4 pixels[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            float down = 180 * RADIANS_PER_DEGREE * ((float)row + 0.5f) / HEIGHT;
            float round = 360 * RADIANS_PER_DEGREE * (((float)column + 0.5f) / WIDTH - 0.5f);
            vec3 direction = {sinf(down) * cosf(round), cosf(down), sinf(down) * sinf(round)};
            vec3 nits = clear_sky_nits(direction, normalize(from_public(toward_sun)));
            pixels[row][column] = (lx_vec4){nits[0], nits[1], nits[2], 1};
        }
    return lx_create_texture(app, &LX_DESC(lx_texture_desc, .name = "clear sky", .format = LX_PIXELS_RGBA32F,
                                           .pixels = pixels, .width = WIDTH, .height = HEIGHT));
}
