find_package(dnnl CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(Torch REQUIRED)

# These two need nothing of the engine but two plain headers, so they build with LibTorch alone.
file(GLOB graph_sources CONFIGURE_DEPENDS graph/*.cpp nets/*.cpp)
add_library(phyto_graph STATIC ${graph_sources})
add_library(Phyto::graph ALIAS phyto_graph)
target_precompile_headers(phyto_graph PRIVATE <algorithm> <functional> <map> <numeric> <string>)

file(GLOB torch_sources CONFIGURE_DEPENDS torch/*.cpp)
add_library(phyto_torch STATIC ${torch_sources})
target_link_libraries(phyto_torch PUBLIC phyto_graph PRIVATE torch)

file(GLOB deep_sources CONFIGURE_DEPENDS runtime/*.cpp stages/*.cpp training/*.cpp)
add_library(phyto_deep STATIC ${deep_sources})
target_link_libraries(phyto_deep PUBLIC phyto_graph phyto_engine DNNL::dnnl PRIVATE CURL::libcurl)
phyto_precompile(phyto_deep <nlohmann/json.hpp>)

find_package(Protobuf CONFIG REQUIRED)
find_package(ONNX REQUIRED)
find_package(onnxruntime REQUIRED)
add_library(phyto_onnx STATIC onnx/onnx_stages.cpp onnx/writer.cpp)
target_link_libraries(phyto_onnx PUBLIC phyto_deep PRIVATE ONNX::onnx protobuf::libprotobuf onnxruntime::onnxruntime)
