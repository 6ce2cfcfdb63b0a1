set(CMAKE_AUTOMOC ON)
add_subdirectory(models)
add_subdirectory(plots)
add_subdirectory(panels)

tidemark_layer(ui dashboard.cpp main_window.cpp view_menu.cpp workspace_control.cpp)
qt_add_resources(tidemark_ui icons PREFIX / BASE ../resources FILES ../resources/icons/tidemark.svg)
target_link_libraries(tidemark_ui PUBLIC tidemark_panels)
