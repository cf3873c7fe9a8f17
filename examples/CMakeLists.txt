# Each NAME.c is the program example_NAME, which draws NAME.png.
# This folder is a project of its own too, which builds against an installed Luxel.
cmake_minimum_required(VERSION 3.25)
project(luxel_examples C)

if(NOT TARGET luxel::luxel)
    find_package(luxel REQUIRED)
endif()

file(GLOB example_sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS example_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE luxel::luxel m)
endforeach()

add_subdirectory(game)

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
    pkg_check_modules(IMGUI QUIET imgui)
endif()
if(IMGUI_FOUND)
    add_subdirectory(imgui)
else()
    message(STATUS "The example of Dear ImGui is left out: it needs that library")
endif()
