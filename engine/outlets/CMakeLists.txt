tidemark_layer(outlets
    destinations.cpp
    http_destination.cpp
    kafka_destination.cpp
    mqtt_destination.cpp
    outlet.cpp
    shm_destination.cpp
    stream_destinations.cpp
    udp_destination.cpp)
target_link_libraries(tidemark_outlets PUBLIC tidemark_links)
