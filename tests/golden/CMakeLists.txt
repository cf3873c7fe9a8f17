# The test golden/NAME runs the demo or an example, and compares what it draws with NAME.png and NAME_*.png here.
add_executable(golden_compare compare.c)
target_include_directories(golden_compare PRIVATE ../../src)
target_link_libraries(golden_compare PRIVATE luxel_internal)
add_custom_target(golden_programs)
add_dependencies(golden_programs golden_compare)

function(add_golden_test name program)
    add_dependencies(golden_programs ${program})
    add_test(NAME golden/${name}
             COMMAND ${CMAKE_COMMAND} -Dname=${name} "-Dcommand=$<TARGET_FILE:${program}>;${ARGN}"
                     -Dcompare=$<TARGET_FILE:golden_compare> -Dfolder=${CMAKE_CURRENT_BINARY_DIR}/${name}
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
    # With no Vulkan driver to be found, every machine draws on the CPU.
    set_tests_properties(golden/${name} PROPERTIES ENVIRONMENT "VK_ICD_FILENAMES=none.json;VK_DRIVER_FILES=none.json")
endfunction()

add_golden_test(demo luxel_command demo -o demo --quality draft --size 320x180 --quiet)
add_golden_test(game cellar_replay)
add_golden_test(imgui example_imgui)
file(GLOB example_sources CONFIGURE_DEPENDS ../../examples/*.c)
foreach(source IN LISTS example_sources)
    get_filename_component(name ${source} NAME_WE)
    add_golden_test(${name} example_${name})
endforeach()

add_test(NAME golden/another_image_fails
         COMMAND golden_compare ${CMAKE_CURRENT_SOURCE_DIR}/shapes.png ${CMAKE_CURRENT_SOURCE_DIR}/picking.png another)
set_tests_properties(golden/another_image_fails PROPERTIES PASS_REGULAR_EXPRESSION "does not match")
