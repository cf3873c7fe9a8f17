# Each NAME_fuzz.c is a libFuzzer target, and the test fuzz/NAME: a short run, with a fixed seed, from the files in NAME/.
file(GLOB fuzz_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.c)
add_custom_target(fuzzers)
foreach(source IN LISTS fuzz_sources)
    string(REGEX REPLACE "_fuzz\\.c$" "" name ${source})
    add_executable(${name}_fuzz ${source})
    add_dependencies(fuzzers ${name}_fuzz)
    target_include_directories(${name}_fuzz PRIVATE ../../src)
    target_link_libraries(${name}_fuzz PRIVATE luxel_internal)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)

    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}) # Takes what the run finds, so the seeds stay as they are.
    set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/${name})
    set(runs 10000)
    if(name STREQUAL checkpoint) # Each of its runs is a bake, and damages the checkpoint that it has made.
        set(seeds "")
        set(runs 300)
    endif()
    add_test(NAME fuzz/${name} COMMAND ${name}_fuzz -seed=1 -runs=${runs} -timeout=20 ${name} ${seeds})
endforeach()

target_sources(gltf_fuzz PRIVATE input_file.c gltf_mutator.c)
target_sources(baked_fuzz PRIVATE input_file.c gltf_mutator.c ../support/mock_bake.c)
target_include_directories(baked_fuzz PRIVATE ..)
