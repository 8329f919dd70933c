hatviz_library(hatviz_support
  SOURCES background.cpp disk_cache.cpp error.cpp file_watch.cpp files.cpp isolated.cpp machine.cpp raster.cpp
          text.cpp thread_pool.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE PkgConfig::STB)
