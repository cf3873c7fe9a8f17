// Walking, digging and scoring. Raycasts are all the physics that there is.
#include "game.h"

#include <math.h>
#include <stdio.h>

static const float METERS_A_SECOND = 2, MINER_RADIUS = 0.3f, REACH = 0.7f, SWING_SECONDS = 0.28f;
enum { LAMP_POINTS = 50, HOLE_RADIUS = 6, HOLE_HEIGHT = 20 }; // The hole's are in cells.

static bool is_not_miner(void *user, lx_entity entity) {
    const Game *game = user;
    lx_entity parent = {0};
    lx_get_parent(game->app, entity, &parent);
    return !LX_IS_SAME(parent, game->miner);
}

// What lies within `length` of the miner's knees, ahead of the middle or of either shoulder.
static lx_hit look_ahead(Game *game, float length) {
    lx_vec3 at = game->position, ahead = game->facing;
    lx_hit nearest = LX_DESC(lx_hit);
    for (int side = -1; side <= 1; side++) {
        float across = 0.7f * MINER_RADIUS * (float)side;
        lx_ray ray = {{at.x + across * ahead.z, 0.35f, at.z - across * ahead.x}, ahead, length};
        lx_hit hit = LX_DESC(lx_hit);
        lx_raycast(game->app, ray, &LX_DESC(lx_pick_options, .filter = is_not_miner, .filter_user = game), &hit);
        if (LX_IS_NULL(hit.entity)) continue;
        nearest = hit;
        length = hit.distance;
    }
    return nearest;
}

static void walk(Game *game, Input input, float seconds) {
    float push = hypotf(input.x, input.z), step = METERS_A_SECOND * seconds;
    if (push == 0) return;
    game->facing = (lx_vec3){input.x / push, 0, input.z / push};
    if (!LX_IS_NULL(look_ahead(game, MINER_RADIUS + step).entity)) return;
    game->position.x += step * game->facing.x;
    game->position.z += step * game->facing.z;
}

// Takes a round shaft out of the wall, about the cell that the pick strikes.
static void dig(Game *game) {
    lx_hit hit = look_ahead(game, REACH);
    if (!LX_IS_SAME(hit.entity, game->wall)) return;
    game->rest_seconds = SWING_SECONDS;
    for (int x = -HOLE_RADIUS; x <= HOLE_RADIUS; x++)
        for (int z = -HOLE_RADIUS; z <= HOLE_RADIUS; z++)
            for (int y = 0; y < HOLE_HEIGHT && x * x + z * z < HOLE_RADIUS * HOLE_RADIUS; y++) {
                lx_cell cell = {hit.cell.x + x, y, hit.cell.z + z};
                uint8_t slot = 0;
                lx_get_voxel(game->app, game->earth, cell, &slot);
                game->gold += slot == GOLD;
                lx_set_voxel(game->app, game->earth, cell, 0);
            }
}

static void light_lamps(Game *game) {
    for (const Lamp *lamp = game->lamps; lamp < game->lamps + LAMPS; lamp++) {
        bool lit = false;
        lx_get_active(game->app, lamp->flame, &lit);
        if (lit || hypotf(lamp->position.x - game->position.x, lamp->position.z - game->position.z) > REACH) continue;
        lx_set_active(game->app, lamp->flame, true);
        game->lamps_lit++;
    }
}

void advance_game(Game *game, Input input, float seconds) {
    walk(game, input, seconds);
    game->rest_seconds -= seconds;
    if (input.dig && game->rest_seconds <= 0) dig(game);
    light_lamps(game);

    lx_vec3 at = game->position;
    lx_set_position(game->app, game->miner, at);
    lx_look_at(game->app, game->miner, (lx_vec3){at.x + game->facing.x, 0, at.z + game->facing.z}, (lx_vec3){0, 1, 0});
}

int score_of(const Game *game) { return game->gold + LAMP_POINTS * game->lamps_lit; }

void draw_score(const Game *game, float screen_height) {
    char line[80];
    snprintf(line, sizeof line, "Score %d   Lamps %d/%d%s", score_of(game), game->lamps_lit, LAMPS,
             game->lamps_lit == LAMPS ? "   All lit!" : "");
    float size = screen_height / 14;
    lx_draw_text(game->app, &LX_DESC(lx_text, .text = line, .size_pixels = size, .top_left = {size / 2, size / 4}));
}
