hatviz_library(hatviz_display
  SOURCES display/picture_painter.cpp
  PUBLIC hatviz_device)
foreach(shader picture.vert picture.frag panels.vert panels.frag)
  string(REPLACE "." "_" name ${shader})
  hatviz_embed(hatviz_display ${name} display/${shader})
endforeach()
