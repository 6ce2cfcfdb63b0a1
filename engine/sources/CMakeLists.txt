tidemark_layer(sources
    collecting_output.cpp
    data_files.cpp
    file_stream.cpp
    inputs.cpp
    json_lines_output.cpp
    last_updates.cpp
    merged_streams.cpp
    pipe_source.cpp
    playback.cpp
    recording_stream.cpp
    sim_ocean.cpp
    sim_parameters.cpp
    sim_uniform.cpp
    source_spec.cpp)
target_link_libraries(tidemark_sources PUBLIC tidemark_recording PRIVATE Qt6::Core ZLIB::ZLIB)
