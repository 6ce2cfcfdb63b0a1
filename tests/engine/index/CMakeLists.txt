tidemark_test(index_test rapidcheck)
tidemark_test(index_parts_test)
tidemark_test(large_index_test tidemark_bench)
if(TIDEMARK_HAS_CUDA)
    target_compile_definitions(large_index_test PRIVATE TIDEMARK_HAS_CUDA)
    target_link_libraries(large_index_test PRIVATE CUDA::toolkit)
endif()
tidemark_test(cpu_index_test)
tidemark_test(look_ups_test)
tidemark_test(distribution_test)
tidemark_test(widening_test)
tidemark_test(channel_index_test)
foreach(name channel_index_test distribution_test index_test widening_test)
    tidemark_emulated_test(${name})
endforeach()
# Every function with every row takes minutes, and only real kernels gain from that. So each function runs with the rows
# in which it takes the host along a path of its own. Only an unbroken run of lone updates makes a fold fall due.
tidemark_emulated_test(large_index_test
    uniform:cuda/1 uniform:resident/1 uniform:cuda/mixed/wide
    drifting:cuda/mixed drifting:resident/1/wide
    equalRunsAtTheEdges:cuda/mixed/wide
    heavyTies:resident/mixed
    sixteenQuantiles:cuda/mixed
    emptiesAndFillsAgain:resident/1 emptiesAndFillsAgain:cuda/mixed/wide
    longUpdatesInBetween:cuda/1 longUpdatesInBetween:resident/mixed
    longUniform:cuda/1 longEqualRuns:resident/mixed longDrifting:cuda/mixed/wide longestLoneUpdates:cuda/1
    slicesGrowAndShrink:resident/1 longBatchInALargerIndex:cuda/1
    pausesBetweenUpdates:resident/1 pausesBetweenUpdates:resident/1/wide pausesBetweenUpdates:cuda/mixed/wide)
