tidemark_layer(index
    backend.cpp
    distribution.cpp
    pass_plan.cpp
    quantiles.cpp
    sorted_index.cpp
    cpu/cpu_backend.cpp
    cpu/cpu_batch_pass.cpp
    cpu/cpu_index.cpp
    cpu/key_ranges.cpp
    cpu/pass_walk.cpp
    cpu/pending_stations.cpp
    cpu/rank_window.cpp
    cpu/rank_windows.cpp
    cpu/sort_readings.cpp
    cpu/sorted_keys.cpp
    cpu/sorting.cpp
    cpu/station_runs.cpp
    cpu/workers.cpp
    cuda/slot_arena.cpp)
target_link_libraries(tidemark_index PUBLIC hwy::hwy_contrib hwy::hwy PRIVATE fmt::fmt TBB::tbb)

if(TIDEMARK_HAS_CUDA)
    target_sources(tidemark_index PRIVATE
        cuda/batch_kernels.cu
        cuda/cuda_backend.cpp
        cuda/cuda_batch_pass.cpp
        cuda/cuda_card.cpp
        cuda/cuda_handles.cpp
        cuda/cuda_index.cpp
        cuda/cuda_lone_updates.cpp
        cuda/cuda_waits.cpp
        cuda/cuda_windows.cpp
        cuda/device_array.cpp
        cuda/lone_kernel.cu
        cuda/probe_kernel.cu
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
