# cmake -Dglslang=PROGRAM -Dcc=PROGRAM -Droot=FOLDER -Dscratch=FOLDER -P layout_test.cmake
#
# A struct that C and GLSL lay out differently stops the build, and the message says where they differ.
cmake_minimum_required(VERSION 3.25)

# Builds a kernel over an array of structs with those members. An empty `complaint` means that it must build.
function(try_members members complaint)
    set(name probe)
    set(args ProbeArgs)
    set(header probe.h)
    file(WRITE ${scratch}/probe.h "
        #include \"shaders/layout/dialect.h\"
        STRUCT(Item) { uint id; ${members} };
        DEVICE_ARRAY(Items, Item, 4)
        STRUCT(ProbeArgs) { Items items; };
        FN void probe(ProbeArgs args, uint index) { AT(args.items, index).id = index; }\n")
    configure_file(${root}/src/device/kernel.c.in ${scratch}/probe.c @ONLY)
    configure_file(${root}/src/device/vulkan/entry.comp.in ${scratch}/probe.comp @ONLY)
    execute_process(COMMAND ${CMAKE_COMMAND} -Dglslang=${glslang} -Dinclude=${root}/src -Dstem=${scratch}/probe
                            -P ${root}/cmake/compile_shader.cmake
                    COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND ${cc} -fsyntax-only -I${root}/src ${scratch}/probe.c
                    RESULT_VARIABLE failed ERROR_VARIABLE messages)
    string(FIND "${messages}" "${complaint}" found)
    if((failed AND NOT complaint) OR found EQUAL -1)
        message(FATAL_ERROR "{${members}} should give \"${complaint}\", and gave:\n${messages}")
    endif()
endfunction()

try_members("Float3 place; Floats weights;" "")
try_members("vec3 place;" "GLSL has offsetof(Item, place) == 4")
try_members("uint a, b, c; vec3 place;" "GLSL has sizeof(Item) == 28")
