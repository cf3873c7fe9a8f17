# luxel_seal(OBJECT [OBJECT_LIBRARY])
#
# Links all of the library into one object, in which only the public names stay global. So a program that links it
# statically may have a `trace` of its own. What OBJECT_LIBRARY defines replaces the library's of the same name.
function(luxel_seal object)
    find_program(LUXEL_LD NAMES ld.bfd ld REQUIRED) # GNU's, whichever the compiler prefers. A toolchain may set both.
    find_program(LUXEL_OBJCOPY objcopy REQUIRED)
    set(first "")
    if(ARGN)
        set(first $<TARGET_OBJECTS:${ARGN}>)
    endif()
    add_custom_command(
        OUTPUT ${object}
        # C++ templates leave their groups here. A later link could otherwise drop them for the program's copies.
        COMMAND ${LUXEL_LD} --relocatable --force-group-allocation --allow-multiple-definition -o ${object} ${first}
                --whole-archive $<TARGET_FILE:luxel::internal>
        COMMAND ${LUXEL_OBJCOPY} --wildcard --keep-global-symbol=lx_* ${object}
        DEPENDS luxel::internal ${ARGN} ${first}
        COMMENT "Hiding Luxel's internal names"
        COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
