tidemark_layer(index
    backend.cpp
    pass_plan.cpp
    quantiles.cpp
    sorted_index.cpp
    cpu/cpu_backend.cpp
    cpu/cpu_batch_pass.cpp
    cpu/cpu_index.cpp
    cuda/slot_arena.cpp)
target_link_libraries(tidemark_index PUBLIC hwy::hwy_contrib hwy::hwy PRIVATE fmt::fmt)

if(TIDEMARK_HAS_CUDA)
    target_sources(tidemark_index PRIVATE
        cuda/batch_kernels.cu
        cuda/cuda_backend.cpp
        cuda/cuda_batch_pass.cpp
        cuda/cuda_handles.cpp
        cuda/cuda_index.cpp
        cuda/cuda_lone_updates.cpp
        cuda/lone_kernel.cu
        cuda/cuda_windows.cpp
        cuda/resident.cpp
        cuda/resident_kernel.cu
        cuda/short_merge.cu
        cuda/sort_merge.cu
        cuda/stage_timer.cpp)
    target_link_libraries(tidemark_index PRIVATE CUDA::cudart_static CUDA::nvtx3)
else()
    target_sources(tidemark_index PRIVATE cuda/without_cuda.cpp)
    set_source_files_properties(cuda/without_cuda.cpp PROPERTIES
        COMPILE_DEFINITIONS TIDEMARK_NO_CUDA_REASON="${TIDEMARK_NO_CUDA_REASON}")
endif()
