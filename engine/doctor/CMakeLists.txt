tidemark_layer(doctor doctor.cpp specimen.cpp)
target_link_libraries(tidemark_doctor PUBLIC tidemark_index PRIVATE tidemark_predict fmt::fmt)

if(TIDEMARK_HAS_CUDA)
    target_sources(tidemark_doctor PRIVATE gpu_checks.cpp)
    target_compile_definitions(tidemark_doctor PRIVATE TIDEMARK_HAS_CUDA)
    target_link_libraries(tidemark_doctor PRIVATE CUDA::cudart_static)
endif()
