tidemark_layer(panels
    bench_dialog.cpp
    column_fields.cpp
    export_dialog.cpp
    file_dialogs.cpp
    files_form.cpp
    link_form.cpp
    option_fields.cpp
    record_control.cpp
    replay_bar.cpp
    sim_form.cpp
    source_dialog.cpp
    source_form.h
    sources_panel.cpp
    speed_box.cpp
    stations_panel.cpp
    status_bar.cpp)
target_link_libraries(tidemark_panels PUBLIC tidemark_plots)
