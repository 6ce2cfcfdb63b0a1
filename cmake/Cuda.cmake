# Sets TIDEMARK_HAS_CUDA, or else TIDEMARK_NO_CUDA_REASON, which the program repeats to its user.

set(TIDEMARK_HAS_CUDA OFF)
find_program(NVCC_PROGRAM NAMES $ENV{CUDACXX} ${CMAKE_CUDA_COMPILER} nvcc PATHS /usr/local/cuda/bin)

if(NOT TIDEMARK_CUDA)
    set(TIDEMARK_NO_CUDA_REASON "TIDEMARK_CUDA was off")
elseif(NOT NVCC_PROGRAM)
    set(TIDEMARK_NO_CUDA_REASON "nvcc was not found")
else()
    execute_process(COMMAND ${NVCC_PROGRAM} --version OUTPUT_VARIABLE nvcc_banner)
    string(REGEX MATCH "release ([0-9.]+)" nvcc_banner "${nvcc_banner}")
    if(CMAKE_MATCH_1 VERSION_GREATER_EQUAL 13.0)
        set(TIDEMARK_HAS_CUDA ON)
    else()
        set(TIDEMARK_NO_CUDA_REASON "nvcc ${CMAKE_MATCH_1} is older than 13.0")
    endif()
endif()

if(NOT TIDEMARK_HAS_CUDA)
    message(STATUS "Tidemark: CPU-only build (${TIDEMARK_NO_CUDA_REASON})")
    return()
endif()

set(CMAKE_CUDA_COMPILER ${NVCC_PROGRAM})
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Machine code for Hopper, and PTX that the driver compiles for any other card from Turing on.
    set(CMAKE_CUDA_ARCHITECTURES "90-real;75-virtual" CACHE STRING "GPU architectures")
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
# Debian 12's CMake (3.25.1) is one patch release too old to know this flag.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo;-Xcompiler=-Wall,-Wextra>")
message(STATUS "Tidemark: building the CUDA backend for ${CMAKE_CUDA_ARCHITECTURES}")
