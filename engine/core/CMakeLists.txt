# Highway includes bulk_widening.cpp once for each instruction set.
tidemark_layer(core ALONE bulk_widening.cpp)
target_link_libraries(tidemark_core PUBLIC fmt::fmt Threads::Threads PRIVATE Boost::headers FastFloat::fast_float hwy::hwy)
