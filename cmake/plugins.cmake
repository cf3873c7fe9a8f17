# luxel_add_material_plugins(PROGRAM FILE...)
#
# Builds material plugins into an executable or a shared library that links luxel. NAME.h defines the plugin NAME.
# PROGRAM gets its own build of the kernel that shades, and its own list of names; the linker then leaves the
# library's two unused. Call it once for a program, in the folder that made it.
function(luxel_add_material_plugins program)
    get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR} DIRECTORY)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${program}_plugins)
    set(includes "")
    set(calls "")
    set(names "")
    set(number 0)
    foreach(file IN LISTS ARGN)
        get_filename_component(path ${file} ABSOLUTE)
        get_filename_component(name ${file} NAME_WE)
        math(EXPR number "${number} + 1")
        configure_file(${path} ${folder}/plugins/${name}.h COPYONLY) # glslang takes no absolute path.
        string(APPEND includes "#include \"plugins/${name}.h\"\n")
        string(APPEND calls "    if (plugin == ${number}u) ${name}(surface);\n")
        string(APPEND names "\"${name}\", ")
    endforeach()
    configure_file(${root}/include/luxel/plugin/surface.h ${folder}/plugin_surface.h COPYONLY)
    file(CONFIGURE OUTPUT ${folder}/plugins.h CONTENT [[
#include "kernels/dice.h"
#include "plugin_surface.h"
@includes@
#define HAS_MATERIAL_PLUGINS
FN void run_material_plugin(uint plugin, INOUT(lx_surface) surface) {
@calls@}
]] @ONLY)
    file(CONFIGURE OUTPUT ${folder}/names.c CONTENT "const char *const material_plugin_names[] = {${names}0};\n")

    add_library(${program}_plugins OBJECT ${folder}/names.c)
    add_kernel(${program}_plugins ${folder} shade_pixels FrameArgs "#include \"plugins.h\"")
    target_include_directories(${program}_plugins PRIVATE ${root}/src ${root}/include)
    target_compile_options(${program}_plugins PRIVATE -ffp-contract=off -fno-math-errno)
    set_target_properties(${program}_plugins PROPERTIES C_STANDARD 17 POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    target_sources(${program} PRIVATE $<TARGET_OBJECTS:${program}_plugins>)
endfunction()
