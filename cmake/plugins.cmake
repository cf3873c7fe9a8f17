# luxel_add_material_plugins(PROGRAM FILE...)
#
# Builds material plugins into an executable or a shared library that links luxel::static. NAME.h defines the plugin
# NAME. PROGRAM gets a copy of the library that is sealed with them inside, so the linker leaves the usual one unused.
# Call it once for a program, in the folder that made it.
function(luxel_add_material_plugins program)
    luxel_compile_plugins(${program} ${ARGN})
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${program}_plugins/luxel.o)
    luxel_seal(${object} ${program}_plugins)
    target_sources(${program} PRIVATE ${object})
endfunction()

# Makes the object library PROGRAM_plugins: the kernel that shades and the list of names, to replace the library's two.
function(luxel_compile_plugins program)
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
#include "shaders/sampling/sampler.h"
#include "shaders/sampling/warps.h"
#include "plugin_surface.h"
@includes@
#define HAS_MATERIAL_PLUGINS
FN void run_material_plugin(uint plugin, INOUT(lx_surface) surface) {
@calls@}
]] @ONLY)
    file(CONFIGURE OUTPUT ${folder}/names.c CONTENT "const char *const material_plugin_names[] = {${names}0};\n")

    add_library(${program}_plugins OBJECT ${folder}/names.c)
    luxel_add_kernel(${program}_plugins ${folder} eval_materials FrameArgs "#include \"plugins.h\"")
    target_include_directories(${program}_plugins PRIVATE ${root}/src ${root}/include)
    target_compile_options(${program}_plugins PRIVATE -ffp-contract=off -fno-math-errno $<$<CONFIG:>:-O2>)
    set_target_properties(${program}_plugins PROPERTIES C_STANDARD 17 C_VISIBILITY_PRESET hidden
                          POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
endfunction()
