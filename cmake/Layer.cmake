# tidemark_layer(NAME [USES LAYER...] [EXCEPT REGEX] [ALONE FILE...]) makes the library tidemark_NAME from the .cpp
# files in the current folder and below it.
#   USES     the layers that it may include, along with theirs. tests/layout_test.py checks the includes against this.
#   EXCEPT   leaves out the files whose path in the layer matches
#   ALONE    files that cannot be compiled together with the rest of their folder
function(tidemark_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer "" EXCEPT "USES;ALONE")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h)
    if(layer_EXCEPT)
        list(FILTER sources EXCLUDE REGEX "${layer_EXCEPT}")
    endif()
    add_library(tidemark_${name} STATIC ${sources})
    target_include_directories(tidemark_${name} PUBLIC ${PROJECT_SOURCE_DIR})

    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    list(JOIN layer_USES " " uses)
    set_property(GLOBAL APPEND_STRING PROPERTY TIDEMARK_LAYERS "${name} ${folder} ${uses}\n")
    list(TRANSFORM layer_USES PREPEND tidemark_)
    target_link_libraries(tidemark_${name} PUBLIC ${layer_USES})

    list(REMOVE_ITEM sources ${layer_ALONE})
    tidemark_compile_together(tidemark_${name} ${sources})
endfunction()

# tidemark_compile_together(TARGET FILE...) compiles the files of each folder as one unit, since parsing the same
# headers for every file would take most of the build's time. So file-local names must be unique within a folder.
# clang's analyser looks into the included files only if the unit has "UnifiedSource" in its name.
function(tidemark_compile_together target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${TIDEMARK_UNITY} UNITY_BUILD_MODE GROUP
        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    foreach(file ${ARGN})
        get_filename_component(folder ${file} DIRECTORY)
        string(MAKE_C_IDENTIFIER "UnifiedSource/${folder}" group)
        set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# tidemark_optimise_lightly(TARGET) is for code that no benchmark waits for. It compiles in about half the time.
function(tidemark_optimise_lightly target)
    target_compile_options(${target} PRIVATE "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>")
endfunction()
