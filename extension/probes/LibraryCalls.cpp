#include "LibraryCalls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using ppprofiler::abi::Notice;

namespace ppprofiler {

static constexpr StringLiteral MayBlock =
    "accept accept4 aio_suspend clock_nanosleep cnd_timedwait cnd_wait connect "
    "copy_file_range epoll_pwait epoll_pwait2 epoll_wait eventfd_read "
    "fdatasync "
    "fflush fgets flock fread fscanf fsync getaddrinfo getdelim gethostbyname "
    "getline getnameinfo io_uring_enter ioctl lockf mq_receive mq_send "
    "mq_timedreceive msgrcv msgsnd msync nanosleep open open64 openat openat64 "
    "pause pclose poll ppoll pread pread64 preadv pselect pthread_barrier_wait "
    "pthread_cond_clockwait pthread_cond_timedwait pthread_cond_wait "
    "pthread_join pthread_rwlock_rdlock pthread_rwlock_timedrdlock "
    "pthread_rwlock_timedwrlock pthread_rwlock_wrlock pthread_timedjoin_np "
    "pwrite pwrite64 pwritev read readv recv recvfrom recvmmsg recvmsg "
    "sched_yield select sem_clockwait sem_timedwait sem_wait semop semtimedop "
    "send sendfile sendfile64 sendmmsg sendmsg sendto sigsuspend sigtimedwait "
    "sigwait sigwaitinfo sleep splice sync system thrd_join thrd_sleep usleep "
    "wait wait3 wait4 waitid waitpid write writev __fgets_chk __fread_chk "
    "__isoc99_fscanf __isoc99_scanf __poll_chk __ppoll_chk __pread_chk "
    "__pread64_chk __read_chk __recv_chk __recvfrom_chk "
    "getchar scanf tcdrain __uflow __isoc23_fscanf __isoc23_scanf "
    // libstdc++
    "_ZNSi3getEv _ZNSirsERi _ZNSi7getlineEPclc "
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE "
    "_ZNSt6thread4joinEv _ZNSi4readEPcl "
    "_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8"
    "durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE "
    "_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_RNSt7__"
    "cxx1112basic_stringIS4_S5_T1_EES4_ "
    // libc++
    "_ZNSt3__118condition_variable4waitERNS_11unique_lockINS_5mutexEEE "
    "_ZNSt3__16thread4joinEv _ZNSt3__117__assoc_sub_state4waitEv "
    "_ZNSt3__111this_thread9sleep_forERKNS_6chrono8durationIxNS_5ratioILl1ELl1"
    "000000000EEEEE";

/// These block only if the mutex, their first argument, is taken.
static constexpr StringLiteral LocksMutex =
    "pthread_mutex_lock pthread_mutex_timedlock pthread_mutex_clocklock "
    "mtx_lock mtx_timedlock _ZNSt3__15mutex4lockEv";

namespace {

struct Noticed {
  Notice Kind;
  X86Probes::WaitsIf Condition = X86Probes::WaitsIf::Always;
  bool IsStrictSandbox = false;
};

} // namespace

static const StringMap<Noticed> &noticesByName() {
  static const StringMap<Noticed> Table = [] {
    StringMap<Noticed> Result;
    auto Add = [&](StringRef Names, Noticed What) {
      for (StringRef Name : split(Names, ' '))
        Result.try_emplace(Name, What);
    };
    Add(MayBlock, {Notice::WaitBegin});
    Add(LocksMutex, {Notice::WaitBegin, X86Probes::WaitsIf::MutexIsTaken});
    Add("fgetc fgetc_unlocked getc getc_unlocked _IO_getc",
        {Notice::WaitBegin, X86Probes::WaitsIf::StreamIsEmpty});
    Add("longjmp _longjmp siglongjmp __longjmp_chk swapcontext setcontext "
        "raise kill pthread_kill pthread_exit exit",
        {Notice::Jump});
    Add("abort __assert_fail", {Notice::Abort});
    Add("_exit _Exit quick_exit", {Notice::ImmediateExit});
    Add("execl execle execlp execv execve execvp execvpe fexecve execveat",
        {Notice::Exec});
    Add("seccomp_load", {Notice::Sandbox});
    Add("pthread_setname_np", {Notice::ThreadRenamed});
    Add("mlockall", {Notice::LockMemory});
    Add("setrlimit setrlimit64 prlimit prlimit64", {Notice::LimitChanged});
    Add("pthread_cancel", {Notice::Cancelled});
    return Result;
  }();
  return Table;
}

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

// The numbers in these two are those of Linux on x86-64.
static std::optional<Noticed> noticeOfPrctl(const CallBase &Call,
                                            unsigned First) {
  constexpr uint64_t SetName = 15;
  constexpr uint64_t SetSeccomp = 22;
  constexpr uint64_t StrictMode = 1;
  if (constantArgument(Call, First) == SetName)
    return Noticed{Notice::ThreadRenamed};
  bool IsStrict = constantArgument(Call, First + 1) == StrictMode;
  if (constantArgument(Call, First) == SetSeccomp &&
      (IsStrict || !isNullArgument(Call, First + 2)))
    return Noticed{Notice::Sandbox, {}, IsStrict};
  return std::nullopt;
}

static std::optional<Noticed> noticeOfSyscall(const CallBase &Call) {
  constexpr uint64_t Prctl = 157;
  constexpr uint64_t Seccomp = 317;
  constexpr uint64_t SetModeStrict = 0;
  constexpr uint64_t SetModeFilter = 1;
  std::optional<uint64_t> Number = constantArgument(Call, 0);
  if (Number == Prctl)
    return noticeOfPrctl(Call, 1);
  uint64_t Operation = constantArgument(Call, 1).value_or(SetModeFilter);
  if (Number == Seccomp &&
      (Operation == SetModeStrict ||
       (Operation == SetModeFilter && !isNullArgument(Call, 3))))
    return Noticed{Notice::Sandbox, {}, Operation == SetModeStrict};
  return Noticed{Notice::WaitBegin};
}

static std::optional<Noticed> noticeOf(const CallBase &Call) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee || !Callee->isDeclaration() || Call.isMustTailCall())
    return std::nullopt;
  if (Callee->getName() == "prctl")
    return noticeOfPrctl(Call, 0);
  if (Callee->getName() == "syscall")
    return noticeOfSyscall(Call);
  auto Found = noticesByName().find(Callee->getName());
  if (Found == noticesByName().end())
    return std::nullopt;
  if (Found->second.Condition != X86Probes::WaitsIf::Always &&
      (Call.arg_empty() || !Call.getArgOperand(0)->getType()->isPointerTy()))
    return std::nullopt;
  return Found->second;
}

