# Each NAME.c is the program example_NAME, which draws NAME.png, and the test examples/NAME.
# This folder is a project of its own too, which builds against an installed Luxel.
cmake_minimum_required(VERSION 3.25)
project(luxel_examples C)

if(NOT TARGET luxel::luxel)
    find_package(luxel REQUIRED)
    enable_testing()
endif()

file(GLOB example_sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS example_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE luxel::luxel m)
    add_test(NAME examples/${name} COMMAND example_${name})
    if(LUXEL_SANITIZE) # Further samples would only run the same code again.
        target_compile_definitions(example_${name} PRIVATE SAMPLES=2)
    endif()
endforeach()

add_subdirectory(game)
