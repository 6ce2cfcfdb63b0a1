add_library(tidemark_facade OBJECT batches.cpp index.cpp)
target_include_directories(tidemark_facade PUBLIC include)
target_link_libraries(tidemark_facade PRIVATE tidemark_index fmt::fmt)

add_library(tidemark_library SHARED $<TARGET_OBJECTS:tidemark_facade>)
set_target_properties(tidemark_library PROPERTIES
    OUTPUT_NAME tidemark EXPORT_NAME tidemark VERSION ${PROJECT_VERSION} SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(tidemark_library INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(tidemark_library INTERFACE cxx_std_20)
target_link_libraries(tidemark_library PRIVATE tidemark_index fmt::fmt)
# The version script hides the library's copy of the CUDA runtime from a program's own. The library is never unloaded,
# because its worker threads keep running.
target_link_options(tidemark_library PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(TidemarkConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tidemark)
install(TARGETS tidemark_library EXPORT TidemarkTargets)
install(EXPORT TidemarkTargets NAMESPACE Tidemark:: DESTINATION ${config_folder})
install(FILES TidemarkConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/TidemarkConfigVersion.cmake DESTINATION ${config_folder})
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY example DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(TIDEMARK_TESTS) # For warnings and lint; a test builds it against the installed copy.
    add_executable(library_example example/example.cpp)
    target_link_libraries(library_example PRIVATE tidemark_library)
endif()
