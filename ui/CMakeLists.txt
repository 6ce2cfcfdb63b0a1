set(CMAKE_AUTOMOC ON)
add_subdirectory(models)
add_subdirectory(plots)
add_subdirectory(panels)

tidemark_layer(ui main_window.cpp)
target_link_libraries(tidemark_ui PUBLIC tidemark_panels)
