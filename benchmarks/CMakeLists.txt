add_executable(resnet-features checks/resnet_features.cpp)
target_link_libraries(resnet-features PRIVATE phyto_deep phyto_torch)
