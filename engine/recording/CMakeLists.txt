pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

tidemark_layer(recording USES fleet formats)
target_link_libraries(tidemark_recording PRIVATE PkgConfig::XXHASH PkgConfig::ZSTD SQLite::SQLite3 ZLIB::ZLIB)
