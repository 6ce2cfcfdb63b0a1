tidemark_layer(plots
    alert_marks.cpp
    bench_files.cpp
    chart_picture.cpp
    fleet_plot.cpp
    forecast_plot.cpp
    latency_plot.cpp
    live_plot.cpp
    memory_plot.cpp
    page_plot.cpp
    picture_file.cpp
    plot_style.cpp
    predictor_plot.cpp
    replay_timeline.cpp
    report.cpp
    streams_plot.cpp
    timing_plot.cpp)
target_link_libraries(tidemark_plots PUBLIC tidemark_models Qt6::Widgets PRIVATE Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(tidemark_plots PRIVATE QCUSTOMPLOT_USE_LIBRARY)
