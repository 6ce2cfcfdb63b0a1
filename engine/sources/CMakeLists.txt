tidemark_layer(sources USES net recording)
target_link_libraries(tidemark_sources PRIVATE Qt6::Core ZLIB::ZLIB)
