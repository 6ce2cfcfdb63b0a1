set(standard_headers <algorithm> <atomic> <chrono> <condition_variable> <deque> <filesystem> <fstream> <functional>
    <future> <map> <random> <span> <thread> <unordered_map> <variant> <fmt/format.h> <fmt/ranges.h>)

# tidemark_test_library(NAME FILE...)
function(tidemark_test_library name)
    add_library(tidemark_test_${name} STATIC ${ARGN})
    tidemark_compile_together(tidemark_test_${name} ${ARGN})
    tidemark_optimise_lightly(tidemark_test_${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
tidemark_test_library(support ${sources})
target_link_libraries(tidemark_test_support PUBLIC tidemark_index Qt6::Network Qt6::Test PRIVATE ZLIB::ZLIB)
target_precompile_headers(tidemark_test_support PRIVATE ${standard_headers} <QtCore> <QTest>)

tidemark_test_library(widgets ui/window_fixture.cpp)
set_target_properties(tidemark_test_widgets PROPERTIES AUTOMOC ON)
target_link_libraries(tidemark_test_widgets PUBLIC tidemark_test_support tidemark_ui)
target_precompile_headers(tidemark_test_widgets PRIVATE ${standard_headers} <qcustomplot.h> <QtWidgets> <QTest>)

tidemark_test_library(peers live/live_run.cpp live/peers.cpp live/web_server.cpp)
target_link_libraries(tidemark_test_peers PUBLIC tidemark_test_support tidemark_pipeline)

if(TIDEMARK_HAS_CUDA)
    tidemark_test_library(scenarios engine/scenario.cpp)
    target_link_libraries(tidemark_test_scenarios PUBLIC tidemark_test_support tidemark_pipeline)

    # These objects come before the libraries in a link, and so take the place of the kernels and the CUDA runtime.
    add_library(tidemark_emulated_gpu OBJECT
        emulated/emulated_kernels.cpp emulated/emulated_predictor.cpp emulated/emulated_runtime.cpp
        emulated/no_baselines.cpp)
    target_link_libraries(tidemark_emulated_gpu PUBLIC tidemark_index CUDA::toolkit)
    # mold also takes the real kernels out of their library, and then finds symbols defined twice.
    target_link_options(tidemark_emulated_gpu INTERFACE -fuse-ld=bfd)

    add_executable(emulated_tidemark ${PROJECT_SOURCE_DIR}/app/main.cpp)
    target_link_libraries(emulated_tidemark PRIVATE tidemark_emulated_gpu tidemark_app)
endif()
