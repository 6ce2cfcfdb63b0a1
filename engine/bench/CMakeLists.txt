tidemark_layer(bench USES analysis sources)
target_link_libraries(tidemark_bench PRIVATE TBB::tbb)

if(TIDEMARK_HAS_CUDA)
    target_sources(tidemark_bench PRIVATE gpu_floors.cu thrust_methods.cu)
    target_compile_definitions(tidemark_bench PRIVATE TIDEMARK_HAS_CUDA)
    target_link_libraries(tidemark_bench PRIVATE CUDA::cudart_static)
endif()
