cmake_minimum_required(VERSION 3.16)
project(vector_add LANGUAGES CXX)

find_package(abc REQUIRED)
add_executable(vector_add vector_add.cpp)
target_link_libraries(vector_add PRIVATE abc::abc)
