# tidemark_layer(NAME SOURCE...) makes the library tidemark_NAME from the current folder.
# Only targets that link a layer see its headers, so an include against the direction of the layers does not compile.
function(tidemark_layer name)
    add_library(tidemark_${name} STATIC ${ARGN})
    target_include_directories(tidemark_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
