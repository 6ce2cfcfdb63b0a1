find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)

# A library, so that the tests can link the same program with an emulated GPU.
tidemark_layer(app USES doctor ui EXCEPT "^main.cpp")
target_include_directories(tidemark_app SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(tidemark_app PRIVATE PkgConfig::PROMETHEUS PkgConfig::SYSTEMD ${CIVETWEB_LIBRARY})
target_compile_definitions(tidemark_app PRIVATE TIDEMARK_VERSION="${PROJECT_VERSION}")
tidemark_optimise_lightly(tidemark_app)

add_executable(tidemark main.cpp)
target_link_libraries(tidemark PRIVATE tidemark_app)
