add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wno-override-init>) # Their macros lay fields over defaults of their own.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ../src)
target_link_libraries(test_support PUBLIC luxel_internal PkgConfig::CMOCKA PkgConfig::JANSSON)
target_compile_definitions(test_support PUBLIC TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
set_property(SOURCE support/command.c PROPERTY COMPILE_DEFINITIONS LUXEL_COMMAND="$<TARGET_FILE:luxel_command>")

# Linked into a program, this has its tests take turns on one Vulkan device, which compiles each kernel once.
add_library(shared_gpu OBJECT support/shared_gpu/driver.c)
target_link_libraries(shared_gpu PUBLIC test_support)
target_include_directories(shared_gpu SYSTEM PRIVATE ${LUXEL_VULKAN_HEADERS} ${LUXEL_VOLK_HEADERS})
target_link_options(shared_gpu INTERFACE LINKER:--wrap=driver_open,--wrap=driver_close)

include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=gold LUXEL_HAS_GOLD)
if(LUXEL_HAS_GOLD AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld") # It links a test in a third of the time.
    add_link_options(-fuse-ld=gold)
endif()

# Each LAYER/NAME_test.c is a program, and the test LAYER/NAME.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source IN LISTS test_sources)
    string(REGEX REPLACE "_test\\.c$" "" name ${source})
    string(REPLACE "/" "_" program "${name}_test")
    add_executable(${program} ${source})
    target_link_libraries(${program} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${program})
    if(NOT name MATCHES "^device/") # Those test the opening of devices.
        target_link_libraries(${program} PRIVATE shared_gpu)
    endif()
    if(name MATCHES "^command/")
        add_dependencies(${program} luxel_command)
    endif()
    if(name MATCHES "^(render|gpu_scene)/" AND NOT name STREQUAL render/plugin)
        set_tests_properties(${name} PROPERTIES ENVIRONMENT LUXEL_TEST_SKIP=*_on_gpu)
        list(APPEND frame_objects $<TARGET_OBJECTS:${program}>)
    endif()
    if(NOT name STREQUAL accel/trace) # Other tests do little work of their own, and take longer to optimise than to run.
        target_compile_options(${program} PRIVATE -O0)
    endif()
endforeach()

if(LUXEL_SANITIZE) # It limits the address space and measures memory, and the sanitizers take much of both.
    set_tests_properties(command/memory PROPERTIES DISABLED ON)
    # lavapipe would spend minutes compiling the kernels again with light groups, and no sanitizer sees inside those.
    set_tests_properties(bake/light_groups PROPERTIES ENVIRONMENT LUXEL_TEST_SKIP=the_gpu_*)
endif()

# Debian 12's lavapipe has no ray queries, so tests/ray_queries/run runs these on a newer one.
set_tests_properties(device/device PROPERTIES ENVIRONMENT LUXEL_TEST_SKIP=ray_queries_*)

# Software Vulkan takes seconds to set up a frame's kernels, in each process. So one program has the tests of frames
# that those above skip.
add_executable(render_gpu_test ${frame_objects})
target_link_libraries(render_gpu_test PRIVATE test_support shared_gpu)
add_test(NAME render/gpu COMMAND render_gpu_test *_on_gpu)

# They make their files with the codecs' own encoders.
find_package(ZLIB REQUIRED)
target_sources(formats_image_test PRIVATE formats/exr_samples.cpp)
target_link_libraries(formats_image_test PRIVATE PkgConfig::IMAGE_CODECS OpenEXR::OpenEXR ZLIB::ZLIB)
target_link_libraries(formats_gltf_load_geometry_test PRIVATE meshoptimizer::meshoptimizer)
target_link_libraries(formats_ktx2_test PRIVATE PkgConfig::IMAGE_CODECS)
target_link_libraries(formats_gltf_load_material_test PRIVATE PkgConfig::IMAGE_CODECS)
target_link_libraries(formats_gltf_load_refusal_test PRIVATE ZLIB::ZLIB)

target_link_options(bake_gpu_test PRIVATE LINKER:--wrap=stream_open) # It comes between the library and Vulkan.

luxel_compile_plugins(render_plugin_test render/plugins/stripes.h render/plugins/ember.h)
target_sources(render_plugin_test PRIVATE $<TARGET_OBJECTS:render_plugin_test_plugins>)

add_test(NAME api/headers
         COMMAND ${CMAKE_COMMAND} -Dc=${CMAKE_C_COMPILER} -Dcxx=${CMAKE_CXX_COMPILER} -Dinclude=${PROJECT_SOURCE_DIR}/include
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/api/headers.cmake)

add_subdirectory(golden)
add_subdirectory(threads)
if(LUXEL_FUZZ)
    add_subdirectory(fuzz)
endif()

add_test(NAME device/layout
         COMMAND ${CMAKE_COMMAND} -Dglslang=${LUXEL_GLSLANG} -Dcc=${CMAKE_C_COMPILER} -Droot=${PROJECT_SOURCE_DIR}
                 -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/layout -P ${CMAKE_CURRENT_SOURCE_DIR}/device/layout_test.cmake)

# `scripts/install-packages test` has all of these.
find_package(X11 REQUIRED COMPONENTS Xtst Xrandr)
find_package(glfw3 REQUIRED) # The viewer loads it, and the example game links it.
find_program(LUXEL_XVFB_RUN xvfb-run REQUIRED)

add_executable(render_window_test render/window.c)
target_link_libraries(render_window_test PRIVATE test_support X11::X11)
# A server that reset whenever a client had gone would refuse the next for a moment.
set(in_xvfb ${LUXEL_XVFB_RUN} --auto-servernum "--server-args=-screen 0 640x480x24 -noreset")
add_test(NAME render/window COMMAND ${in_xvfb} $<TARGET_FILE:render_window_test>)

add_executable(command_view_test command/view.c command/desktop.c)
target_link_libraries(command_view_test PRIVATE test_support X11::X11 X11::Xtst)
add_dependencies(command_view_test luxel_command)
add_test(NAME command/view COMMAND ${in_xvfb} $<TARGET_FILE:command_view_test>)

add_executable(layout_report bake/layout_report.c)
target_link_libraries(layout_report PRIVATE test_support)

add_executable(compression_report export/compression_report.c)
target_link_libraries(compression_report PRIVATE test_support)

add_executable(decode_image web_tools/decode_image.c)
target_include_directories(decode_image PRIVATE ../src)
target_link_libraries(decode_image PRIVATE luxel_internal)

add_executable(package_user EXCLUDE_FROM_ALL package/user/wall.c) # For the linter. package/run builds it as users do.
target_link_libraries(package_user PRIVATE luxel)

add_library(windows_tests OBJECT EXCLUDE_FROM_ALL portable/windows.c) # For the linter.
target_link_libraries(windows_tests PRIVATE test_support)

add_executable(save_world EXCLUDE_FROM_ALL compatibility/save_world.c) # For the linter.
target_link_libraries(save_world PRIVATE luxel)

# Builds the first C block of a page of the manual, as it stands there.
function(add_manual_program name page)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
    file(READ ${page} manual)
    string(REGEX MATCH "```c\n([^`]*)```" block "${manual}")
    file(CONFIGURE OUTPUT ${name}.c CONTENT "${CMAKE_MATCH_1}" @ONLY)
    add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    target_link_libraries(${name} PRIVATE luxel ${ARGN})
endfunction()

find_package(glfw3 REQUIRED)
add_manual_program(game_loop ../docs/game-loop.md glfw m)
add_manual_program(first_program ../docs/api.md)
add_test(NAME api/first_program COMMAND first_program)
# With no driver to be found, as on a server, so the automatic choice of a device must fall back to the CPU.
set_tests_properties(api/first_program PROPERTIES ENVIRONMENT VK_ICD_FILENAMES=no-such-driver.json)

# The longest tests start first. render/gpu leaves a frame's kernels in Mesa's cache, where render/window finds them.
set_tests_properties(render/gpu render/plugin bake/gpu PROPERTIES COST 1000)
set_tests_properties(render/gpu bake/gpu PROPERTIES TIMEOUT 2400) # Nearly all of it is lavapipe compiling.
set_tests_properties(render/window PROPERTIES DEPENDS render/gpu COST 1000)
if(LUXEL_SANITIZE) # The same tests run on the CPU here, and render/window takes a frame through Vulkan.
    set_tests_properties(render/gpu bake/gpu PROPERTIES DISABLED ON)
endif()
