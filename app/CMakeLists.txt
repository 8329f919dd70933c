hatviz_library(hatviz_example_interface
  SOURCES examples/decimal.cpp examples/example.cpp examples/parameter.cpp
  PUBLIC hatviz_interop
  PRIVATE PkgConfig::MPFR)

# The only target that sees the kernels: front ends know examples through the interface alone.
hatviz_library(hatviz_examples
  SOURCES examples/catalogue.cpp
          examples/mandel/bench.cpp examples/mandel/check.cpp examples/mandel/mandel.cpp examples/mandel/navigator.cpp
          examples/mandel/palettes.cpp examples/mandel/parameters.cpp examples/mandel/renderer.cpp
  PUBLIC hatviz_example_interface
  PRIVATE hatviz_kernels)

hatviz_library(hatviz_io
  SOURCES io/bookmarks.cpp io/image.cpp io/json.cpp io/npy.cpp io/png.cpp io/saved_view.cpp io/settings.cpp
  PUBLIC hatviz_examples nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::STB ZLIB::ZLIB)

hatviz_library(hatviz_cli
  SOURCES cli/arguments.cpp cli/bench_command.cpp cli/command_line.cpp cli/help.cpp cli/listings.cpp
          cli/option_table.cpp cli/report.cpp
  PUBLIC hatviz_io
  PRIVATE CLI11::CLI11)
set_source_files_properties(cli/help.cpp PROPERTIES COMPILE_DEFINITIONS HATVIZ_VERSION="${PROJECT_VERSION}")

hatviz_library(hatviz_headless
  SOURCES headless/headless.cpp headless/output_name.cpp
  PUBLIC hatviz_cli)

add_executable(hatviz main.cpp)
target_link_libraries(hatviz PRIVATE hatviz_headless)
set_target_properties(hatviz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
install(TARGETS hatviz)
