tidemark_layer(plots
    fleet_plot.cpp
    latency_plot.cpp
    live_plot.cpp
    memory_plot.cpp
    streams_plot.cpp)
target_link_libraries(tidemark_plots PUBLIC tidemark_models Qt6::Widgets PRIVATE QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(tidemark_plots PRIVATE QCUSTOMPLOT_USE_LIBRARY)
