find_package(cereal REQUIRED)

# The files that call CUDA stay objects of their own, so that the emulated GPU can take their place in a link.
# Highway includes fleet_ranks.cpp once for each instruction set.
tidemark_layer(analysis USES fleet ALONE checks/fleet_ranks.cpp
    EXCEPT "^predictor/(cuda_predictor|nvrtc_compiler|without_cuda)")
target_link_libraries(tidemark_analysis PRIVATE Boost::headers cereal::cereal hwy::hwy)

if(TIDEMARK_HAS_CUDA)
    file(READ predictor/predictor_digits.cuh PREDICTOR_DIGITS)
    file(READ predictor/predictor_prelude.cuh PREDICTOR_PRELUDE)
    file(READ predictor/predictor_kernels.cuh PREDICTOR_KERNELS)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
        predictor/predictor_digits.cuh predictor/predictor_prelude.cuh predictor/predictor_kernels.cuh)
    configure_file(predictor/predictor_text.h.in predictor/predictor_text.h @ONLY)
    target_include_directories(tidemark_analysis PRIVATE ${PROJECT_BINARY_DIR})
    target_sources(tidemark_analysis PRIVATE predictor/cuda_predictor.cpp predictor/nvrtc_compiler.cpp)
    set_source_files_properties(predictor/nvrtc_compiler.cpp PROPERTIES COMPILE_DEFINITIONS
        "TIDEMARK_NVRTC_NAME=\"libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}\";TIDEMARK_NVRTC_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}\"")
    target_link_libraries(tidemark_analysis PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
    target_sources(tidemark_analysis PRIVATE predictor/without_cuda.cpp)
endif()
