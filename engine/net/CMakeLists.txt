find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)
find_library(KAFKA_LIBRARY rdkafka REQUIRED)
find_library(MOSQUITTO_LIBRARY mosquitto REQUIRED)

tidemark_layer(net USES formats)
target_include_directories(tidemark_net SYSTEM PUBLIC ${ASIO_INCLUDE_DIR})
target_link_libraries(tidemark_net
    PUBLIC ${KAFKA_LIBRARY}
    PRIVATE Qt6::Network Qt6::SerialPort ZLIB::ZLIB ${MOSQUITTO_LIBRARY}
)
