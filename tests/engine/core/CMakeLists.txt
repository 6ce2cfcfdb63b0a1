tidemark_test(timing_test)
