find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(indicators REQUIRED)
find_package(inja REQUIRED)
find_package(tomlplusplus REQUIRED)
foreach(library exif heif lcms2 pugixml sqlite3 tiff tiffxx webp xxhash yaml-cpp)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  list(APPEND plain_libraries ${${library}_LIBRARY})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/[^/]*$")
add_library(phyto_engine SHARED ${sources})
add_library(Phyto::engine ALIAS phyto_engine)
set_target_properties(phyto_engine PROPERTIES OUTPUT_NAME phyto)
target_compile_definitions(phyto_engine PRIVATE PHYTO_VERSION="${PROJECT_VERSION}")
target_link_libraries(phyto_engine
  PUBLIC opencv_core opencv_imgproc fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE opencv_geometry opencv_imgcodecs Boost::url JPEG::JPEG PNG::PNG OpenMP::OpenMP_CXX pantor::inja
          tomlplusplus::tomlplusplus ${plain_libraries} ${CMAKE_DL_LIBS})
phyto_precompile(phyto_engine <nlohmann/json.hpp>)

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER commands EXCLUDE REGEX manifest_tool)
add_executable(phyto ${commands})
target_link_libraries(phyto PRIVATE phyto_engine Boost::program_options indicators::indicators)
# The commands only pass work on, so optimizing them would only slow the build.
target_compile_options(phyto PRIVATE -O0)
phyto_precompile(phyto <boost/program_options.hpp> <nlohmann/json.hpp>)

add_executable(phyto-manifest cli/manifest_tool.cpp)
target_link_libraries(phyto-manifest PRIVATE phyto_engine)
