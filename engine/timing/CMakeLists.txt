tidemark_layer(timing latency_histogram.cpp timing_log.cpp)
target_link_libraries(tidemark_timing PUBLIC tidemark_formats PRIVATE Boost::headers)
