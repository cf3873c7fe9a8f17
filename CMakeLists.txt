cmake_minimum_required(VERSION 3.25)

file(STRINGS include/luxel/core.h version REGEX "^#define LX_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(luxel VERSION ${version} LANGUAGES C CXX DESCRIPTION "Bakes and renders global illumination, on a GPU or the CPU")

option(LUXEL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(LUXEL_PORTABLE_TESTS "" CACHE STRING "Or else, for a port: a regular expression for the tests to build as one program")
option(LUXEL_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LUXEL_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(LUXEL_INSTALL "Install the libraries, headers and command, and let CPack package them" ${PROJECT_IS_TOP_LEVEL})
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
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF) # cmake/seal.cmake works on machine code.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/flags.cmake)
include(cmake/kernels.cmake)
include(cmake/seal.cmake)
include(cmake/plugins.cmake)
include(cmake/libraries.cmake)

add_subdirectory(tools)

if(LUXEL_INSTALL)
    include(cmake/install.cmake)
endif()

if(LUXEL_TESTS)
    enable_testing()
    add_subdirectory(tests)
elseif(LUXEL_PORTABLE_TESTS)
    add_subdirectory(tests/portable)
endif()

if(LUXEL_EXAMPLES OR LUXEL_TESTS) # The tests check what they draw.
    add_subdirectory(examples)
endif()

if(LUXEL_BENCH AND LUXEL_SANITIZE) # Their times would mean nothing, but the linter reads this build's commands.
    add_subdirectory(bench EXCLUDE_FROM_ALL)
elseif(LUXEL_BENCH)
    add_subdirectory(bench)
endif()
