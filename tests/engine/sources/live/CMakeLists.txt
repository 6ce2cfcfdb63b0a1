foreach(name broker_test http_test local_test socket_test)
    tidemark_test(${name} tidemark_test_peers)
endforeach()
add_dependencies(local_test shm_example)
