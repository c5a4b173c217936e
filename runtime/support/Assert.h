// Assertions of the runtime's invariants. Only the checked build has them: the
// ordinary runtime must never end its host.

#ifndef PPPROFILER_SUPPORT_ASSERT_H
#define PPPROFILER_SUPPORT_ASSERT_H

namespace ppprofiler::rt {

/// Writes Message to standard error, and ends the process. os/ defines it, for
/// the checked build alone.
[[noreturn]] void failAssertion(const char *Message);

} // namespace ppprofiler::rt

#define PPPROFILER_TEXT_OF(Value) #Value
#define PPPROFILER_LINE_TEXT(Line) PPPROFILER_TEXT_OF(Line)

#ifdef PPPROFILER_CHECKED
#define PPPROFILER_ASSERT(Condition)                                           \
  ((Condition) ? void()                                                        \
               : ::ppprofiler::rt::failAssertion(                              \
                     "ppprofiler: " __FILE__ ":" PPPROFILER_LINE_TEXT(         \
                         __LINE__) ": assertion failed: " #Condition "\n"))
#else
#define PPPROFILER_ASSERT(Condition) static_cast<void>(false && (Condition))
#endif

#endif
