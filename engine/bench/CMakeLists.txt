tidemark_layer(bench
    benchmark.cpp
    counting_oracle.cpp
    index_method.cpp
    method.cpp
    std_merge_method.cpp
    workload.cpp)
target_link_libraries(tidemark_bench PUBLIC tidemark_index PRIVATE tidemark_sources)

if(TIDEMARK_HAS_CUDA)
    target_sources(tidemark_bench PRIVATE thrust_methods.cu)
    target_compile_definitions(tidemark_bench PRIVATE TIDEMARK_HAS_CUDA)
    target_link_libraries(tidemark_bench PRIVATE CUDA::cudart_static)
endif()
