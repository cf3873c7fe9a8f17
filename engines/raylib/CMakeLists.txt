# The raylib example, as a project of its own. A game of yours can add this folder, and link luxel_raylib.
cmake_minimum_required(VERSION 3.16)
project(luxel_raylib C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LUXEL_RAYLIB REQUIRED IMPORTED_TARGET raylib jansson libzstd)

add_library(luxel_raylib STATIC draw.c glb.c level.c light_image.c)
target_include_directories(luxel_raylib PUBLIC .)
target_link_libraries(luxel_raylib PUBLIC PkgConfig::LUXEL_RAYLIB $<$<BOOL:${UNIX}>:m>)

add_executable(example example.c)
target_compile_definitions(example PRIVATE LUXEL_ENGINES="${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(example PRIVATE luxel_raylib)
