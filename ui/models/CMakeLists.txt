tidemark_layer(models USES bench)

file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/predictors/*.cu)
qt_add_resources(tidemark_models predictors PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${examples})
