tidemark_test(library_test tidemark_facade)
if(TIDEMARK_HAS_CUDA)
    target_compile_definitions(library_test PRIVATE TIDEMARK_HAS_CUDA)
    target_link_libraries(library_test PRIVATE CUDA::toolkit)
endif()
tidemark_emulated_test(library_test)

# A sanitized library cannot be loaded by a program that is not.
if(TIDEMARK_SANITIZERS)
    return()
endif()
tidemark_register_test(install_test ${CMAKE_CURRENT_LIST_DIR}/install_test.sh
    ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND} ${CMAKE_GENERATOR})

if(TARGET tidemark_mex)
    tidemark_register_test(mex_test octave-cli --norc --no-history --path ${PROJECT_BINARY_DIR}/octave --eval
        "[passed, tests] = test('${CMAKE_CURRENT_LIST_DIR}/mex_test.m', 'quiet', stdout), exit(tests == 0 || passed < tests)")
else()
    tidemark_skipped_test(mex_test "octave-dev is not installed")
endif()
