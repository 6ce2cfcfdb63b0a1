find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

add_library(tidemark_test_support STATIC support/oracle.cpp support/scratch_folder.cpp support/test_setup.cpp)
target_include_directories(tidemark_test_support PUBLIC support)
target_link_libraries(tidemark_test_support PUBLIC tidemark_index Qt6::Test PRIVATE ZLIB::ZLIB)

# tidemark_test(FOLDER/NAME LIBRARY...) builds FOLDER/NAME.cpp into build/bin/NAME.
function(tidemark_test path)
    get_filename_component(name ${path} NAME)
    add_executable(${name} ${path}.cpp)
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    target_link_libraries(${name} PRIVATE tidemark_test_support ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endfunction()

tidemark_test(index/index_test rapidcheck)
tidemark_test(index/index_parts_test)