bool isNoticedCall(const CallBase &Call) { return noticeOf(Call).has_value(); }

// Fiber libraries are many, so this goes by the name. A wrong yes costs a few
// nanoseconds.
bool switchesStacks(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->isIntrinsic() ||
      !(Callee->isDeclaration() || Callee->hasFnAttribute(Attribute::Naked)))
    return false;
  StringRef Name = Callee->getName();
  if (!Name.starts_with("_Z") && Name.contains_insensitive("swap"))
    return true;
  return any_of(
      ArrayRef<StringRef>{"switch", "fcontext", "fiber", "yield"},
      [&](StringRef Word) { return Name.contains_insensitive(Word); });
}

Instruction *pointAfter(CallBase &Call) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  if (!Invoke)
    return Call.getNextNode();
  BasicBlock *Next = Invoke->getNormalDest();
  if (!Next->getSinglePredecessor())
    Next = SplitEdge(Invoke->getParent(), Next);
  return &*Next->getFirstInsertionPt();
}

void addNotices(CallBase &Call, X86Probes &Probes) {
  std::optional<Noticed> What = noticeOf(Call);
  IRBuilder<> Builder(&Call);
  auto Send = [&](Notice Kind) {
    Probes.notify(Builder, Builder.getInt32(static_cast<uint32_t>(Kind)),
                  Builder.getInt64(What && What->IsStrictSandbox));
  };
  auto MovePastCall = [&] {
    Builder.SetInsertPoint(pointAfter(Call));
    Builder.SetCurrentDebugLocation(Call.getDebugLoc());
  };
  if (switchesStacks(Call) && !Call.isMustTailCall()) {
    MovePastCall();
    Send(Notice::Switched);
    Builder.SetInsertPoint(&Call);
  }
  if (!What)
    return;
  switch (What->Kind) {
  case Notice::WaitBegin: {
    Value *Begun = Probes.beginWait(Builder, What->Condition, Call);
    MovePastCall();
    Probes.endWait(Builder, Begun);
    break;
  }
  case Notice::Exec:
    Send(Notice::Exec);
    MovePastCall();
    Send(Notice::ExecFailed);
    break;
  case Notice::ThreadRenamed:
  case Notice::Cancelled:
  case Notice::LimitChanged:
    MovePastCall();
    Send(What->Kind);
    break;
  default:
    Send(What->Kind);
  }
}

} // namespace ppprofiler
