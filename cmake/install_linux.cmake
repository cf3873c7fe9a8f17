# What only Linux installs: the static library, material plugins, luxel.pc and the man page; and the .deb.
set(plugin_folder ${CMAKE_INSTALL_LIBDIR}/luxel)

# The linker's flags for imported shared libraries. Each is named by its soname, which fixes the ABI that Luxel was
# compiled against, and needs no development package.
function(link_flags_of result)
    set(flags "")
    foreach(target IN LISTS ARGN)
        if(target MATCHES "^PkgConfig::")
            get_target_property(paths ${target} INTERFACE_LINK_LIBRARIES)
        else()
            get_target_property(paths ${target} LOCATION)
        endif()
        foreach(path IN LISTS paths)
            get_filename_component(folder ${path} DIRECTORY)
            get_filename_component(name ${path} NAME)
            execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${path} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
            if(headers MATCHES "SONAME +([^\n]+)")
                set(name ${CMAKE_MATCH_1})
            endif()
            if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
                list(APPEND flags -L${folder})
            endif()
            list(APPEND flags -l:${name})
        endforeach()
    endforeach()
    set(${result} ${flags} PARENT_SCOPE)
endfunction()

link_flags_of(static_flags ${dependencies})
list(APPEND static_flags -pthread)
target_link_libraries(luxel INTERFACE "$<INSTALL_INTERFACE:${static_flags}>")

# What luxel_add_material_plugins() builds from, laid out as it is here.
set_target_properties(luxel_internal PROPERTIES EXPORT_NAME internal)
install(TARGETS luxel_internal EXPORT luxel DESTINATION ${plugin_folder})
install(FILES cmake/compile_shader.cmake cmake/kernels.cmake cmake/plugins.cmake cmake/seal.cmake
        DESTINATION ${plugin_folder}/cmake)
install(DIRECTORY include/luxel/plugin DESTINATION ${plugin_folder}/include/luxel)
install(DIRECTORY src/base src/shaders src/device DESTINATION ${plugin_folder}/src
        FILES_MATCHING REGEX "\\.(h|glsl|in|inc)$" PATTERN cpu EXCLUDE)

file(RELATIVE_PATH includes_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
string(JOIN " " private_flags ${static_flags} ${system_flags})
configure_file(cmake/luxel.pc.in luxel.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/luxel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(
    OUTPUT luxel.1.gz
    COMMAND ${CMAKE_COMMAND} "-Dluxel=$<JOIN:${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:luxel_command>,$<SEMICOLON>>"
            -Dtemplate=${PROJECT_SOURCE_DIR}/cmake/luxel.1.in
            -P ${PROJECT_SOURCE_DIR}/cmake/write_man_page.cmake
    COMMAND gzip --best --no-name --force luxel.1
    DEPENDS luxel_command cmake/luxel.1.in cmake/write_man_page.cmake
    COMMENT "Writing the man page"
    VERBATIM)
add_custom_target(luxel_installed ALL DEPENDS luxel.1.gz luxel_shared) # With these come all that is installed.
install(FILES ${PROJECT_BINARY_DIR}/luxel.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_PACKAGE_CONTACT "The Luxel authors")
    set(CPACK_PACKAGE_DESCRIPTION
        "The luxel command, and the C library with its headers, for lightmaps, probes\nand real-time frames of glTF and voxel scenes.")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
    # These are loaded at run time, so dpkg-shlibdeps misses them.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd, libglfw3")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS glslang-tools)
    include(CPack)
endif()
