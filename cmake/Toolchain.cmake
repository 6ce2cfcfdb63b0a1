# Language level, warnings, sanitizers, the linker and the compiler cache.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF) # moc need not wait for the libraries that its target links.
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TIDEMARK_WERROR})

# Contraction is off so that the simulator gives the same readings on processors with and without FMA.
# GCC 12 reports overlaps that cannot happen in std::string's operator+ (GCC bug 105329), hence no -Wrestrict.
# -Wsubobject-linkage takes the files of a unity build for headers.
add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wno-sign-conversion;-ffp-contract=off>"
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict;-Wno-subobject-linkage>")

if(TIDEMARK_SANITIZERS)
    add_compile_options(
        "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${TIDEMARK_SANITIZERS};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
    add_link_options(-fsanitize=${TIDEMARK_SANITIZERS})
endif()

find_program(MOLD_PROGRAM mold)
if(MOLD_PROGRAM AND NOT TIDEMARK_SANITIZERS)
    add_link_options(-fuse-ld=mold)
endif()

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
endif()
