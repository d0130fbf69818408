set(built_in ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/phyto)

phyto_add_plugin(classical ${built_in} classical/plugin.cpp)
target_link_libraries(classical_plugin PRIVATE phyto_classical)

phyto_add_plugin(deep ${built_in} deep/plugin.cpp)
target_link_libraries(deep_plugin PRIVATE phyto_deep)

phyto_add_plugin(torch ${built_in} torch/plugin.cpp)
target_link_libraries(torch_plugin PRIVATE phyto_torch)

phyto_add_plugin(markers ${built_in} markers/plugin.cpp)
target_link_libraries(markers_plugin PRIVATE phyto_markers)

phyto_add_plugin(onnx ${built_in} onnx/plugin.cpp)
target_link_libraries(onnx_plugin PRIVATE phyto_onnx)

# Kept apart, so that it loads only on request, as anyone else's would.
phyto_add_plugin(example ${PROJECT_BINARY_DIR}/examples example/leaf_greenness.cpp)
