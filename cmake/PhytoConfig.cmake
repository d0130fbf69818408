# find_package(Phyto) gives the libraries Phyto::engine and Phyto::graph, and phyto_add_plugin().
include(CMakeFindDependencyMacro)
find_dependency(OpenCV 5 COMPONENTS core imgproc)
find_dependency(fmt)
find_dependency(nlohmann_json)
if(TARGET Phyto::engine)
  return()
endif()

cmake_path(SET phyto_prefix NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../..)
add_library(Phyto::engine SHARED IMPORTED)
set_target_properties(Phyto::engine PROPERTIES
  IMPORTED_LOCATION ${phyto_prefix}lib/libphyto.so
  INTERFACE_INCLUDE_DIRECTORIES ${phyto_prefix}include/phyto
  INTERFACE_COMPILE_FEATURES cxx_std_20
  INTERFACE_LINK_LIBRARIES "opencv_core;opencv_imgproc;fmt::fmt;nlohmann_json::nlohmann_json")
add_library(Phyto::graph STATIC IMPORTED)
set_target_properties(Phyto::graph PROPERTIES IMPORTED_LOCATION ${phyto_prefix}lib/libphyto_graph.a)
add_executable(phyto-manifest IMPORTED)
set_target_properties(phyto-manifest PROPERTIES IMPORTED_LOCATION ${phyto_prefix}bin/phyto-manifest)

include(${CMAKE_CURRENT_LIST_DIR}/Phyto.cmake)
