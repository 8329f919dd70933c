hatviz_library(hatviz_support
  SOURCES error.cpp files.cpp machine.cpp text.cpp thread_pool.cpp
  PUBLIC fmt::fmt Threads::Threads)
