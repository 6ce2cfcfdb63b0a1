foreach(name models_test plot_data_test predictor_editing_test source_health_test station_table_test)
    tidemark_test(${name} tidemark_models)
endforeach()

add_library(mock_nvml SHARED mock_nvml.cpp)
set_target_properties(mock_nvml PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
tidemark_test(gpu_sensors_test tidemark_test_widgets)
add_dependencies(gpu_sensors_test mock_nvml)
