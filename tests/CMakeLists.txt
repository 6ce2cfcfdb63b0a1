# The folders mirror the source. support/ has what several test programs share.
find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)
# Qt also defines each test's own folders, for QFINDTESTDATA. No test uses it, and they could not share a precompiled header.
set_property(TARGET Qt6::Test PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

include(../cmake/Tests.cmake)
foreach(folder support engine bindings ui app)
    add_subdirectory(${folder})
endforeach()

get_property(layers GLOBAL PROPERTY TIDEMARK_LAYERS)
file(WRITE ${PROJECT_BINARY_DIR}/layers.txt "${layers}")
tidemark_register_test(layout_test python3 ${CMAKE_CURRENT_SOURCE_DIR}/layout_test.py ${PROJECT_BINARY_DIR}/layers.txt)
tidemark_register_test(performance_script_test python3 ${CMAKE_CURRENT_SOURCE_DIR}/performance_script_test.py)
