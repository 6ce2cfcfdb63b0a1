add_library(tidemark_process_memory STATIC process_memory.cpp)
target_link_libraries(tidemark_process_memory PUBLIC tidemark_bench)

# tidemark_benchmark(NAME FILE...) builds NAME.cpp and the other files into build/bin/NAME.
function(tidemark_benchmark name)
    add_executable(${name} ${name}.cpp ${ARGN})
    target_link_libraries(${name} PRIVATE tidemark_process_memory)
    add_dependencies(${name} tidemark)
endfunction()

tidemark_benchmark(fault_benchmark)
tidemark_benchmark(file_benchmark)
tidemark_benchmark(live_benchmark datagram_latency.cpp live_sender.cpp text_speed.cpp)
tidemark_benchmark(recording_benchmark)
tidemark_benchmark(service_benchmark)
tidemark_benchmark(window_benchmark frame_meter.cpp window_latency.cpp)
target_link_libraries(window_benchmark PRIVATE tidemark_ui)

if(TIDEMARK_HAS_CUDA)
    target_sources(fault_benchmark PRIVATE launch_times.cpp)
    target_compile_definitions(fault_benchmark PRIVATE TIDEMARK_HAS_CUDA)
    target_link_libraries(fault_benchmark PRIVATE CUDA::toolkit)
endif()
