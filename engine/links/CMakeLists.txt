tidemark_layer(links
    allow_list.cpp
    credentials.cpp
    descriptor.cpp
    errand.cpp
    http_client.cpp
    kafka_client.cpp
    kafka_consumer.cpp
    mqtt_client.cpp
    serial_port.cpp
    shm_ring.cpp
    sockets.cpp
    url.cpp
    waiting.cpp)
target_link_libraries(tidemark_links
    PUBLIC tidemark_timing tidemark_producers Threads::Threads ${KAFKA_LIBRARY}
    PRIVATE Qt6::Network Qt6::SerialPort ${MOSQUITTO_LIBRARY})
