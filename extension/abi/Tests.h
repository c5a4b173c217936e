// How code that uses a test framework tells the runtime which test it runs.
//
// The frameworks are mostly linked as libraries without probes, so all of this
// happens in the program's own code: where it registers a body under a name,
// where a body begins and returns, and around a benchmark's loop. The compiler
// only passes on the framework's objects, and says where their fields are. The
// runtime reads the names from them.

#ifndef PPPROFILER_EXTENSION_ABI_TESTS_H
#define PPPROFILER_EXTENSION_ABI_TESTS_H

#include <stdint.h>

namespace ppprofiler::abi {

enum class TestField : unsigned {
#define PPPROFILER_TEST_FIELD(Id, ...) Id,
#include "abi/TestFields.def"
  /// No offset, but the size of std::string, which tells whose library it is.
  StringSize,
};
inline constexpr unsigned TestFieldCount =
    static_cast<unsigned>(TestField::StringSize) + 1;

/// The offset of a field that the framework lacks, or has with another type.
inline constexpr uint16_t NoField = 0xffff;

/// Offsets in bytes, as the headers of one object file declare them.
struct TestFields {
  uint16_t Offsets[TestFieldCount];

  uint16_t operator[](TestField Which) const {
    return Offsets[static_cast<unsigned>(Which)];
  }
};

/// Each comment names the event's Subject, and then its Detail.
enum class TestStep : uint64_t {
  // These go with Request::TestRegistered.

  /// Catch2's invoker, and its NameAndTags.
  RegisterCatch,
  /// doctest's TestCase.
  RegisterDoctest,
  /// The body, and its Benchmark.
  RegisterBenchmark,

  // These go with Request::Test.

  /// A function that may have been registered as a test.
  EnterRegisteredTest,
  /// GoogleTest's TestInfo.
  EnterGoogleTest,
  LeaveTest,
  /// The TestInfo or null, and the function that is a step of the fixture.
  EnterGoogleFixture,
  /// That function.
  LeaveGoogleFixture,
  /// A function that may have been registered as a benchmark.
  EnterRegisteredBenchmark,
  /// A Benchmark that is its own body, as a fixture is.
  EnterBenchmark,
  /// The Subject of either of those two.
  LeaveBenchmark,
  /// The benchmark's State, for both.
  BeginLoop,
  EndLoop,
};

/// The argument of both requests.
struct TestEvent {
  TestStep Step;
  const TestFields *Fields;
  uintptr_t Subject;
  uintptr_t Detail;
};

} // namespace ppprofiler::abi

#endif
