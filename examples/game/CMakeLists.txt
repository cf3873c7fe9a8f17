# This folder is a project of its own too: copy it, and build it against an installed Luxel.
cmake_minimum_required(VERSION 3.25)
project(cellar C)

if(NOT TARGET luxel::luxel)
    find_package(luxel REQUIRED)
endif()

add_library(cellar_rules STATIC figures.c level.c rules.c)
target_link_libraries(cellar_rules PUBLIC luxel::luxel m)

add_executable(cellar_replay replay.c)
target_link_libraries(cellar_replay PRIVATE cellar_rules)

find_package(glfw3 QUIET)
find_package(X11 QUIET)
if(glfw3_FOUND AND X11_Xrandr_FOUND)
    add_executable(cellar play.c)
    target_link_libraries(cellar PRIVATE cellar_rules glfw X11::X11)
else()
    message(STATUS "The game is built without its window: that needs GLFW, Xlib and Xrandr")
endif()
