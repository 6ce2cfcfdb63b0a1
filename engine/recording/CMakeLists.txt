tidemark_layer(recording USES fleet formats)
target_link_libraries(tidemark_recording PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
