tidemark_test(bench_command_test tidemark_test_widgets)
tidemark_test(command_line_test)
tidemark_test(fault_command_test tidemark_analysis)
tidemark_test(live_command_test tidemark_test_peers)
tidemark_test(output_command_test)
tidemark_test(precision_command_test)
tidemark_test(prediction_command_test tidemark_sources)
tidemark_test(publish_test tidemark_test_peers)
tidemark_test(real_stations_test tidemark_formats)
tidemark_test(recording_test tidemark_analysis SQLite::SQLite3)
tidemark_test(report_test)
tidemark_test(send_broker_test tidemark_test_peers)
tidemark_test(send_http_test tidemark_test_peers)
tidemark_test(send_test tidemark_test_peers)
tidemark_test(stations_command_test)
tidemark_test(variables_command_test tidemark_test_peers)
tidemark_test(workspace_test tidemark_test_widgets)

get_directory_property(programs BUILDSYSTEM_TARGETS)
foreach(name ${programs})
    add_dependencies(${name} tidemark)
endforeach()
if(TIDEMARK_HAS_CUDA)
    add_dependencies(fault_command_test emulated_tidemark)
endif()

qt_add_resources(recording_test recordings PREFIX / BASE kept FILES
    kept/format-1.tidemark kept/format-1.csv kept/format-2.tidemark kept/format-2.csv
    kept/format-3.tidemark kept/format-3.csv kept/format-3-wide.tidemark kept/format-3-wide.csv
    kept/format-3-outputs.tidemark kept/format-3-outputs.csv)
qt_add_resources(variables_command_test recordings_of_variables PREFIX / BASE kept FILES
    kept/format-2.tidemark kept/format-3-variables.tidemark)
qt_add_resources(live_command_test docs PREFIX / BASE ../../docs FILES ../../docs/wire-formats.md)
qt_add_resources(workspace_test workspaces PREFIX / BASE kept FILES kept/version-1.tidemark-workspace)
