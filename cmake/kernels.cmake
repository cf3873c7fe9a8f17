# The devices: their libraries, and an object for each line of src/kernels/list.inc.

find_package(embree REQUIRED)
target_link_libraries(luxel PRIVATE embree)
target_compile_definitions(luxel PRIVATE LUXEL_EMBREE_VERSION=${embree_VERSION_MAJOR})

set(kernel_list ${PROJECT_SOURCE_DIR}/src/kernels/list.inc)
set(kernel_folder ${PROJECT_BINARY_DIR}/kernels)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_list})

function(add_kernel name args)
    configure_file(src/device/kernel.c.in ${kernel_folder}/${name}.c @ONLY)
    target_sources(luxel PRIVATE ${kernel_folder}/${name}.c)
endfunction()

file(STRINGS ${kernel_list} kernel_lines REGEX "^KERNEL\\(")
foreach(line IN LISTS kernel_lines)
    if(line MATCHES "^KERNEL\\(([a-z0-9_]+), *([A-Za-z0-9_]+)\\)")
        add_kernel(${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    endif()
endforeach()
