add_compile_definitions(_GNU_SOURCE)
add_compile_options(
    -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wfloat-conversion
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    -ffp-contract=off # Fused multiply-adds would make the bytes of a bake depend on the compiler.
    -fno-math-errno
    -fsigned-char) # As on x86, where ARM's would be unsigned.

if(MINGW) # Its isfinite() and isnan() would warn.
    add_compile_options(-Wno-float-conversion)
endif()

add_compile_options($<$<CONFIG:>:-O2>) # A project that has Luxel inside it may choose no build type.

if(LUXEL_WERROR)
    add_compile_options(-Werror)
endif()

if(LUXEL_SANITIZE)
    add_compile_options(-fsanitize=${LUXEL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_link_options(-fsanitize=${LUXEL_SANITIZE} $<$<C_COMPILER_ID:Clang>:-fsanitize-link-c++-runtime>)
endif()

if(LUXEL_SANITIZE STREQUAL thread)
    set_source_files_properties(src/accel/hierarchy.c PROPERTIES COMPILE_DEFINITIONS LUXEL_THREAD_SANITIZER)
endif()

if(LUXEL_FUZZ)
    add_link_options(-fsanitize=fuzzer-no-link)
endif()
