# find_package(luxel) gives luxel::shared, luxel::static, luxel::luxel for the first, and luxel_add_material_plugins().
if(NOT TARGET luxel::luxel)
    include(${CMAKE_CURRENT_LIST_DIR}/luxel-targets.cmake)
    add_library(luxel::luxel ALIAS luxel::shared)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/../../luxel/cmake/kernels.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/../../luxel/cmake/seal.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/../../luxel/cmake/plugins.cmake)
