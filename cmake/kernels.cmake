# Compiles a kernel into a target, as C and as GLSL. An installed Luxel has this file too, for plugins.
# `prelude` is a line that goes before the kernel's source.
function(luxel_add_kernel target folder name args prelude)
    find_program(LUXEL_GLSLANG NAMES glslangValidator glslang REQUIRED)
    get_filename_component(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR} DIRECTORY)
    file(GLOB header RELATIVE ${root}/src ${root}/src/shaders/*/${name}.h)
    set(stem ${folder}/${name})
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile_shader.cmake)
    configure_file(${root}/src/device/kernel.c.in ${stem}.c @ONLY)
    configure_file(${root}/src/device/vulkan/entry.comp.in ${stem}.comp @ONLY)
    add_custom_command(
        OUTPUT ${stem}.spirv.inc ${stem}.query.inc ${stem}.layout.inc
        COMMAND ${CMAKE_COMMAND} -Dglslang=${LUXEL_GLSLANG} -Dinclude=${root}/src -Dstem=${stem} -P ${script}
        DEPENDS ${stem}.comp ${script}
        DEPFILE ${stem}.d
        COMMENT "Compiling kernel ${name} to SPIR-V"
        VERBATIM)
    target_sources(${target} PRIVATE ${stem}.c ${stem}.spirv.inc ${stem}.query.inc ${stem}.layout.inc)
endfunction()
