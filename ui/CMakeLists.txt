set(CMAKE_AUTOMOC ON)
foreach(layer models plots reports dialogs panels editor)
    add_subdirectory(${layer})
endforeach()

tidemark_layer(ui USES editor EXCEPT /)
qt_add_resources(tidemark_ui icons PREFIX / BASE ../resources FILES ../resources/icons/tidemark.svg)
tidemark_optimise_lightly(tidemark_ui)
