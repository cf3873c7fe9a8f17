# What `cmake --install` lays out. The tree may be moved afterwards.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/luxel)

set_target_properties(luxel_shared luxel_command PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS luxel_command)
install(TARGETS ${public_libraries} EXPORT luxel INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/luxel TYPE INCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY engines farm tools/blender DESTINATION ${CMAKE_INSTALL_DATADIR}/luxel USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)

install(EXPORT luxel NAMESPACE luxel:: FILE luxel-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(luxel-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/luxel-config.cmake ${PROJECT_BINARY_DIR}/luxel-config-version.cmake DESTINATION ${package_folder})

if(LINUX)
    include(${CMAKE_CURRENT_LIST_DIR}/install_linux.cmake)
else()
    add_custom_target(luxel_installed ALL DEPENDS luxel_command luxel_shared)
endif()
