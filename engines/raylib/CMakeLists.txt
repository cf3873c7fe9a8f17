# The raylib example, as a project of its own. A game of yours can add this folder, and link luxel_raylib.
cmake_minimum_required(VERSION 3.18)
project(luxel_raylib C)

add_library(luxel_raylib STATIC draw.c glb.c level.c light_image.c)
target_include_directories(luxel_raylib PUBLIC .)
foreach(name raylib jansson zstd)
    find_path(${name}_INCLUDE_DIR ${name}.h REQUIRED)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    target_include_directories(luxel_raylib SYSTEM PUBLIC ${${name}_INCLUDE_DIR})
    target_link_libraries(luxel_raylib PUBLIC ${${name}_LIBRARY})
endforeach()
find_path(stb_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(luxel_raylib SYSTEM PRIVATE ${stb_INCLUDE_DIR})
target_link_libraries(luxel_raylib PUBLIC $<$<BOOL:${UNIX}>:m>)

add_executable(example example.c)
target_compile_definitions(example PRIVATE LUXEL_ENGINES="${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(example PRIVATE luxel_raylib)
