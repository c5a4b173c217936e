// Linked into the XRay builds, whose flight recorder and profiler only start
// by a call. BENCH_XRAY_MODE names the mode and BENCH_XRAY_CONFIG its options;
// without them the program stays unpatched.

#include <cstdlib>
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

namespace {

struct Session {
  const char *Mode = std::getenv("BENCH_XRAY_MODE");

  [[clang::xray_never_instrument]] Session() noexcept {
    if (Mode && (__xray_log_select_mode(Mode) != XRAY_REGISTRATION_OK ||
                 __xray_log_init_mode(Mode, std::getenv("BENCH_XRAY_CONFIG")) !=
                     XRAY_LOG_INITIALIZED ||
                 __xray_patch() != SUCCESS))
      std::abort();
  }

  [[clang::xray_never_instrument]] ~Session() {
    if (!Mode)
      return;
    __xray_log_finalize();
    __xray_log_flushLog();
  }
};

const Session WholeRun;

} // namespace
