tidemark_layer(pipeline USES history settings)
set_target_properties(tidemark_pipeline PROPERTIES AUTOMOC ON)
target_link_libraries(tidemark_pipeline PUBLIC Qt6::Core)
