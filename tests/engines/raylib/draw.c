// usage: draw ENGINES WIDTH HEIGHT STEP...
// Draws levels from their cameras, with an exposure of 1. The steps are those of ../godot/draw.gd.
#include "luxel_raylib.h"

#include <raymath.h>
#include <stdlib.h>
#include <string.h>

typedef struct State {
    const char *engines;
    LuxelLevel *level;
    LuxelView view;
    LuxelObject ball;
    bool has_own_ball;
} State;

static bool show(State *state, const char *path) {
    luxel_unload(state->level);
    state->level = luxel_load(path, state->engines);
    if (state->level) state->view = luxel_first_view(state->level);
    state->view.exposure = 1;
    state->has_own_ball = false;
    return state->level;
}

static bool save_picture(const State *state, const char *path) {
    BeginDrawing();
    luxel_draw(state->level, state->view, &state->ball, state->has_own_ball);
    Image picture = LoadImageFromScreen();
    EndDrawing();
    bool saved = ExportImage(picture, path);
    UnloadImage(picture);
    return saved;
}

static bool take_step(State *state, char *step) {
    if (IsFileExtension(step, ".glb")) return show(state, step);
    if (IsFileExtension(step, ".png")) return save_picture(state, step);
    if (strcmp(step, "own-ball") == 0) {
        state->has_own_ball = true;
        return luxel_place_node(state->level, "ball", MatrixTranslate(0, -100, 0));
    }
    if (strcmp(step, "no-shadow-maps") == 0) {
        state->view.shadow_distance = 0;
        return true;
    }
    char *next = step + strcspn(step, "@="), kind = *next;
    if (!kind) return false;
    *next = 0;
    float v[3];
    for (int i = 0; i < 3; i++) v[i] = strtof(next + 1, &next);
    if (kind == '=') return luxel_set_group_weight(state->level, step, (Vector3){v[0], v[1], v[2]});
    state->ball.transform = MatrixTranslate(v[0], v[1], v[2]);
    return state->has_own_ball || luxel_place_node(state->level, step, state->ball.transform);
}

int main(int argc, char **argv) {
    if (argc < 5) return 2;
    SetTraceLogLevel(LOG_WARNING);
    InitWindow(TextToInteger(argv[2]), TextToInteger(argv[3]), "Luxel");
    State state = {argv[1], .ball.model = LoadModelFromMesh(GenMeshSphere(0.3f, 32, 64))};
    state.ball.model.materials[0].maps[MATERIAL_MAP_ALBEDO].color = (Color){231, 231, 231, 255};
    state.ball.model.materials[0].maps[MATERIAL_MAP_ROUGHNESS].value = 0.6f;
    bool done = true;
    for (int i = 4; done && i < argc; i++) done = take_step(&state, argv[i]);
    luxel_unload(state.level);
    UnloadModel(state.ball.model);
    CloseWindow();
    return !done;
}
