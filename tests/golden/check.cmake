# cmake -Dname=NAME -Dcommand=PROGRAM;WORD... -Dcompare=PROGRAM -Dfolder=FOLDER -P check.cmake
#
# Runs the command in an empty folder. It must draw the images that are here under its name, and no others.
# With LUXEL_UPDATE_GOLDEN set, as `update` does, they are replaced instead.
cmake_minimum_required(VERSION 3.25)

set(here ${CMAKE_CURRENT_LIST_DIR})
file(REMOVE_RECURSE ${folder})
file(MAKE_DIRECTORY ${folder})
execute_process(COMMAND ${command} WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)

file(GLOB drawn RELATIVE ${folder} ${folder}/*.png)
file(GLOB expected RELATIVE ${here} ${here}/${name}.png ${here}/${name}_*.png)
if(NOT drawn OR NOT (drawn STREQUAL expected OR DEFINED ENV{LUXEL_UPDATE_GOLDEN}))
    message(FATAL_ERROR "${name} drew \"${drawn}\", and its golden images are \"${expected}\"")
endif()

foreach(image IN LISTS drawn)
    cmake_path(GET image STEM stem)
    if(DEFINED ENV{LUXEL_UPDATE_GOLDEN})
        execute_process(COMMAND ${compare} ${folder}/${image} ${here}/${image} COMMAND_ERROR_IS_FATAL ANY)
    else()
        execute_process(COMMAND ${compare} ${folder}/${image} ${here}/${image} ${folder}/${stem} RESULT_VARIABLE failed)
        if(failed)
            message(SEND_ERROR "If the change to ${image} is meant, run tests/golden/update and look at the result.")
        endif()
    endif()
endforeach()
