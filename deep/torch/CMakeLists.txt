# Its profiler is built in, and would be reported as missing.
set(kineto_LIBRARY torch)
find_package(Torch REQUIRED)

add_library(phyto_torch STATIC losses.cpp network.cpp torch_backend.cpp)
target_link_libraries(phyto_torch PUBLIC phyto_graph PRIVATE torch)
