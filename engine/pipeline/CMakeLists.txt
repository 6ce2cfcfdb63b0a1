tidemark_layer(pipeline
    admission.cpp
    alert_desk.cpp
    alert_output.cpp
    analyst.cpp
    block_writer.cpp
    chronicle.cpp
    csv_output.cpp
    distribution_history.cpp
    durable_index.cpp
    engine.cpp
    engine_core.cpp
    feed.cpp
    fleet.cpp
    history.cpp
    input_list.cpp
    memory_cap.cpp
    pacer.cpp
    prediction_history.cpp
    predictor_host.cpp
    publisher.cpp
    reading_summary.cpp
    recorder.cpp
    recorder_host.cpp
    source_runner.cpp
    source_status.cpp
    station_locations.cpp
    station_sweep.cpp
    timeline.cpp
    timing_meter.cpp
    vector_history.cpp
    waterfall.cpp)
set_target_properties(tidemark_pipeline PROPERTIES AUTOMOC ON)
target_link_libraries(tidemark_pipeline PUBLIC tidemark_outlets tidemark_predict tidemark_sources Qt6::Core Threads::Threads
    PRIVATE Boost::headers)
