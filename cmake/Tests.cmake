# How test programs are built and registered.

set(test_seconds 600)
if(TIDEMARK_SANITIZERS)
    set(test_seconds 1800)
endif()

# tidemark_register_test(NAME COMMAND...)
function(tidemark_register_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT ${test_seconds} ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endfunction()

# tidemark_skipped_test(NAME REASON) shows a test that this build cannot run as skipped.
function(tidemark_skipped_test name reason)
    tidemark_register_test(${name} ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

# tidemark_test(PATH LIBRARY...) builds PATH.cpp into build/bin, under its own name. It uses one of the two precompiled
# headers of tests/support: that with Qt's widgets if it links tidemark_test_widgets.
function(tidemark_test path)
    get_filename_component(name ${path} NAME)
    add_executable(${name} ${path}.cpp)
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    target_link_libraries(${name} PRIVATE tidemark_test_support ${ARGN})
    tidemark_optimise_lightly(${name})
    if(tidemark_test_widgets IN_LIST ARGN)
        target_precompile_headers(${name} REUSE_FROM tidemark_test_widgets)
    else()
        target_precompile_headers(${name} REUSE_FROM tidemark_test_support)
    endif()
    tidemark_register_test(${name} ${name})
endfunction()

# tidemark_emulated_test(NAME [FUNCTION:ROW...]) links the test NAME again, as emulated_NAME, with the emulated GPU. It
# runs the listed functions and rows, or else all.
function(tidemark_emulated_test name)
    if(TIDEMARK_HAS_CUDA)
        add_executable(emulated_${name} $<TARGET_OBJECTS:${name}>)
        get_target_property(libraries ${name} LINK_LIBRARIES)
        target_link_libraries(emulated_${name} PRIVATE tidemark_emulated_gpu ${libraries})
        tidemark_register_test(emulated_${name} emulated_${name} ${ARGN})
    endif()
endfunction()
