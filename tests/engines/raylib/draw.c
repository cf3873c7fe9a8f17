// usage: draw LEVEL.glb ENGINES WIDTH HEIGHT STEP...
// Draws a level from its camera, with an exposure of 1. The steps are taken in order:
//
//     NAME.png        Saves a picture.
//     NODE@X,Y,Z      Moves a node.
//     GROUP=R,G,B     Sets a light group's weight.
#include "luxel_raylib.h"

#include <raymath.h>
#include <stdlib.h>
#include <string.h>

static bool save_picture(LuxelLevel *level, const char *path) {
    LuxelView view = luxel_first_view(level);
    view.exposure = 1;
    BeginDrawing();
    luxel_draw(level, view, NULL, 0);
    Image picture = LoadImageFromScreen();
    EndDrawing();
    bool saved = ExportImage(picture, path);
    UnloadImage(picture);
    return saved;
}

static bool take_step(LuxelLevel *level, char *step) {
    if (IsFileExtension(step, ".png")) return save_picture(level, step);
    char *next = step + strcspn(step, "@="), kind = *next;
    *next = 0;
    float v[3];
    for (int i = 0; i < 3; i++) v[i] = strtof(next + 1, &next);
    return kind == '@' ? luxel_place_node(level, step, MatrixTranslate(v[0], v[1], v[2]))
                       : luxel_set_group_weight(level, step, (Vector3){v[0], v[1], v[2]});
}

int main(int argc, char **argv) {
    if (argc < 5) return 2;
    SetTraceLogLevel(LOG_WARNING);
    InitWindow(TextToInteger(argv[3]), TextToInteger(argv[4]), "Luxel");
    LuxelLevel *level = luxel_load(argv[1], argv[2]);
    bool done = level;
    for (int i = 5; done && i < argc; i++) done = take_step(level, argv[i]);
    luxel_unload(level);
    CloseWindow();
    return !done;
}
