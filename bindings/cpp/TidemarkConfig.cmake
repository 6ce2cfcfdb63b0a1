include(${CMAKE_CURRENT_LIST_DIR}/TidemarkTargets.cmake)
