# What ThreadSanitizer runs: `scripts/test --threads`.
add_executable(threads_race EXCLUDE_FROM_ALL race.c)
target_include_directories(threads_race PRIVATE ../../src)
target_link_libraries(threads_race PRIVATE luxel_internal)

if(LUXEL_SANITIZE STREQUAL thread)
    add_custom_target(thread_tests)
    add_dependencies(thread_tests api_loading_test base_base_test bake_work_test gpu_scene_preload_test gpu_scene_sync_test
                     threads_race)
    add_test(NAME threads/pool COMMAND base_base_test loops_*)
    add_test(NAME threads/loads COMMAND api_loading_test *load*)
    add_test(NAME threads/preloads COMMAND gpu_scene_preload_test a_preload_*_on_cpu)
    add_test(NAME threads/stepped_bake COMMAND bake_work_test a_stepped_bake_*)
    add_test(NAME threads/stepped_bake_and_frames COMMAND gpu_scene_sync_test a_stepped_bake_*_on_cpu)
    add_test(NAME threads/rebuilds COMMAND gpu_scene_sync_test edits_during_*_on_cpu)
    add_test(NAME threads/a_race_is_reported COMMAND threads_race)
    set_tests_properties(threads/a_race_is_reported PROPERTIES PASS_REGULAR_EXPRESSION "data race.*'unguarded'")

    get_directory_property(tests TESTS)
    set_tests_properties(${tests} PROPERTIES ENVIRONMENT TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/suppressions)
endif()
