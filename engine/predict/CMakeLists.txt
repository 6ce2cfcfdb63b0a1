tidemark_layer(predict
    alert_rule.cpp
    check_settings.cpp
    fleet_place.cpp
    fleet_ranks.cpp
    forecast_model.cpp
    forecaster.cpp
    median_of.cpp
    prediction_settings.cpp
    predictor.cpp
    predictor_watcher.cpp
    qartod.cpp
    reading_scans.cpp
    ridge_regression.cpp
    series_features.cpp
    silence_watch.cpp
    station_checks.cpp
    storm_grouper.cpp)
target_link_libraries(tidemark_predict PUBLIC tidemark_formats tidemark_index Threads::Threads PRIVATE fmt::fmt)

if(TIDEMARK_HAS_CUDA)
    file(READ kernel/predictor_prelude.cuh PREDICTOR_PRELUDE)
    file(READ kernel/predictor_kernels.cuh PREDICTOR_KERNELS)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
        kernel/predictor_prelude.cuh kernel/predictor_kernels.cuh)
    configure_file(kernel/predictor_text.h.in predictor_text.h @ONLY)
    target_include_directories(tidemark_predict PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_sources(tidemark_predict PRIVATE kernel/cuda_predictor.cpp kernel/nvrtc_compiler.cpp)
    set_source_files_properties(kernel/nvrtc_compiler.cpp PROPERTIES COMPILE_DEFINITIONS
        "TIDEMARK_NVRTC_NAME=\"libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}\";TIDEMARK_NVRTC_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}\"")
    target_link_libraries(tidemark_predict PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
    target_sources(tidemark_predict PRIVATE kernel/without_cuda.cpp)
endif()
