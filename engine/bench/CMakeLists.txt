tidemark_layer(bench USES pipeline)
target_link_libraries(tidemark_bench PRIVATE TBB::tbb)

set(median_example ${PROJECT_SOURCE_DIR}/resources/predictors/median.cu)
file(READ ${median_example} MEDIAN_EXAMPLE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${median_example})
configure_file(median_example.h.in median_example.h @ONLY)
target_include_directories(tidemark_bench PRIVATE ${PROJECT_BINARY_DIR})

if(TIDEMARK_HAS_CUDA)
    target_sources(tidemark_bench PRIVATE gpu_floors.cu thrust_methods.cu)
    target_compile_definitions(tidemark_bench PRIVATE TIDEMARK_HAS_CUDA)
    target_link_libraries(tidemark_bench PRIVATE CUDA::cudart_static)
endif()
