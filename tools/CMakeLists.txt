file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS luxel/*.c)
add_executable(luxel_command ${command_sources} ${terminal_source})
set_target_properties(luxel_command PROPERTIES OUTPUT_NAME luxel RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(luxel_command PRIVATE luxel)
find_path(LUXEL_GLFW_HEADERS GLFW/glfw3native.h REQUIRED) # GLFW itself is loaded at run time.
target_include_directories(luxel_command SYSTEM PRIVATE ${LUXEL_GLFW_HEADERS})
target_link_libraries(luxel_command PRIVATE luxel luxel_base PkgConfig::JANSSON m)
