tidemark_layer(formats
    bare_parser.cpp
    cell_text.cpp
    columns.cpp
    csv_cells.cpp
    csv_parser.cpp
    frame.cpp
    frame_reader.cpp
    frames_or_text.cpp
    json_lines_parser.cpp
    line_splitter.cpp
    live_text_reader.cpp
    message_reader.cpp
    ndbc_parser.cpp
    station_names.cpp
    text_head.cpp
    text_reader.cpp
    timestamp.cpp
    update_encoder.cpp)
target_link_libraries(tidemark_formats
    PUBLIC tidemark_index fmt::fmt
    PRIVATE Qt6::Core FastFloat::fast_float simdjson::simdjson ZLIB::ZLIB ${CSV_LIBRARY})
