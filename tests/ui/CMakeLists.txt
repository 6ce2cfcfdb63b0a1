add_subdirectory(models)

foreach(name window_test alarms_window_test
        replay_window_test bench_window_test channels_window_test editor_window_test
        groups_window_test import_window_test live_window_test plots_window_test prediction_window_test
        safety_window_test trouble_window_test workspace_window_test)
    tidemark_test(${name} tidemark_test_widgets)
endforeach()
add_dependencies(bench_window_test tidemark)
target_link_libraries(live_window_test PRIVATE tidemark_test_peers)

if(TIDEMARK_HAS_CUDA)
    tidemark_test(fault_window_test tidemark_test_widgets CUDA::toolkit)
    add_dependencies(fault_window_test tidemark)
    tidemark_emulated_test(fault_window_test)
endif()
