// Alone in its file, so that the list which cmake/plugins.cmake gives a program takes its place at link time.
#include "asset/material.h"

const char *const material_plugin_names[] = {NULL};
