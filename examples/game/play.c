// Plays the game in a window. The arrows or W, A, S and D walk, the space bar swings the pick, and Escape ends it.
#include "game.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

#include <math.h>
#include <stdio.h>

static float held(GLFWwindow *window, int key, int other) {
    return glfwGetKey(window, key) == GLFW_PRESS || glfwGetKey(window, other) == GLFW_PRESS ? 1 : 0;
}

static Input read_keys(GLFWwindow *window) {
    return (Input){.x = held(window, GLFW_KEY_RIGHT, GLFW_KEY_D) - held(window, GLFW_KEY_LEFT, GLFW_KEY_A),
                   .z = held(window, GLFW_KEY_DOWN, GLFW_KEY_S) - held(window, GLFW_KEY_UP, GLFW_KEY_W),
                   .dig = glfwGetKey(window, GLFW_KEY_SPACE) == GLFW_PRESS};
}

static bool attach(lx_app *app, GLFWwindow *window) {
    lx_app_info info = LX_DESC(lx_app_info);
    lx_get_app_info(app, &info);
    if (info.device == LX_DEVICE_CPU)
        lx_set_render_options(app, &LX_DESC(lx_render_options, .resolution_scale = 0.4f, .coverage_samples = 1));
    return !lx_set_window(app,
                          &LX_DESC(lx_window, .display = glfwGetX11Display(), .window = glfwGetX11Window(window))) &&
           !lx_warm_up(app);
}

static void play(Game *game, GLFWwindow *window) {
    double then = glfwGetTime();
    while (!glfwWindowShouldClose(window) && glfwGetKey(window, GLFW_KEY_ESCAPE) != GLFW_PRESS) {
        double now = glfwGetTime();
        advance_game(game, read_keys(window), (float)fmin(now - then, 0.1));
        then = now;

        int width, height;
        glfwGetFramebufferSize(window, &width, &height);
        if (width && height) lx_set_size(game->app, width, height); // A minimised window may have no size.
        if (lx_render(game->app)) return;
        draw_score(game, (float)height); // After the frame, so that it has the window's pixels.
        if (lx_present_with_overlay(game->app)) return;
        glfwPollEvents();
    }
    printf("Score %d\n", score_of(game));
}

static void print_error(int code, const char *message) { fprintf(stderr, "GLFW error %#x: %s\n", code, message); }

int main(void) {
    glfwSetErrorCallback(print_error);
    if (!glfwInit()) return 1;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    GLFWwindow *window = glfwCreateWindow(1280, 720, "Cellar", NULL, NULL);
    int status = 1;
    if (window) {
        glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE); // So that a tap between two slow frames counts.
        Game game;
        if (open_game(&game, 1280, 720) && attach(game.app, window)) play(&game, window);
        status = close_game(&game); // Before its window goes.
    }
    glfwTerminate();
    return status;
}
