#include "daylight.h"

#include "vector.h"

static lx_vec3 clear_sky_nits(lx_vec3 direction, lx_vec3 toward_sun) {
    const lx_vec3 zenith = {0.2f, 0.38f, 0.8f}, horizon = {0.74f, 0.82f, 0.92f}, ground = {0.3f, 0.29f, 0.27f};
    const lx_vec3 aureole = {0.9f, 0.75f, 0.5f};
    lx_vec3 sky = mix(zenith, horizon, expf(-4 * fmaxf(direction.y, 0)));
    sky = add(sky, times(aureole, expf(8 * (dot(direction, toward_sun) - 1))));
    return mix(sky, ground, 1 - expf(12 * fminf(direction.y, 0)));
}

lx_texture create_clear_sky(lx_app *app, lx_vec3 toward_sun) {
    enum { WIDTH = 64, HEIGHT = 128 }; // It changes fastest across the horizon.
    lx_vec4 pixels[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            float down = 180 * RADIANS_PER_DEGREE * ((float)row + 0.5f) / HEIGHT;
            float round = 360 * RADIANS_PER_DEGREE * (((float)column + 0.5f) / WIDTH - 0.5f);
            lx_vec3 direction = {sinf(down) * cosf(round), cosf(down), sinf(down) * sinf(round)};
            lx_vec3 nits = clear_sky_nits(direction, normalize(toward_sun));
            pixels[row][column] = (lx_vec4){nits.x, nits.y, nits.z, 1};
        }
    return lx_create_texture(app, &LX_DESC(lx_texture_desc, .name = "clear sky", .format = LX_PIXELS_RGBA32F,
                                           .pixels = pixels, .width = WIDTH, .height = HEIGHT));
}
