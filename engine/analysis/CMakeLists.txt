find_package(cereal REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
pkg_check_modules(NANOFLANN REQUIRED IMPORTED_TARGET nanoflann)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# Highway includes fleet_ranks.cpp once for each instruction set.
tidemark_layer(analysis USES fleet ALONE checks/fleet_ranks.cpp EXCEPT "^predictor/cuda/")
target_link_libraries(tidemark_analysis PRIVATE
    Boost::context cereal::cereal Eigen3::Eigen hwy::hwy PkgConfig::NANOFLANN PkgConfig::XXHASH ${CMAKE_DL_LIBS})

# Predictors are compiled against the prelude while the program runs, so it carries the text.
file(GLOB_RECURSE prelude CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} predictor/prelude/*
    ${PROJECT_SOURCE_DIR}/engine/index/prelude/*)
foreach(path ${prelude})
    file(READ ${PROJECT_SOURCE_DIR}/${path} text)
    string(APPEND prelude_entries "\n        PreludeFile{\"${path}\", R\"prelude(${text})prelude\"},")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
endforeach()
configure_file(predictor/prelude_files.cpp.in prelude_files.cpp @ONLY)
target_sources(tidemark_analysis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/prelude_files.cpp)

if(TIDEMARK_HAS_CUDA)
    file(GLOB cuda_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} predictor/cuda/*.cpp)
    list(REMOVE_ITEM cuda_sources predictor/cuda/without_cuda.cpp)
    target_sources(tidemark_analysis PRIVATE ${cuda_sources})
    tidemark_compile_together(tidemark_analysis ${cuda_sources})
    target_compile_definitions(tidemark_analysis PRIVATE
        TIDEMARK_NVRTC_NAME="libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}" TIDEMARK_NVRTC_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
    target_link_libraries(tidemark_analysis PRIVATE CUDA::cudart_static)
else()
    target_sources(tidemark_analysis PRIVATE predictor/cuda/without_cuda.cpp)
endif()
