// Linked into sanitizer builds. The drivers are not instrumented: what they leak, and how their own threads
// wait for each other, says nothing about hatviz.

// NOLINTBEGIN(bugprone-reserved-identifier)
// A driver that has been unloaded has no name to suppress it by.
extern "C" int dlclose(void* /*library*/) noexcept {
  return 0;
}
extern "C" const char* __lsan_default_suppressions() {
  return "leak:_mesa.so\nleak:_dri.so\nleak:libgallium\nleak:libpocl\nleak:libLLVM\nleak:libnvidia\nleak:"
         "libcuda\n";
}
extern "C" const char* __lsan_default_options() {
  return "print_suppressions=0";
}
extern "C" const char* __asan_default_options() {
  // NVIDIA's driver maps memory in the gap, and Mesa's LLVM replaces the signal stack.
  // GCC 12 misjudges where the thread-local data of a loaded driver ends, and the leak check then crashes.
  return "protect_shadow_gap=0:use_sigaltstack=0:intercept_tls_get_addr=0";
}
extern "C" const char* __tsan_default_options() {
  return "halt_on_error=1";
}
extern "C" const char* __tsan_default_suppressions() {
  return "race:_dri.so\nmutex:_dri.so\nrace:libgallium\nmutex:libgallium\n";
}
// NOLINTEND(bugprone-reserved-identifier)
