# hatviz_embed(TARGET NAME FILE): compiles the file's bytes into the target, as
# std::string_view hatviz::embedded::NAME() in "embedded/NAME.hpp".
function(hatviz_embed target name file)
  cmake_path(ABSOLUTE_PATH file)
  set(stem "${HATVIZ_GENERATED}/embedded/${name}")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/templates/embedded.hpp.in" "${stem}.hpp" @ONLY)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/templates/embedded.cpp.in" "${stem}.cpp" @ONLY)
  set_source_files_properties("${stem}.cpp" PROPERTIES OBJECT_DEPENDS "${file}")
  target_sources(${target} PRIVATE "${stem}.cpp")
endfunction()
