add_executable(phyto-compose cutouts.cpp grounds.cpp main.cpp scene.cpp symptoms.cpp)
target_link_libraries(phyto-compose PRIVATE phyto_samples phyto_classical)
phyto_precompile(phyto-compose)
