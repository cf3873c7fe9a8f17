// Plays the game from a script, with no window. It checks the score after each move, and draws game.png on the way.
#include "game.h"

#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 360 };

static const struct {
    Input input;
    int ticks, score;
    const char *image;
} script[] = {
    {{1, 0, false}, 90, 0, NULL},            // The wall stops the miner,
    {{1, 0, true}, 36, 39, NULL},            // until it is dug through, which yields gold.
    {{1, 0, true}, 18, 59, NULL},            // Two blows wound a golem, and take its arm.
    {{0, 1, false}, 9, 59, NULL},            // Round it,
    {{1, 0.2f, false}, 14, 109, NULL},       // to the first lamp.
    {{1, -1, false}, 22, 159, NULL},         // The second.
    {{-1, 0.1f, false}, 4, 159, "game.png"}, // Back toward the golem.
    {{-0.3f, -1, false}, 30, 209, NULL},     // The third.
};

static bool follow_script(Game *game) {
    for (size_t move = 0; move < sizeof script / sizeof *script; move++) {
        for (int tick = 0; tick < script[move].ticks; tick++) advance_game(game, script[move].input, 1 / 30.0f);
        if (score_of(game) != script[move].score) {
            fprintf(stderr, "after move %zu the score is %d, not %d\n", move + 1, score_of(game), script[move].score);
            return false;
        }
        if (!script[move].image) continue;
        draw_score(game, HEIGHT);
        if (lx_render(game->app) || lx_save_screenshot(game->app, script[move].image)) return false;
    }
    return true;
}

int main(void) {
    Game game;
    bool passed = open_game(&game, WIDTH, HEIGHT) && follow_script(&game);
    return close_game(&game) || !passed;
}
