# Each NAME.c is the program example_NAME, which draws NAME.png, and the test examples/NAME.
file(GLOB example_sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS example_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example_${name} ${source})
    target_link_libraries(example_${name} PRIVATE luxel::luxel)
    add_test(NAME examples/${name} COMMAND example_${name})
endforeach()

add_subdirectory(game)
