hatviz_library(hatviz_support
  SOURCES background.cpp big_float.cpp cgroup.cpp child_process.cpp disk_cache.cpp error.cpp file_watch.cpp files.cpp isolated.cpp
          last_words.cpp machine.cpp supervise.cpp text.cpp thread_pool.cpp timeline.cpp
          pictures/comments.cpp pictures/decode.cpp pictures/jpeg.cpp pictures/libraries.cpp pictures/pnm.cpp
  PUBLIC fmt::fmt Threads::Threads PkgConfig::MPFR
  PRIVATE PkgConfig::CODECS PkgConfig::STB ZLIB::ZLIB)
