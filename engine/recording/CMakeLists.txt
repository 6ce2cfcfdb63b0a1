tidemark_layer(recording database.cpp recording_cursor.cpp recording_reader.cpp recording_writer.cpp)
target_link_libraries(tidemark_recording PUBLIC tidemark_timing Threads::Threads PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
