cmake_minimum_required(VERSION 3.20)
project(Example LANGUAGES CXX)

find_package(Tidemark 0.1 REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE Tidemark::tidemark)
