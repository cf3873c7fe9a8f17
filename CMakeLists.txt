cmake_minimum_required(VERSION 3.25)
project(luxel VERSION 0.1.0 LANGUAGES C CXX)

option(LUXEL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LUXEL_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LUXEL_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LUXEL_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(LUXEL_FUZZ "Build the libFuzzer targets, with clang" OFF)
set(LUXEL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/flags.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
add_library(luxel STATIC ${library_sources})
target_include_directories(luxel PUBLIC include PRIVATE src)

if(LUXEL_FUZZ) # Fuzzers follow the code that reads files. Counting every branch elsewhere would only slow the tests.
    set(fuzzed_sources ${library_sources})
    list(FILTER fuzzed_sources INCLUDE REGEX "/src/(asset/|formats/|world/|bake/(blocks|checkpoint|journal|layout))")
    set_property(SOURCE ${fuzzed_sources} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
target_link_libraries(luxel PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})

include(cmake/kernels.cmake)
include(cmake/plugins.cmake)

pkg_check_modules(IMAGE_CODECS REQUIRED IMPORTED_TARGET libpng libjpeg libwebp libzstd)
find_package(tinyexr REQUIRED)
target_link_libraries(luxel PRIVATE PkgConfig::IMAGE_CODECS tinyexr::tinyexr)

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(DRACO REQUIRED IMPORTED_TARGET draco)
find_package(meshoptimizer REQUIRED)
target_link_libraries(luxel PRIVATE PkgConfig::JANSSON PkgConfig::DRACO meshoptimizer::meshoptimizer)

if(LUXEL_SANITIZE) # Any program may look for a GPU, and so load Vulkan's drivers.
    add_library(keep_loaded OBJECT tests/keep_loaded.c)
    target_link_libraries(luxel INTERFACE $<TARGET_OBJECTS:keep_loaded>)
endif()

add_subdirectory(tools)

if(LUXEL_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(LUXEL_EXAMPLES)
    add_subdirectory(examples)
endif()

if(LUXEL_BENCH)
    add_subdirectory(bench)
endif()
