set(mex_sources arguments.cpp gateway.cpp readings.cpp)
install(FILES ${mex_sources} arguments.h readings.h tidemark.m DESTINATION ${CMAKE_INSTALL_DATADIR}/tidemark/mex)

find_program(MKOCTFILE_PROGRAM mkoctfile)
if(NOT MKOCTFILE_PROGRAM)
    return()
endif()
execute_process(COMMAND ${MKOCTFILE_PROGRAM} -p OCTINCLUDEDIR
    OUTPUT_VARIABLE octave_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${octave_headers}/mex.h)
    return()
endif()

# Octave itself provides the functions of mex.h, so nothing of it is linked.
add_library(tidemark_mex MODULE ${mex_sources})
set_target_properties(tidemark_mex PROPERTIES
    OUTPUT_NAME tidemark PREFIX "" SUFFIX .mex INSTALL_RPATH "$ORIGIN/../.."
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/octave)
target_include_directories(tidemark_mex SYSTEM PRIVATE ${octave_headers})
target_link_libraries(tidemark_mex PRIVATE tidemark_library)
configure_file(tidemark.m ${PROJECT_BINARY_DIR}/octave/tidemark.m COPYONLY)
install(TARGETS tidemark_mex DESTINATION ${CMAKE_INSTALL_LIBDIR}/tidemark/octave)
install(FILES tidemark.m DESTINATION ${CMAKE_INSTALL_LIBDIR}/tidemark/octave)
