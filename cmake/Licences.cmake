# Installs the licences of others' work that is inside the program, from the packages that it came in.

set(licence_folder "${CMAKE_INSTALL_DOCDIR}/licences")

# conda keeps a package's licence in its cache, and not in the environment.
function(hatviz_find_conda_licence package result)
  foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
    file(GLOB records "${prefix}/conda-meta/${package}-[0-9]*.json")
    foreach(record IN LISTS records)
      file(READ "${record}" json)
      string(JSON cache ERROR_VARIABLE ignored GET "${json}" link source)
      file(GLOB_RECURSE found "${cache}/info/licenses/*")
      list(POP_FRONT found first)
      set(${result} "${first}" PARENT_SCOPE)
    endforeach()
  endforeach()
endfunction()

# hatviz_install_licence(NAME DEBIAN_PACKAGE CONDA_PACKAGE)
function(hatviz_install_licence name debian conda)
  set(file "/usr/share/doc/${debian}/copyright")
  hatviz_find_conda_licence(${conda} file)
  if(EXISTS "${file}")
    file(READ "${file}" text)  # a copy, since it may be a link, and conda's cache may be cleaned
    file(CONFIGURE OUTPUT "${HATVIZ_GENERATED}/licences/${name}.txt" CONTENT "@text@" @ONLY)
    install(FILES "${HATVIZ_GENERATED}/licences/${name}.txt" DESTINATION "${licence_folder}")
  else()
    install(CODE "message(WARNING \"No licence was found for ${name}. Add it before you pass this installation on.\")")
  endif()
endfunction()

hatviz_install_licence(text-font fonts-inter font-ttf-ibm-plex-sans)
hatviz_install_licence(mono-font fonts-jetbrains-mono font-ttf-source-code-pro)
hatviz_install_licence(photo python-matplotlib-data matplotlib-base)
hatviz_install_licence(imgui libimgui-dev imgui)
hatviz_install_licence(glslang glslang-dev glslang)
hatviz_install_licence(spirv-tools spirv-tools spirv-tools)
hatviz_install_licence(cli11 libcli11-dev cli11)
hatviz_install_licence(json nlohmann-json3-dev nlohmann_json)

# A cascade states its own, in the comment that it opens with.
file(READ "${HATVIZ_DEFAULT_CASCADE}" opening LIMIT 16384)
if(opening MATCHES "<!--(.*)-->[ \r\n]*<opencv_storage")
  file(CONFIGURE OUTPUT "${HATVIZ_GENERATED}/licences/cascade.txt" CONTENT "@CMAKE_MATCH_1@" @ONLY)
  install(FILES "${HATVIZ_GENERATED}/licences/cascade.txt" DESTINATION "${licence_folder}")
else()
  hatviz_install_licence(cascade opencv-data libopencv)
endif()
