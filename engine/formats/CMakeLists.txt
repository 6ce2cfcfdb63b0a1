tidemark_layer(formats
    cell_text.cpp
    columns.cpp
    csv_cells.cpp
    csv_parser.cpp
    json_lines_parser.cpp
    line_splitter.cpp
    ndbc_parser.cpp
    station_names.cpp
    text_reader.cpp
    timestamp.cpp)
target_link_libraries(tidemark_formats
    PUBLIC tidemark_index fmt::fmt
    PRIVATE Qt6::Core FastFloat::fast_float simdjson::simdjson ${CSV_LIBRARY})
