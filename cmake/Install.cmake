include(CMakePackageConfigHelpers)

set_target_properties(phyto_engine PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS phyto phyto-manifest phyto_engine phyto_graph
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
set_target_properties(phyto phyto-manifest PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
foreach(plugin classical deep markers onnx torch)
  set_target_properties(${plugin}_plugin PROPERTIES INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS ${plugin}_plugin LIBRARY DESTINATION lib/phyto)
  install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/phyto/${plugin}.json DESTINATION lib/phyto)
endforeach()
install(DIRECTORY pipelines engine/report/templates DESTINATION share/phyto)
install(DIRECTORY engine deep DESTINATION include/phyto FILES_MATCHING PATTERN "*.h"
  PATTERN cli EXCLUDE PATTERN templates EXCLUDE)
install(FILES engine/cli/completion.bash DESTINATION share/bash-completion/completions RENAME phyto)
install(FILES LICENSE NOTICE.md DESTINATION share/doc/phyto)

write_basic_package_version_file(PhytoConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/PhytoConfig.cmake cmake/Phyto.cmake ${PROJECT_BINARY_DIR}/PhytoConfigVersion.cmake
  DESTINATION lib/cmake/Phyto)
