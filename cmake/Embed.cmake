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

# hatviz_embed_folder(TARGET NAME FOLDER): likewise for every file under the folder, as a map from its relative
# path to its bytes.
function(hatviz_embed_folder target name folder)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*")
  foreach(file IN LISTS files)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${folder}" OUTPUT_VARIABLE relative)
    string(MAKE_C_IDENTIFIER "hatviz_${name}_${relative}" symbol)
    string(APPEND definitions "HATVIZ_EMBED(${symbol}, \"${file}\")\n")
    string(APPEND rows "      {\"${relative}\", {+${symbol}_begin, +${symbol}_end}},\n")
  endforeach()
  set(stem "${HATVIZ_GENERATED}/embedded/${name}")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/templates/embedded_folder.hpp.in" "${stem}.hpp" @ONLY)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/templates/embedded_folder.cpp.in" "${stem}.cpp" @ONLY)
  set_source_files_properties("${stem}.cpp" PROPERTIES OBJECT_DEPENDS "${files}")
  target_sources(${target} PRIVATE "${stem}.cpp")
endfunction()
