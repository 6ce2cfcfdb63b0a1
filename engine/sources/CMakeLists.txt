# Highway includes uniform_readings.cpp once for each instruction set.
tidemark_layer(sources USES net recording ALONE sim/uniform_readings.cpp)
target_link_libraries(tidemark_sources PRIVATE Qt6::Core ZLIB::ZLIB)
