tidemark_layer(sources
    data_files.cpp
    file_stream.cpp
    inputs.cpp
    pipe_source.cpp
    playback.cpp
    sim_ocean.cpp
    sim_parameters.cpp
    sim_uniform.cpp
    source_spec.cpp)
target_link_libraries(tidemark_sources PUBLIC tidemark_formats PRIVATE ZLIB::ZLIB)
