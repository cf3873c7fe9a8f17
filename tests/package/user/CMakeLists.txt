# A user's project. It fetches Luxel from `repository` if that is given, and else finds an installed one.
cmake_minimum_required(VERSION 3.25)
project(wall C)

if(repository)
    include(FetchContent)
    FetchContent_Declare(luxel GIT_REPOSITORY ${repository} GIT_TAG main)
    FetchContent_MakeAvailable(luxel)
else()
    find_package(luxel 0.1 REQUIRED)
endif()

foreach(library IN ITEMS luxel shared static)
    add_executable(wall_${library} wall.c)
    target_link_libraries(wall_${library} PRIVATE luxel::${library})
endforeach()

add_executable(wall_plugin wall.c)
target_link_libraries(wall_plugin PRIVATE luxel::static)
target_compile_definitions(wall_plugin PRIVATE PLUGIN="darken")
luxel_add_material_plugins(wall_plugin darken.h)
