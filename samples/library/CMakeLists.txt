cmake_minimum_required(VERSION 3.20)
project(analyse-mat LANGUAGES CXX)
find_package(Phyto REQUIRED)

add_executable(analyse-mat analyse_mat.cpp)
target_link_libraries(analyse-mat PRIVATE Phyto::engine)
