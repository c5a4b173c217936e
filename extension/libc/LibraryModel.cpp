#include "libc/LibraryModel.h"

#include "analysis/Calls.h"
#include "analysis/FrontendMarks.h"
#include "analysis/Hooks.h"
#include "analysis/Options.h"
#include "libc/Table.h"
#include "targets/Target.h"

#include "llvm/IR/Module.h"

using namespace llvm;
using ppprofiler::abi::Request;

namespace ppprofiler {

static std::optional<uint64_t> constantArgument(const CallBase &Call,
                                                unsigned Index) {
  if (Index < Call.arg_size())
    if (const auto *Value = dyn_cast<ConstantInt>(Call.getArgOperand(Index)))
      return Value->getLimitedValue();
  return std::nullopt;
}

/// With a null filter, a program only asks whether the kernel has filters.
static bool isNullArgument(const CallBase &Call, unsigned Index) {
  const auto *Value = Index < Call.arg_size()
                          ? dyn_cast<Constant>(Call.getArgOperand(Index))
                          : nullptr;
  return Value && Value->isNullValue();
}

/// The option is the argument First. Its numbers are those of <linux/prctl.h>.
static LibraryFunction describePrctl(const CallBase &Call, unsigned First) {
  constexpr uint64_t SetName = 15;
  constexpr uint64_t SetSeccomp = 22;
  constexpr uint64_t SetCounter = 26;
  constexpr uint64_t AllowCounter = 1;
  constexpr uint64_t StrictMode = 1;
  LibraryFunction Known = systemCall();
  if (constantArgument(Call, First) == SetName)
    Known.After = Request::ThreadRenamed;
  if (constantArgument(Call, First) == SetCounter &&
      constantArgument(Call, First + 1) != AllowCounter)
    Known.Before = Request::ForbidCycleCounter;
  bool IsStrict = constantArgument(Call, First + 1) == StrictMode;
  if (constantArgument(Call, First) == SetSeccomp &&
      (IsStrict || !isNullArgument(Call, First + 2))) {
    Known.Before = Request::Sandbox;
    Known.Constant = IsStrict;
  }
  return Known;
}

static LibraryFunction describeSyscall(const CallBase &Call) {
  constexpr uint64_t SetModeStrict = 0;
  constexpr uint64_t SetModeFilter = 1;
  const Target *Machine = findTarget(*Call.getModule());
  std::optional<uint64_t> Number = constantArgument(Call, 0);
  SystemCall Which =
      Machine && Number ? Machine->systemCall(*Number) : SystemCall::Other;
  if (Which == SystemCall::Prctl)
    return describePrctl(Call, 1);
  LibraryFunction Known = systemCall();
  uint64_t Operation = constantArgument(Call, 1).value_or(SetModeFilter);
  if (Which == SystemCall::Seccomp &&
      (Operation == SetModeStrict ||
       (Operation == SetModeFilter && !isNullArgument(Call, 3)))) {
    Known.Before = Request::Sandbox;
    Known.Constant = Operation == SetModeStrict;
  } else if (Which == SystemCall::Fork) {
    Known.After = Request::Forked;
  } else {
    Known.Blocks = Contention::Always;
  }
  return Known;
}

/// Whether the call has the arguments that Known speaks of, and the type that
/// LLVM knows for its name.
static bool fitsType(const CallBase &Call, const Function &Callee,
                     const LibraryFunction &Known,
                     const TargetLibraryInfo &Library) {
  auto Has = [&](int Index, bool (Type::*IsRight)() const) {
    return Index == LibraryFunction::None ||
           (static_cast<unsigned>(Index) < Call.arg_size() &&
            (Call.getArgOperand(Index)->getType()->*IsRight)());
  };
  LibFunc Builtin = NotLibFunc;
  if (Library.getLibFunc(Callee.getName(), Builtin) &&
      !Library.getLibFunc(Callee, Builtin))
    return false;
  bool Peeks = Known.Blocks > Contention::Always;
  return Has(Known.Size, &Type::isIntegerTy) &&
         Has(Known.Elements, &Type::isIntegerTy) &&
         Has(Known.Argument, &Type::isIntOrPtrTy) &&
         Has(Known.Released, &Type::isPointerTy) &&
         (!Peeks || Has(Known.Argument, &Type::isPointerTy));
}

static LibraryFunction lookUp(const CallBase &Call, const Function &Callee,
                              const TargetLibraryInfo &Library) {
  if (!Callee.isDeclarationForLinker())
    return unknownFunction();
  std::string Symbol = calleeSymbol(Call);
  bool IsWindows = isForWindows(*Call.getModule());
  if (Symbol == "prctl" && !IsWindows)
    return describePrctl(Call, 0);
  if (Symbol == "syscall" && !IsWindows)
    return describeSyscall(Call);
  const LibraryFunction *Found = findLibraryFunction(Symbol, IsWindows);
  if (!Found || !fitsType(Call, Callee, *Found, Library))
    return unknownFunction();
  LibraryFunction Known = *Found;
  // Only glibc's function is sure to take a pointer to what the probes know.
  if (isDeclaredBySystem(Callee) && !IsWindows)
    return Known;
  // There, samples see a thread that waits.
  if (IsWindows)
    Known.Blocks = Contention::Never;
  if (Known.Blocks != Contention::Never) {
    Known.Blocks = Contention::Always;
    Known.Argument = LibraryFunction::None;
  }
  Known.LockWait = std::nullopt;
  Known.Wakes = Contention::Never;
  if (Known.After == Request::Spawned)
    Known.Before = Known.After = std::nullopt;
  return Known;
}

LibraryFunction describeCall(const CallBase &Call,
                             const TargetLibraryInfo &Library) {
  const Function *Callee = namedCallee(Call);
  if (!Callee)
    return unknownFunction();
  LibraryFunction Known = lookUp(Call, *Callee, Library);
  // A naked function is assembly, which may switch stacks.
  if (!Callee->isIntrinsic() && (Call.hasFnAttr(Attribute::ReturnsTwice) ||
                                 Callee->hasFnAttribute(Attribute::Naked)))
    Known.After = Request::Switched;
  // Nothing may come between such a call and the return.
  if (Call.isMustTailCall()) {
    Known.Blocks = Known.Wakes = Contention::Never;
    Known.Before = Known.After = std::nullopt;
  }
  return Known;
}

bool staysInLibrary(const CallBase &Call, const TargetLibraryInfo &Library) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration())
    return false;
  LibFunc Known = NotLibFunc;
  StringRef Name = Callee->getName();
  return Callee->isIntrinsic() || Library.getLibFunc(*Callee, Known) ||
         (isDeclaredBySystem(*Callee) &&
          findLibraryFunction(Name, isForWindows(*Call.getModule()))) ||
         Name == RequestName || Name.starts_with("__cxa_") ||
         Name.starts_with("_ZNSt7__cxx1112basic_string") ||
         Name.starts_with("_ZNKSt7__cxx1112basic_string");
}

} // namespace ppprofiler
