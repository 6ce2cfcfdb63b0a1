tidemark_layer(models
    display_text.cpp
    monitor.cpp
    plot_data.cpp
    sources_model.cpp
    stations_model.cpp)
target_link_libraries(tidemark_models PUBLIC tidemark_pipeline)
