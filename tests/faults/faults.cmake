tidemark_test(faults/fault_command_test tidemark_predict)
add_dependencies(fault_command_test tidemark)
if(NOT TIDEMARK_HAS_CUDA)
    tidemark_register_test(fault_injection ${CMAKE_COMMAND} -E echo "Skipped: this build has no CUDA")
    set_tests_properties(fault_injection PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
    return()
endif()

# These objects come before the libraries in a link, and so take the place of the kernels and the CUDA runtime.
add_library(tidemark_emulated_gpu OBJECT
    emulated/emulated_kernels.cpp emulated/emulated_predictor.cpp emulated/emulated_runtime.cpp)
target_include_directories(tidemark_emulated_gpu PUBLIC emulated)
target_link_libraries(tidemark_emulated_gpu PUBLIC tidemark_index CUDA::toolkit)

# tidemark_emulated_test(NAME) builds the test NAME once more, as emulated_NAME. ctest runs the functions and rows that
# follow, or else all.
function(tidemark_emulated_test name)
    add_executable(emulated_${name} $<TARGET_OBJECTS:${name}>)
    get_target_property(libraries ${name} LINK_LIBRARIES)
    target_link_libraries(emulated_${name} PRIVATE tidemark_emulated_gpu ${libraries})
    tidemark_register_test(emulated_${name} emulated_${name} ${ARGN})
endfunction()

add_executable(emulated_tidemark emulated/no_baselines.cpp)
target_link_libraries(emulated_tidemark PRIVATE tidemark_emulated_gpu tidemark_app)
add_dependencies(fault_command_test emulated_tidemark)

add_library(tidemark_test_scenarios STATIC faults/scenario.cpp)
target_include_directories(tidemark_test_scenarios PUBLIC pipeline)
target_link_libraries(tidemark_test_scenarios PUBLIC tidemark_test_support tidemark_pipeline)
tidemark_test(faults/card_trouble_test tidemark_emulated_gpu tidemark_facade tidemark_test_scenarios)

tidemark_test(faults/injection_test tidemark_facade tidemark_test_scenarios CUDA::toolkit)
set_tests_properties(injection_test PROPERTIES SKIP_REGULAR_EXPRESSION "Totals: 0 passed, 0 failed")
file(GLOB cuda_sources CONFIGURE_DEPENDS ../engine/index/cuda/* ../engine/predict/kernel/cuda_*)
qt_add_resources(injection_test sources PREFIX /cuda BASE ../engine FILES ${cuda_sources})

tidemark_test(ui/fault_window_test tidemark_ui QCustomPlotQt6::QCustomPlotQt6 CUDA::toolkit)
target_sources(fault_window_test PRIVATE ui/window_fixture.h)
target_compile_definitions(fault_window_test PRIVATE QCUSTOMPLOT_USE_LIBRARY)
add_dependencies(fault_window_test tidemark)

foreach(name distribution_test engine_test fault_window_test index_test injection_test)
    tidemark_emulated_test(${name})
endforeach()
tidemark_emulated_test(large_index_test)
