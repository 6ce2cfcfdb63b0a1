tidemark_layer(bench
    bench_report.cpp
    bench_suite.cpp
    benchmark.cpp
    counting_oracle.cpp
    floors.cpp
    index_method.cpp
    input_workload.cpp
    measure.cpp
    method.cpp
    named_workloads.cpp
    predictor_method.cpp
    std_merge_method.cpp
    workload.cpp)
target_link_libraries(tidemark_bench PUBLIC tidemark_sources PRIVATE tidemark_predict TBB::tbb)

if(TIDEMARK_HAS_CUDA)
    target_sources(tidemark_bench PRIVATE gpu_floors.cu thrust_methods.cu)
    target_compile_definitions(tidemark_bench PRIVATE TIDEMARK_HAS_CUDA)
    target_link_libraries(tidemark_bench PRIVATE CUDA::cudart_static)
endif()
