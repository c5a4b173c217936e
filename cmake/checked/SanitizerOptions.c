// The sanitizers' settings in the checked build. They are linked in, so that
// they hold in whatever environment a test runs the tools.
//
// exitcode: the default of 1 would pass for a failed gate.
// allow_user_poisoning: the allocators in LLVM's headers poison memory that the
// copies of them in LLVM's libraries then hand out without unpoisoning it.
// handle_abort: a failed assertion prints its stack.

const char *__asan_default_options(void) {
  return "exitcode=99:allow_user_poisoning=0:handle_abort=1";
}

const char *__ubsan_default_options(void) {
  return "exitcode=99:print_stacktrace=1";
}
