tidemark_layer(core)
target_link_libraries(tidemark_core PUBLIC fmt::fmt Threads::Threads PRIVATE Boost::headers FastFloat::fast_float)
