# The tests that LUXEL_PORTABLE_TESTS matches, as the one program portable_tests, for Wine or qemu to run.
find_package(ZLIB REQUIRED)
find_library(LUXEL_CMOCKA NAMES cmocka-static cmocka REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests ../*/*_test.c)
list(FILTER sources INCLUDE REGEX "${LUXEL_PORTABLE_TESTS}")
file(GLOB support CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests ../support/*.c ../support/*/*.c)
list(APPEND sources ${support})
set(left_out
    command/.* support/command export/.* support/block_decoders support/compressed_pages # They start Linux programs.
    device/.* bake/gpu render/plugin                                                     # They need a GPU or plugins.
    formats/image)                                                                       # It needs the codecs' encoders.
if(WIN32)
    list(APPEND left_out api/export formats/gltf_load_file formats/gltf_save) # Links, pipes and limits on file sizes.
    list(APPEND left_out formats/gltf_load_settings) # It compares with fnmatch().
    list(APPEND sources portable/windows.c)
endif()
list(JOIN left_out "|" left_out)
list(FILTER sources EXCLUDE REGEX "^(${left_out})(_test)?\\.c$")
list(TRANSFORM sources PREPEND ../)

add_executable(portable_tests ${sources})
set_target_properties(portable_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(portable_tests PRIVATE .. ../../src)
target_include_directories(portable_tests SYSTEM PRIVATE ${LUXEL_VULKAN_HEADERS} ${LUXEL_VOLK_HEADERS})
target_link_options(portable_tests PRIVATE LINKER:--wrap=driver_open,--wrap=driver_close)
target_compile_definitions(portable_tests PRIVATE TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
target_compile_options(portable_tests PRIVATE -O0 -Wno-override-init)
target_link_libraries(portable_tests PRIVATE luxel_internal ${LUXEL_CMOCKA} ${dependencies} ZLIB::ZLIB)
if(WIN32)
    # cmocka's messages are declared with Microsoft's formats.
    target_compile_options(portable_tests PRIVATE -Wno-format -include ${CMAKE_CURRENT_SOURCE_DIR}/gnu_strings.h)
    target_link_options(portable_tests PRIVATE LINKER:--stack,8388608) # Tests keep whole frames there.
endif()
