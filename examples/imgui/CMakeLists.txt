# This folder is a project of its own too: copy it, and build it against an installed Luxel.
cmake_minimum_required(VERSION 3.25)
project(luxel_imgui CXX)

if(NOT TARGET luxel::luxel)
    find_package(luxel REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)

add_executable(example_imgui main.cpp imgui_luxel.cpp)
target_link_libraries(example_imgui PRIVATE luxel::luxel PkgConfig::IMGUI)
