find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(indicators REQUIRED)
find_package(inja REQUIRED)
find_package(tomlplusplus REQUIRED)
foreach(library exif lcms2 sqlite3 xxhash)
  find_library(${library}_LIBRARY ${library} REQUIRED)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS
  core/*.cpp data/*.cpp io/*.cpp measure/*.cpp metrics/*.cpp pipeline/*.cpp report/*.cpp run/*.cpp
  scene/*.cpp)
add_library(phyto_engine SHARED ${sources})
set_target_properties(phyto_engine PROPERTIES OUTPUT_NAME phyto)
target_compile_definitions(phyto_engine PRIVATE PHYTO_VERSION="${PROJECT_VERSION}")
target_link_libraries(phyto_engine
  PUBLIC opencv_core opencv_imgproc fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE opencv_imgcodecs Boost::url JPEG::JPEG PNG::PNG OpenMP::OpenMP_CXX pantor::inja
          tomlplusplus::tomlplusplus ${exif_LIBRARY} ${lcms2_LIBRARY} ${sqlite3_LIBRARY}
          ${xxhash_LIBRARY} ${CMAKE_DL_LIBS})
phyto_precompile(phyto_engine <nlohmann/json.hpp>)

add_executable(phyto cli/main.cpp cli/analyze_command.cpp cli/eval_command.cpp
  cli/list_commands.cpp cli/terminal.cpp cli/train_command.cpp)
target_link_libraries(phyto PRIVATE phyto_engine Boost::program_options indicators::indicators)
phyto_precompile(phyto <boost/program_options.hpp> <nlohmann/json.hpp>)

add_executable(phyto-manifest cli/manifest_tool.cpp)
target_link_libraries(phyto-manifest PRIVATE phyto_engine)
