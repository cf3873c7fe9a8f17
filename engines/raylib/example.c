// usage: example LEVEL.glb [FRAMES PICTURE.png]
// Flies through a level, behind a ball that the probes light. With a number of frames, it saves the last and ends.
#include "luxel_raylib.h"

#include <raymath.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 2 && argc != 4) {
        fprintf(stderr, "usage: %s LEVEL.glb [FRAMES PICTURE.png]\n", argv[0]);
        return 2;
    }
    SetTraceLogLevel(LOG_WARNING);
    SetConfigFlags(FLAG_VSYNC_HINT | FLAG_WINDOW_RESIZABLE);
    InitWindow(960, 540, "Luxel");
    LuxelLevel *level = IsWindowReady() ? luxel_load(argv[1], LUXEL_ENGINES) : NULL;
    if (!level) return 1;

    LuxelView view = luxel_first_view(level);
    LuxelObject ball = {.model = LoadModelFromMesh(GenMeshSphere(0.2f, 24, 48))};
    ball.model.materials[0].maps[MATERIAL_MAP_ALBEDO].color = LIGHTGRAY;
    ball.model.materials[0].maps[MATERIAL_MAP_ROUGHNESS].value = 0.4f;
    bool off[9] = {0};
    long frames = argc == 4 ? strtol(argv[2], NULL, 10) : 0;

    for (long frame = 1; !WindowShouldClose(); frame++) {
        if (IsMouseButtonDown(MOUSE_BUTTON_LEFT)) UpdateCamera(&view.camera, CAMERA_FREE);
        view.exposure *= exp2f(GetMouseWheelMove() / 4);
        for (int i = 0; i < 9 && luxel_group_name(level, i); i++) {
            if (!IsKeyPressed(KEY_ONE + i)) continue;
            off[i] = !off[i];
            luxel_set_group_weight(level, luxel_group_name(level, i), off[i] ? Vector3Zero() : Vector3One());
        }
        Vector3 forward = Vector3Normalize(Vector3Subtract(view.camera.target, view.camera.position));
        Vector3 at = Vector3Add(view.camera.position, Vector3Scale(forward, 2));
        ball.transform = MatrixTranslate(at.x + 0.6f * sinf((float)GetTime()), at.y - 0.4f, at.z);

        BeginDrawing();
        luxel_draw(level, view, &ball, 1);
        if (frame == frames) {
            Image picture = LoadImageFromScreen();
            ExportImage(picture, argv[3]);
            UnloadImage(picture);
            break;
        }
        DrawText("Hold the left button and use WASD to fly. The wheel sets the exposure.", 10, 10, 20, RAYWHITE);
        for (int i = 0; i < 9 && luxel_group_name(level, i); i++)
            DrawText(TextFormat("%d: %s", i + 1, luxel_group_name(level, i)), 10, 40 + 24 * i, 20,
                     off[i] ? GRAY : RAYWHITE);
        EndDrawing();
    }
    UnloadModel(ball.model);
    luxel_unload(level);
    CloseWindow();
    return 0;
}
