add_library(tidemark_app OBJECT
    bench_command.cpp
    doctor_command.cpp
    main.cpp
    message_printer.cpp
    monitor_outputs.cpp
    monitor_setup.cpp
    options.cpp
    output_file.cpp
    progress_line.cpp
    qt_application.cpp
    report_command.cpp
    run_command.cpp
    send_command.cpp
    signals.cpp
    summary.cpp
    window_command.cpp
    workspace_options.cpp)
target_include_directories(tidemark_app SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(tidemark_app PUBLIC tidemark_ui tidemark_bench tidemark_doctor)
set_source_files_properties(options.cpp qt_application.cpp PROPERTIES COMPILE_DEFINITIONS TIDEMARK_VERSION="${PROJECT_VERSION}")

add_executable(tidemark)
target_link_libraries(tidemark PRIVATE tidemark_app)
