# cmake -Dglslang=PROGRAM -Dinclude=FOLDER -Dstem=PATH -P compile_shader.cmake
#
# Compiles PATH.comp to the words of PATH.spirv.inc. PATH.layout.inc gets a static assertion for each offset and stride
# of each struct that the shader keeps in memory, so a struct that C lays out differently stops the build.
# PATH.query.inc gets the words with ray queries for trace(), or none if the shader never calls it.
cmake_minimum_required(VERSION 3.25)

# glslang 12 loads an address from memory with the alignment of what it points to. Vulkan requires the address's own, 8
# (VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314), which it has wherever C has laid it out.
function(align_address_loads words)
    set(word "0x........")
    set(OpTypePointer 0x00040020)
    set(PhysicalStorageBuffer 0x000014e5)
    set(OpLoad 0x0006003d)
    set(Aligned 0x00000002)
    file(READ ${words} text)
    string(REGEX REPLACE "//[^\n]*|[\t\r\n]" "" text "${text}")
    string(REGEX MATCHALL "${OpTypePointer},${word},${PhysicalStorageBuffer}" types "${text}")
    list(TRANSFORM types REPLACE "^.*,(${word}),.*$" "\\1")
    list(JOIN types "|" type)
    string(REGEX REPLACE "(${OpLoad},(${type}),${word},${word},${Aligned}),0x00000004" "\\1,0x00000008" text "${text}")
    file(WRITE ${words} "${text}\n")
endfunction()

function(compile words listing)
    execute_process(
        COMMAND ${glslang} --quiet --target-env vulkan1.2 -I${include} -x -o ${words} ${ARGN} ${stem}.comp
        OUTPUT_FILE ${listing}
        RESULT_VARIABLE failed)
    if(failed)
        file(READ ${listing} messages)
        message(NOTICE "${messages}")
        message(FATAL_ERROR "${stem}.comp is not valid GLSL")
    endif()
    align_address_loads(${words})
endfunction()

compile(${stem}.spirv.inc ${stem}.txt -H --depfile ${stem}.d)

file(STRINGS ${stem}.txt traces REGEX " Name .*\"trace\\(" LIMIT_COUNT 1) # Only functions that are called are kept.
if(traces)
    compile(${stem}.query.inc ${stem}.query.txt -DRAY_QUERIES --depfile ${stem}.query.d)
    file(READ ${stem}.query.d more_dependencies)
    file(APPEND ${stem}.d "${more_dependencies}")
else()
    file(WRITE ${stem}.query.inc "")
endif()

set(id "([0-9]+)[^ ]*") # The listing follows an id with its name or type, in brackets.
file(STRINGS ${stem}.txt lines REGEX "Name |Decorate .* (Offset|ArrayStride|Block)|Type(Runtime)?Array|TypeStruct")
set(checks "")
foreach(line IN LISTS lines)
    if(line MATCHES " Name ${id} +\"(.*)\"")
        set(name_${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    elseif(line MATCHES " MemberName ${id} ([0-9]+) +\"(.*)\"")
        set(member_${CMAKE_MATCH_1}_${CMAKE_MATCH_2} ${CMAKE_MATCH_3})
    elseif(line MATCHES " MemberDecorate ${id} ([0-9]+) Offset ([0-9]+)")
        set(place "${name_${CMAKE_MATCH_1}}, ${member_${CMAKE_MATCH_1}_${CMAKE_MATCH_2}}")
        list(APPEND offsets_${CMAKE_MATCH_1} "offsetof(${place}) == ${CMAKE_MATCH_3}")
    elseif(line MATCHES " Decorate ${id} ArrayStride ([0-9]+)")
        set(stride_${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    elseif(line MATCHES " Decorate ${id} Block") # An array's or the push constants' wrapper, which C does not have.
        set(is_block_${CMAKE_MATCH_1} TRUE)
    elseif(line MATCHES "^ *${id}: +TypeStruct")
        if(NOT is_block_${CMAKE_MATCH_1})
            set(is_struct_${CMAKE_MATCH_1} TRUE)
            list(APPEND checks ${offsets_${CMAKE_MATCH_1}})
        endif()
    elseif(line MATCHES "^ *${id}: +Type[A-Za-z]*Array ${id}")
        if(is_struct_${CMAKE_MATCH_2} AND stride_${CMAKE_MATCH_1})
            list(APPEND checks "sizeof(${name_${CMAKE_MATCH_2}}) == ${stride_${CMAKE_MATCH_1}}")
        endif()
    endif()
endforeach()
if(NOT checks) # Every kernel has a struct of arguments.
    message(FATAL_ERROR "found no struct in ${stem}.txt; this glslang's listing has another form")
endif()

list(REMOVE_DUPLICATES checks)
list(TRANSFORM checks REPLACE "^(.+)$" "_Static_assert(\\1, \"GLSL has \\1\")")
list(JOIN checks ";\n" text)
file(WRITE ${stem}.layout.inc "${text};\n")
