tidemark_layer(history USES analysis sources)
target_link_libraries(tidemark_history PRIVATE Boost::headers)
