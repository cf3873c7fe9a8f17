# The sources are compiled once, into luxel_internal, whose every name tests and benchmarks can reach.
# luxel::static and luxel::shared are made from its objects, and export the public names alone.

if(MINGW) # So that luxel.dll needs no other.
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(embree REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(astcenc CONFIG REQUIRED)
find_package(OpenEXR 3 CONFIG REQUIRED)
pkg_check_modules(IMAGE_CODECS REQUIRED IMPORTED_TARGET libpng libjpeg libwebp libavif libzstd)
pkg_check_modules(FREETYPE REQUIRED IMPORTED_TARGET freetype2)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(DRACO REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)
find_path(LUXEL_STB_HEADERS stb_image.h PATH_SUFFIXES stb REQUIRED)
find_path(LUXEL_VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED) # Vulkan itself is loaded at run time.
find_path(LUXEL_VOLK_HEADERS volk.h PATH_SUFFIXES Volk REQUIRED)
if(LINUX)
    find_path(LUXEL_XLIB_HEADERS X11/Xlib.h REQUIRED) # For the types of its windows. It is not linked.
endif()

set(dependencies embree PkgConfig::IMAGE_CODECS OpenEXR::OpenEXR OpenEXR::Iex PkgConfig::JANSSON PkgConfig::DRACO
                 PkgConfig::ASSIMP PkgConfig::FREETYPE meshoptimizer::meshoptimizer astcenc::astcenc)
set(system_libraries stdc++ m ${CMAKE_DL_LIBS})
if(APPLE)
    set(system_libraries c++ iconv)
elseif(MINGW) # Its libraries are static, and bring their own.
    list(APPEND dependencies ${IMAGE_CODECS_STATIC_LDFLAGS} ${ASSIMP_STATIC_LDFLAGS})
elseif(WIN32)
    set(system_libraries "")
endif()

# src/os and src/base are compiled apart, since the command links them too. It alone has the terminal and signals.
if(WIN32)
    set(system windows)
else()
    set(system posix)
endif()
file(GLOB base_sources CONFIGURE_DEPENDS src/os/*.c src/os/${system}/*.c src/base/*.c)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
file(GLOB_RECURSE plumbing CONFIGURE_DEPENDS src/os/*.c src/base/*.c)
list(REMOVE_ITEM library_sources ${plumbing})
set(terminal_source ${PROJECT_SOURCE_DIR}/src/os/${system}/terminal.c)
list(REMOVE_ITEM base_sources ${terminal_source})
add_library(luxel_base OBJECT ${base_sources})
target_include_directories(luxel_base PUBLIC include src)

add_library(luxel_internal STATIC ${library_sources} $<TARGET_OBJECTS:luxel_base>)
add_library(luxel::internal ALIAS luxel_internal)
target_include_directories(luxel_internal PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_include_directories(luxel_internal SYSTEM PRIVATE ${LUXEL_VULKAN_HEADERS} ${LUXEL_VOLK_HEADERS}
                           ${LUXEL_XLIB_HEADERS} ${LUXEL_STB_HEADERS})
target_compile_definitions(luxel_internal PRIVATE LUXEL_EMBREE_VERSION=${embree_VERSION_MAJOR})
target_compile_definitions(luxel_internal PUBLIC $<BUILD_INTERFACE:LX_BUILDING_LIBRARY>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_source_files_properties(src/accel/cpu_traversal_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mbmi")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/shaders/kernels.inc)
file(STRINGS src/shaders/kernels.inc kernel_lines REGEX "^KERNEL\\(")
foreach(line IN LISTS kernel_lines)
    if(line MATCHES "^KERNEL\\(([a-z0-9_]+), *([A-Za-z0-9_]+)\\)")
        luxel_add_kernel(luxel_internal ${PROJECT_BINARY_DIR}/kernels ${CMAKE_MATCH_1} ${CMAKE_MATCH_2} "")
    endif()
endforeach()

# Checkpoints and shards hold this hash, so that the work of two builds is never mixed.
file(GLOB_RECURSE hashed_sources CONFIGURE_DEPENDS src/* include/*)
add_custom_command(
    OUTPUT source_hash.c
    COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_SOURCE_DIR} -Doutput=source_hash.c
            -P ${CMAKE_CURRENT_LIST_DIR}/source_hash.cmake
    DEPENDS ${hashed_sources} ${CMAKE_CURRENT_LIST_DIR}/source_hash.cmake
    COMMENT "Hashing the sources"
    VERBATIM)
target_sources(luxel_internal PRIVATE source_hash.c)

if(LUXEL_SANITIZE) # This code runs briefly, and with the checks in it is slow to optimise.
    set(cold_sources ${library_sources})
    list(FILTER cold_sources INCLUDE REGEX "/src/(api|device/vulkan)/")
    set_property(SOURCE ${cold_sources} APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()

if(LUXEL_FUZZ) # Fuzzers follow the code that reads files. Counting every branch elsewhere would only slow the tests.
    set(fuzzed_sources ${library_sources})
    list(FILTER fuzzed_sources INCLUDE REGEX "/src/(asset/|formats/|world/|export/|bake/(trace/blocks|farm/checkpoint|unwrap))")
    set_property(SOURCE ${fuzzed_sources} APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()

add_library(luxel_shared SHARED $<TARGET_OBJECTS:luxel_internal> $<TARGET_OBJECTS:luxel_base>)
add_library(luxel::shared ALIAS luxel_shared)
add_dependencies(luxel_shared luxel_internal)
set_target_properties(luxel_shared PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME luxel EXPORT_NAME shared
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(public_libraries luxel_shared)

# Sealing takes GNU's tools and ELF objects. Elsewhere the target `luxel` is the shared library.
if(LINUX)
    luxel_seal(${PROJECT_BINARY_DIR}/luxel.o)
    add_library(luxel STATIC ${PROJECT_BINARY_DIR}/luxel.o)
    add_library(luxel::static ALIAS luxel)
    set_target_properties(luxel PROPERTIES LINKER_LANGUAGE C EXPORT_NAME static)
    list(APPEND public_libraries luxel)
    set_target_properties(luxel_shared PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
    target_link_options(luxel_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
else()
    add_library(luxel ALIAS luxel_shared)
endif()
if(WIN32)
    set_target_properties(luxel_shared PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
endif()

foreach(library IN ITEMS luxel_internal ${public_libraries})
    target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${dependencies};Threads::Threads>" ${system_libraries})
endforeach()
foreach(library IN LISTS public_libraries)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

if(BUILD_SHARED_LIBS OR NOT LINUX)
    add_library(luxel::luxel ALIAS luxel_shared)
else()
    add_library(luxel::luxel ALIAS luxel)
endif()
if(NOT LUXEL_INSTALL) # It is then built only for a program that links it.
    set_target_properties(luxel_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(LUXEL_SANITIZE) # Any program may look for a GPU, and so load Vulkan's drivers.
    add_library(keep_loaded OBJECT tests/keep_loaded.c)
    foreach(library IN ITEMS luxel_internal luxel)
        target_link_libraries(${library} INTERFACE $<BUILD_INTERFACE:$<TARGET_OBJECTS:keep_loaded>>)
    endforeach()
endif()
