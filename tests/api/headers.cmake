# cmake -Dc=COMPILER -Dcxx=COMPILER -Dinclude=FOLDER -P headers.cmake
#
# Each public header compiles alone and twice over, as strict C and C++, and luxel.h includes it, unless it is the
# opt-in one for Vulkan. It states its units, ownership and threads.
cmake_minimum_required(VERSION 3.25)

file(READ ${include}/luxel/luxel.h umbrella)
file(GLOB headers RELATIVE ${include} ${include}/luxel/*.h)
foreach(header IN LISTS headers)
    if(NOT header MATCHES "^luxel/(luxel|vulkan)\\.h$" AND NOT umbrella MATCHES "#include <${header}>")
        message(SEND_ERROR "luxel/luxel.h does not include ${header}")
    endif()
    file(READ ${include}/${header} text)
    if(NOT header STREQUAL "luxel/luxel.h" AND NOT text MATCHES "// Units: .*// Ownership: .*// Threads: .*#ifndef LUXEL_")
        message(SEND_ERROR "${header} must begin by stating its units, ownership and threads")
    endif()
    foreach(compile IN ITEMS "${c};-xc;-std=c99" "${cxx};-xc++;-std=c++11")
        execute_process(
            COMMAND ${compile} -pedantic -Wall -Wextra -Werror -fsyntax-only -I${include}
                    -include ${header} -include ${header} /dev/null
            COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
endforeach()

# A descriptor gives no warning, and hides none of the program's own.
file(WRITE own_warning.c [[
#include <luxel/luxel.h>
lx_light bulb(void) { return LX_DESC(lx_light, .color = {1, 0, 0}, .intensity = 2); }
lx_vec2 twice(void) { return (lx_vec2){.x = 1, .x = 2}; }
]])
execute_process(COMMAND ${c} -std=c99 -pedantic -Wall -Wextra -fsyntax-only -I${include} own_warning.c
                ERROR_VARIABLE messages COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]*warning:" warnings "${messages}")
if(NOT warnings MATCHES "^own_warning.c:3:[0-9]+: warning:$")
    message(SEND_ERROR "only line 3 should get a warning:\n${messages}")
endif()
