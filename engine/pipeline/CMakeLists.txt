tidemark_layer(pipeline
    admission.cpp
    alert_desk.cpp
    alert_output.cpp
    analyst.cpp
    block_writer.cpp
    csv_output.cpp
    engine.cpp
    engine_core.cpp
    feed.cpp
    fleet.cpp
    history.cpp
    pacer.cpp
    prediction_history.cpp
    predictor_host.cpp
    publisher.cpp
    reading_summary.cpp
    recorder.cpp
    source_runner.cpp
    source_status.cpp
    timeline.cpp
    timing_meter.cpp)
set_target_properties(tidemark_pipeline PROPERTIES AUTOMOC ON)
target_link_libraries(tidemark_pipeline PUBLIC tidemark_outlets tidemark_predict tidemark_sources Qt6::Core Threads::Threads)
