# cmake -Dluxel=PROGRAM -Dtemplate=FILE -P write_man_page.cmake
#
# Writes luxel.1, with the commands and flags as the program's own help gives them.
cmake_minimum_required(VERSION 3.25)

function(ask result)
    execute_process(COMMAND ${luxel} ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\\" "\\e" text "${text}")
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

ask(version --version)
string(STRIP "${version}" version)
ask(overview --help)
string(REGEX MATCHALL "\n  luxel [a-z]+" names "${overview}")
list(TRANSFORM names REPLACE ".* " "")

foreach(name IN LISTS names)
    ask(help ${name} --help)
    if(NOT help MATCHES "^usage: luxel ${name} ([^\n]*)\n\n([^\n]*)\n(\n  -.*)$")
        message(FATAL_ERROR "luxel ${name} --help has a form that the man page does not know")
    endif()
    string(APPEND synopsis "\\fBluxel ${name}\\fR ${CMAKE_MATCH_1}\n")
    set(flags "${CMAKE_MATCH_3}")
    string(REPLACE " Defaults are in brackets." "" summary "${CMAKE_MATCH_2}")
    # A flag, the form of its value if it has one, and its meaning, which a long form pushes to the next line.
    string(REGEX REPLACE "\n  (-[^ ]+)( [^ \n]*)[ \n]+" "\n.TP\n\\\\fB\\1\\\\fI\\2\\\\fR\n\\\\&" flags "${flags}")
    string(REGEX REPLACE "\n+ *" "\n" flags "${flags}")
    string(APPEND commands ".SS luxel ${name}\n${summary}${flags}")
endforeach()

string(REPLACE "-" "\\-" synopsis "${synopsis}")
string(REPLACE "-" "\\-" commands "${commands}")
configure_file(${template} luxel.1 @ONLY)
