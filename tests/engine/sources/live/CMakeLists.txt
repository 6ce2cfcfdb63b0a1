foreach(name http_test kafka_test local_test mqtt_test socket_test)
    tidemark_test(${name} tidemark_test_peers)
endforeach()
add_dependencies(local_test shm_example)
