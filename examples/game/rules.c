// Walking, digging, fighting and scoring. Raycasts are all the physics that there is.
#include "game.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const float METERS_A_SECOND = 2, MINER_RADIUS = 0.3f, REACH = 0.7f, KNEES = 0.35f, CHEST = 0.75f;
enum { LAMP_POINTS = 50, BLOW_POINTS = 10, HOLE_RADIUS = 6, HOLE_HEIGHT = 20 }; // The hole's are in cells.

static bool is_not_miner(void *user, lx_entity entity) {
    const Game *game = user;
    return !LX_IS_SAME(entity, game->miner);
}

// What lies within `length` of the miner at some height, ahead of the middle or of either shoulder.
static lx_hit look_ahead(Game *game, float height, float length) {
    lx_vec3 at = game->position, ahead = game->facing;
    lx_hit nearest = LX_DESC(lx_hit);
    for (int side = -1; side <= 1; side++) {
        float across = 0.7f * MINER_RADIUS * (float)side;
        lx_ray ray = {{at.x + across * ahead.z, height, at.z - across * ahead.x}, ahead, length};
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
    if (!LX_IS_NULL(look_ahead(game, KNEES, MINER_RADIUS + step).entity)) return;
    game->position.x += step * game->facing.x;
    game->position.z += step * game->facing.z;
}

// Takes a round shaft out of the wall, about the cell that the pick strikes.
static void dig(Game *game) {
    lx_hit hit = look_ahead(game, KNEES, REACH);
    if (!LX_IS_SAME(hit.entity, game->wall)) return;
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

// The first blow wounds a golem, and the second takes its arm.
static void strike_golems(Game *game) {
    lx_hit hit = look_ahead(game, CHEST, REACH);
    for (Golem *golem = game->golems; golem < game->golems + GOLEMS; golem++) {
        if (!LX_IS_SAME(hit.entity, golem->body) || golem->blows == 2) continue;
        game->blows++;
        if (++golem->blows == 1)
            lx_wound_volume(game->app, golem->body,
                            &LX_DESC(lx_wound, .center = hit.cell, .radius = 2.5f, .rim_slot = FLESH));
        else
            golem->arm = lx_sever_limb(game->app, golem->body, LEFT_ARM, FLESH);
    }
}

// A severed arm tips over as it falls, until it lies on the floor.
static void drop_arms(Game *game, float seconds) {
    for (const Golem *golem = game->golems; golem < game->golems + GOLEMS; golem++) {
        lx_vec3 at;
        if (LX_IS_NULL(golem->arm) || lx_get_position(game->app, golem->arm, &at) || at.y <= 0.06f) continue;
        at = (lx_vec3){at.x, fmaxf(at.y - 3 * seconds, 0.06f), at.z + seconds};
        lx_set_position(game->app, golem->arm, at);
        lx_set_rotation(game->app, golem->arm, lx_quat_from_axis((lx_vec3){1, 0, 0}, 100 * at.y - 96));
    }
}

// The clip, and not a timer, says when the pick lands.
static void animate(Game *game, Input input, float seconds) {
    uint32_t clip = input.dig ? DIG : input.x != 0 || input.z != 0 ? WALK : IDLE, count = 0;
    if (clip != game->clip)
        lx_set_animator(game->app, game->miner, &LX_DESC(lx_animator, .clip = clip, .fade_seconds = 0.15f));
    game->clip = clip;
    lx_animate(game->app, seconds);
    const lx_animation_event *events = NULL;
    lx_get_animation_events(game->app, &events, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(events[i].name, "strike") != 0 || events[i].weight < 0.5f) continue;
        dig(game);
        strike_golems(game);
    }
}

// Each lamp drives off some of the rain. lx_animate() carries the change on, and dries the floor when the last is lit.
void set_weather(const Game *game, float change_seconds) {
    float unlit = 1 - (float)game->lamps_lit / LAMPS;
    lx_set_weather(game->app, &LX_DESC(lx_weather_desc, .cloud = unlit, .rain = 0.6f * unlit, .wind = 0.3f * unlit,
                                       .change_seconds = change_seconds));
}

static void light_lamps(Game *game) {
    for (const Lamp *lamp = game->lamps; lamp < game->lamps + LAMPS; lamp++) {
        bool lit = false;
        lx_get_active(game->app, lamp->flame, &lit);
        if (lit || hypotf(lamp->position.x - game->position.x, lamp->position.z - game->position.z) > REACH) continue;
        lx_set_active(game->app, lamp->flame, true);
        game->lamps_lit++;
        set_weather(game, 4);
    }
}

void advance_game(Game *game, Input input, float seconds) {
    walk(game, input, seconds);
    animate(game, input, seconds);
    drop_arms(game, seconds);
    light_lamps(game);

    lx_vec3 at = game->position;
    lx_set_position(game->app, game->miner, at);
    lx_look_at(game->app, game->miner, (lx_vec3){at.x + game->facing.x, 0, at.z + game->facing.z}, (lx_vec3){0, 1, 0});
}

int score_of(const Game *game) { return game->gold + BLOW_POINTS * game->blows + LAMP_POINTS * game->lamps_lit; }

void draw_score(const Game *game, float screen_height) {
    char line[80];
    snprintf(line, sizeof line, "Score %d   Lamps %d/%d%s", score_of(game), game->lamps_lit, LAMPS,
             game->lamps_lit == LAMPS ? "   All lit!" : "");
    float size = screen_height / 14;
    lx_draw_text(game->app, &LX_DESC(lx_text, .text = line, .size_pixels = size, .top_left = {size / 2, size / 4}));
}
