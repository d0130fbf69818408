file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
add_executable(phyto-tests support/main.cpp support/support.cpp ${suites})
target_link_libraries(phyto-tests PRIVATE
  phyto_classical phyto_deep phyto_torch phyto_samples Boost::unit_test_framework opencv_geometry)
target_compile_definitions(phyto-tests PRIVATE
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
# Tests spend their time in the libraries, so optimizing them only slows the build.
target_compile_options(phyto-tests PRIVATE -O0)
phyto_precompile(phyto-tests <boost/test/unit_test.hpp> <nlohmann/json.hpp>)

add_library(stale_plugin MODULE support/stale_plugin.cpp)
target_link_libraries(stale_plugin PRIVATE phyto_engine)
set_target_properties(stale_plugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(phyto-tests stale_plugin)

# The file area/name_test.cpp holds the suite area_name.
foreach(file ${suites})
  string(REGEX REPLACE "(.*)/(.*)_test.cpp" "\\1_\\2" suite ${file})
  add_test(NAME ${suite} COMMAND phyto-tests --run_test=${suite} --log_level=message)
  set_tests_properties(${suite} PROPERTIES
    TIMEOUT 900 SKIP_REGULAR_EXPRESSION "skipped: no real data")
endforeach()
