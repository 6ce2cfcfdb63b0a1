tidemark_layer(models
    bench_charts.cpp
    bench_json.cpp
    bench_process.cpp
    bench_tables.cpp
    bench_text.cpp
    display_text.cpp
    link_kinds.cpp monitor.cpp
    plot_data.cpp
    recent_files.cpp
    replay_control.cpp
    sources_model.cpp
    stations_model.cpp
    timing_charts.cpp
    timing_text.cpp)
target_link_libraries(tidemark_models PUBLIC tidemark_bench tidemark_pipeline)
