// Cellar: dig through a wall of earth, take its gold, get past the golems, and light the lamps to end the rain.
//
// level.c and figures.c build the world, and rules.c changes it. play.c gives them a window and keys, and replay.c a
// script.
#pragma once

#include <luxel/luxel.h>

enum { LAMPS = 3, GOLEMS = 3 };
enum { EARTH = 1, CLAY, GOLD }; // The wall's palette.

// A figure's bones and clips, and the slot of its palette that a wound shows.
enum { BODY, HEAD, LEFT_ARM, RIGHT_ARM, LEFT_THIGH, RIGHT_THIGH, LEFT_SHIN, RIGHT_SHIN };
enum { IDLE, WALK, DIG };
enum { FLESH = 1 };

typedef struct Lamp {
    lx_entity flame; // Inactive until it is lit.
    lx_vec3 position;
} Lamp;

typedef struct Golem {
    lx_entity body, arm; // The arm is null until it is severed.
    int blows;
} Golem;

typedef struct Game {
    lx_app *app;
    lx_entity miner, wall;
    lx_voxels earth;
    Lamp lamps[LAMPS];
    Golem golems[GOLEMS];

    lx_vec3 position, facing; // The miner's.
    uint32_t clip;
    int gold, blows, lamps_lit;
} Game;

typedef struct Input {
    float x, z; // Which way to walk.
    bool dig;
} Input;

lx_voxels create_figure(lx_app *app, bool is_miner); // Or else a golem. It is 22 cells high.

// Makes the app, builds the level and bakes it. Whatever happens, end with close_game().
bool open_game(Game *game, uint32_t width, uint32_t height);

// Prints the last error, if there has been one, and returns the program's exit status.
int close_game(Game *game);

void set_weather(const Game *game, float change_seconds); // As the lamps that are lit have it.
void advance_game(Game *game, Input input, float seconds);
int score_of(const Game *game);
void draw_score(const Game *game, float screen_height); // Into the overlay.
