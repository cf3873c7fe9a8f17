// Cellar: dig through a wall of earth, take its gold, and light the lamps beyond it.
//
// level.c builds the world and rules.c changes it. play.c gives them a window and keys, and replay.c a script.
#pragma once

#include <luxel/luxel.h>

enum { LAMPS = 3 };
enum { EARTH = 1, CLAY, GOLD }; // The wall's palette.

typedef struct Lamp {
    lx_entity flame; // Inactive until it is lit.
    lx_vec3 position;
} Lamp;

typedef struct Game {
    lx_app *app;
    lx_entity miner, wall;
    lx_voxels earth;
    Lamp lamps[LAMPS];

    lx_vec3 position, facing; // The miner's.
    float rest_seconds;       // Until the next swing of the pick.
    int gold, lamps_lit;
} Game;

typedef struct Input {
    float x, z; // Which way to walk.
    bool dig;
} Input;

// Makes the app, builds the level and bakes it. Whatever happens, end with close_game().
bool open_game(Game *game, uint32_t width, uint32_t height);

// Prints the last error, if there has been one, and returns the program's exit status.
int close_game(Game *game);

void advance_game(Game *game, Input input, float seconds);
int score_of(const Game *game);
void draw_score(const Game *game, float screen_height); // Into the overlay.
