# Each NAME.c is the program bench_NAME.
file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS bench_sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} ${source})
    target_include_directories(bench_${name} PRIVATE ../src)
    target_link_libraries(bench_${name} PRIVATE luxel_internal)
endforeach()
