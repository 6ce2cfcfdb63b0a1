find_path(QSCINTILLA_INCLUDE_DIR Qsci/qsciscintilla.h HINTS ${Qt6Core_INCLUDE_DIRS} PATH_SUFFIXES qt6 REQUIRED)
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)

tidemark_layer(editor USES panels)
target_include_directories(tidemark_editor SYSTEM PUBLIC ${QSCINTILLA_INCLUDE_DIR})
target_link_libraries(tidemark_editor PUBLIC ${QSCINTILLA_LIBRARY})
tidemark_optimise_lightly(tidemark_editor)
