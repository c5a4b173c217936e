// Reads the name of a test or a benchmark from its framework's objects, and
// spells it as the framework prints it. The objects are the program's, and may
// have been freed, so every read is a copy by the kernel that cannot fault.
// Signals must be held.

#ifndef PPPROFILER_ENTRY_TESTNAMES_H
#define PPPROFILER_ENTRY_TESTNAMES_H

#include "abi/Tests.h"
#include "support/Bytes.h"

namespace ppprofiler::rt {

/// A longer name is cut.
using TestName = Text<1024>;

class FrameworkReader {
public:
  explicit FrameworkReader(const abi::TestFields &Fields) : Fields(Fields) {}

  // Each adds nothing to Name if the objects cannot be read.

  void nameGoogleTest(uintptr_t Info, TestName &Name) const;
  /// These two give the address of the test's body.
  uintptr_t nameCatchTest(uintptr_t Invoker, uintptr_t NameAndTags,
                          TestName &Name) const;
  uintptr_t nameDoctest(uintptr_t TestCase, TestName &Name) const;
  void nameBenchmark(uintptr_t Benchmark, uintptr_t State,
                     TestName &Name) const;

  /// Whether the Benchmark has the arguments and the threads of that State.
  bool couldHaveMade(uintptr_t Benchmark, uintptr_t State) const;
  /// Of a loop that has ended.
  uint64_t iterations(uintptr_t State) const;

private:
  /// The elements of a std::vector.
  struct Elements {
    uintptr_t Begin;
    uintptr_t End;

    uint64_t bytes() const { return End - Begin; }
  };

  /// Zero for a field that the framework lacks.
  template <typename Value>
  Value field(uintptr_t Object, abi::TestField Which) const;
  void addString(uintptr_t String, TestName &Name) const;
  void addArguments(uintptr_t Benchmark, uintptr_t State, TestName &Name) const;

  const abi::TestFields &Fields;
};

} // namespace ppprofiler::rt

#endif
