add_library(phyto_samples STATIC disease.cpp generator.cpp ground.cpp leaf.cpp paint.cpp)
target_link_libraries(phyto_samples PUBLIC phyto_engine opencv_imgcodecs PRIVATE opencv_geometry)
phyto_precompile(phyto_samples)

add_executable(phyto-samples main.cpp)
target_link_libraries(phyto-samples PRIVATE phyto_samples)
