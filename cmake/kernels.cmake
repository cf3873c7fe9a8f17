# The devices: their libraries, and an object for each line of src/kernels/list.inc.

find_package(embree REQUIRED)
target_link_libraries(luxel PRIVATE embree)
target_compile_definitions(luxel PRIVATE LUXEL_EMBREE_VERSION=${embree_VERSION_MAJOR})

# Vulkan is loaded at run time, so the build needs only its headers and a shader compiler.
find_path(LUXEL_VULKAN_HEADERS vulkan/vulkan_core.h REQUIRED)
find_program(LUXEL_GLSLANG NAMES glslangValidator glslang REQUIRED)
target_include_directories(luxel SYSTEM PRIVATE ${LUXEL_VULKAN_HEADERS})

set(kernel_list ${PROJECT_SOURCE_DIR}/src/kernels/list.inc)
set(kernel_folder ${PROJECT_BINARY_DIR}/kernels)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_list})

# `prelude` is a line that goes before the kernel's source.
function(add_kernel target folder name args prelude)
    get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR} DIRECTORY)
    set(stem ${folder}/${name})
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile_shader.cmake)
    configure_file(${root}/src/device/kernel.c.in ${stem}.c @ONLY)
    configure_file(${root}/src/device/vulkan/entry.comp.in ${stem}.comp @ONLY)
    add_custom_command(
        OUTPUT ${stem}.spirv.inc ${stem}.layout.inc
        COMMAND ${CMAKE_COMMAND} -Dglslang=${LUXEL_GLSLANG} -Dinclude=${root}/src -Dstem=${stem} -P ${script}
        DEPENDS ${stem}.comp ${script}
        DEPFILE ${stem}.d
        COMMENT "Compiling kernel ${name} to SPIR-V"
        VERBATIM)
    target_sources(${target} PRIVATE ${stem}.c ${stem}.spirv.inc ${stem}.layout.inc)
endfunction()

file(STRINGS ${kernel_list} kernel_lines REGEX "^KERNEL\\(")
foreach(line IN LISTS kernel_lines)
    if(line MATCHES "^KERNEL\\(([a-z0-9_]+), *([A-Za-z0-9_]+)\\)")
        add_kernel(luxel ${kernel_folder} ${CMAKE_MATCH_1} ${CMAKE_MATCH_2} "")
    endif()
endforeach()
