tidemark_layer(plots USES models)
target_link_libraries(tidemark_plots PUBLIC Qt6::Widgets QCustomPlotQt6::QCustomPlotQt6 PRIVATE Qt6::Svg)
target_compile_definitions(tidemark_plots PUBLIC QCUSTOMPLOT_USE_LIBRARY)
