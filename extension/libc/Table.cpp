#include "libc/Table.h"

#include "abi/CodeLayout.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using ppprofiler::abi::Request;

namespace ppprofiler {

// In instructions. The kernel weighs what it costs in time.
static constexpr double UsualWork = 30;
static constexpr double KernelWork = 600;

namespace {

/// Adds facts to the functions that a row names, which other rows may name too.
class Row {
public:
  Row(StringMap<LibraryFunction> &Table, StringRef Symbols) {
    for (StringRef Symbol : split(Symbols, ' '))
      Named.push_back(
          &Table.try_emplace(Symbol, unknownFunction()).first->second);
  }

  Row &blocks(Contention Condition = Contention::Always) {
    return set(&LibraryFunction::Blocks, Condition);
  }
  Row &locks(Request Begins, Contention When = Contention::Always) {
    return is(abi::SiteSynchronizes)
        .blocks(When)
        .passes(0)
        .set(&LibraryFunction::LockWait, Begins);
  }
  Row &wakes(Contention When, int Released = 0) {
    return is(abi::SiteSynchronizes)
        .set(&LibraryFunction::Wakes, When)
        .set(&LibraryFunction::Released, Released);
  }
  Row &before(Request Told) { return set(&LibraryFunction::Before, Told); }
  Row &after(Request Told) { return set(&LibraryFunction::After, Told); }
  Row &passes(int Argument) {
    return set(&LibraryFunction::Argument, Argument);
  }
  Row &bytes(int Size, int Elements = LibraryFunction::None) {
    return set(&LibraryFunction::Size, Size)
        .set(&LibraryFunction::Elements, Elements);
  }
  Row &work(double PerCall, double PerByte = 0) {
    return set(&LibraryFunction::WorkPerCall, PerCall)
        .set(&LibraryFunction::WorkPerByte, PerByte);
  }
  Row &is(uint32_t Flag) {
    for (LibraryFunction *Each : Named)
      Each->Flags |= Flag;
    return *this;
  }
  Row &allocates() { return is(abi::SiteAllocates).work(60); }
  Row &entersKernel() { return is(abi::SiteEntersKernel).work(KernelWork); }
  Row &waits() { return is(abi::SiteMayWait).blocks(); }

private:
  template <typename Field, typename Value>
  Row &set(Field LibraryFunction::*Member, Value To) {
    for (LibraryFunction *Each : Named)
      Each->*Member = To;
    return *this;
  }

  SmallVector<LibraryFunction *> Named;
};

} // namespace

static void addMemory(StringMap<LibraryFunction> &Table) {
  Row(Table, "malloc valloc pvalloc _Znwm _Znam _ZnwmRKSt9nothrow_t "
             "_ZnamRKSt9nothrow_t _ZnwmSt11align_val_t _ZnamSt11align_val_t "
             "_ZnwmSt11align_val_tRKSt9nothrow_t "
             "_ZnamSt11align_val_tRKSt9nothrow_t")
      .allocates()
      .bytes(0);
  Row(Table, "realloc aligned_alloc memalign").allocates().bytes(1);
  Row(Table, "posix_memalign").allocates().bytes(2);
  Row(Table, "calloc").allocates().bytes(0, 1).work(80, 1.0 / 16);
  Row(Table, "reallocarray").allocates().bytes(1, 2);
  // These take their size from what they are given, and so have no bytes.
  Row(Table, "strdup strndup "
             "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_"
             "createERmm")
      .allocates();
  Row(Table, "free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvSt11align_val_t "
             "_ZdlPvmSt11align_val_t")
      .work(45);
  Row(Table, "memcpy memmove mempcpy memset memcmp bcmp")
      .bytes(2)
      .work(14, 1.0 / 8);
  Row(Table, "strlen strcmp strncmp strchr strrchr memchr strcpy").work(20);
  Row(Table, "__dynamic_cast").work(100);
  // The least that it takes, where the caller catches it.
  Row(Table, "__cxa_throw __cxa_rethrow").work(5000);
}

static void addWaits(StringMap<LibraryFunction> &Table) {
  Row(Table, "accept accept4 aio_suspend connect copy_file_range eventfd_read "
             "fdatasync flock fsync io_uring_enter ioctl lockf mq_receive "
             "mq_send mq_timedreceive msgrcv msgsnd msync open openat pread "
             "preadv pwrite pwritev read readv recv recvfrom recvmmsg recvmsg "
             "semop semtimedop send sendfile sendmmsg sendmsg sendto splice "
             "sync tcdrain write writev fflush getaddrinfo gethostbyname "
             "getnameinfo pclose system")
      .blocks()
      .entersKernel();
  Row(Table,
      "clock_nanosleep cnd_timedwait cnd_wait epoll_pwait epoll_pwait2 "
      "epoll_wait nanosleep pause poll ppoll pselect pthread_barrier_wait "
      "pthread_cond_clockwait pthread_cond_timedwait pthread_cond_wait "
      "pthread_join pthread_timedjoin_np sched_yield select sem_clockwait "
      "sem_timedwait sem_wait sigsuspend sigtimedwait sigwait sigwaitinfo "
      "sleep thrd_join thrd_sleep usleep wait wait3 wait4 waitid waitpid "
      // libstdc++
      "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE "
      "_ZNSt6thread4joinEv "
      "_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8"
      "durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE "
      // libc++
      "_ZNSt3__118condition_variable4waitERNS_11unique_lockINS_5mutexEEE "
      "_ZNSt3__16thread4joinEv _ZNSt3__117__assoc_sub_state4waitEv "
      "_ZNSt3__111this_thread9sleep_forERKNS_6chrono8durationIxNS_5ratioILl1ELl"
      "1000000000EEEEE")
      .waits()
      .entersKernel();
  Row(Table, "pthread_mutex_trylock pthread_rwlock_tryrdlock "
             "pthread_rwlock_trywrlock pthread_spin_trylock sem_trywait "
             "mtx_trylock")
      .is(abi::SiteMayWait);
  Row(Table, "pthread_spin_lock pthread_spin_unlock").is(abi::SiteSynchronizes);
  Row(Table, "clock clock_gettime gettimeofday time times timespec_get "
             "getrusage omp_get_wtime MPI_Wtime "
             "_ZNSt6chrono3_V212steady_clock3nowEv "
             "_ZNSt6chrono3_V212system_clock3nowEv "
             "_ZNSt3__16chrono12steady_clock3nowEv "
             "_ZNSt3__16chrono12system_clock3nowEv")
      .is(abi::SiteReadsClock);
}

static void addThreads(StringMap<LibraryFunction> &Table) {
  Row(Table, "pthread_mutex_lock pthread_mutex_timedlock "
             "pthread_mutex_clocklock mtx_lock mtx_timedlock "
             "_ZNSt3__15mutex4lockEv")
      .locks(Request::MutexWaitBegin, Contention::MutexIsTaken);
  Row(Table, "pthread_mutex_unlock mtx_unlock _ZNSt3__15mutex6unlockEv")
      .wakes(Contention::MutexIsAwaited);

  Row(Table, "pthread_rwlock_rdlock pthread_rwlock_timedrdlock "
             "pthread_rwlock_clockrdlock")
      .locks(Request::ReadWaitBegin, Contention::ReaderIsKeptOut);
  Row(Table, "pthread_rwlock_wrlock pthread_rwlock_timedwrlock "
             "pthread_rwlock_clockwrlock")
      .locks(Request::WriteWaitBegin, Contention::WriterIsKeptOut);
  Row(Table, "pthread_rwlock_unlock").wakes(Contention::SharedLockIsAwaited);

  Row(Table, "pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait "
             "cnd_wait cnd_timedwait")
      .locks(Request::ConditionWaitBegin)
      .wakes(Contention::MutexIsAwaited, 1);
  Row(Table,
      "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE "
      "_ZNSt3__118condition_variable4waitERNS_11unique_lockINS_5mutexEEE")
      .locks(Request::ConditionWaitBegin);
  Row(Table,
      "pthread_cond_signal pthread_cond_broadcast cnd_signal cnd_broadcast "
      "_ZNSt18condition_variable10notify_oneEv "
      "_ZNSt18condition_variable10notify_allEv "
      "_ZNSt3__118condition_variable10notify_oneEv "
      "_ZNSt3__118condition_variable10notify_allEv")
      .wakes(Contention::Always);

  // A std::thread begins with its handle.
  Row(Table, "pthread_create thrd_create "
             "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_"
             "StateESt14default_deleteIS1_EEPFvvE")
      .before(Request::Spawning)
      .after(Request::Spawned)
      .passes(0);
  Row(Table, "__kmpc_fork_call __kmpc_fork_call_if __kmpc_fork_teams")
      .before(Request::HandOver)
      .passes(2);
  Row(Table, "__kmpc_omp_task_alloc").before(Request::HandOver).passes(5);
  Row(Table,
      "_ZN3tbb6detail2r15spawnERNS0_2d14taskERNS2_18task_group_contextE "
      "_ZN3tbb6detail2r15spawnERNS0_2d14taskERNS2_18task_group_contextEt "
      "_ZN3tbb6detail2r16submitERNS0_2d14taskERNS2_18task_group_contextEPNS1_5"
      "arenaEm "
      "_ZN3tbb6detail2r17enqueueERNS0_2d14taskEPNS2_15task_arena_baseE "
      "_ZN3tbb6detail2r17enqueueERNS0_2d14taskERNS2_18task_group_contextEPNS2_"
      "15task_arena_baseE")
      .before(Request::HandOverTask)
      .passes(0);
}

/// Buffered input and output, which blocks only now and then.
static void addStreams(StringMap<LibraryFunction> &Table) {
  Row(Table, "fgetc fgetc_unlocked getc getc_unlocked _IO_getc")
      .blocks(Contention::StreamIsEmpty)
      .passes(0)
      .work(15);
  Row(Table,
      "fgets fread getdelim __getdelim getline getchar fwrite fputs puts fputc "
      "putc putchar __uflow __overflow "
      "fwrite_unlocked fread_unlocked fputs_unlocked fgets_unlocked")
      .blocks()
      .work(100);
  Row(Table, "printf fprintf vprintf vfprintf dprintf vdprintf scanf fscanf "
             "vscanf vfscanf")
      .blocks()
      .work(600);
  Row(Table, "sprintf snprintf vsprintf vsnprintf asprintf vasprintf sscanf "
             "vsscanf strtod")
      .work(600);
}

static void addProcess(StringMap<LibraryFunction> &Table) {
  Row(Table, "getpid getppid getuid geteuid gettid close lseek stat fstat "
             "lstat fstatat access mmap munmap mprotect madvise unlink rename "
             "mkdir fcntl dup dup2 pipe socket setsockopt epoll_ctl "
             "sigprocmask pthread_sigmask sigaction getrusage getcwd readlink "
             "fopen fclose opendir closedir fork pthread_create")
      .entersKernel();
  Row(Table, "longjmp _longjmp siglongjmp swapcontext setcontext "
             "raise kill pthread_kill pthread_exit exit")
      .before(Request::Jump);
  Row(Table, "swapcontext jump_fcontext ontop_fcontext")
      .after(Request::Switched);
  Row(Table, "abort __assert_fail").before(Request::Abort);
  Row(Table, "_exit _Exit quick_exit").before(Request::ImmediateExit);
  Row(Table, "execl execle execlp execv execve execvp execvpe fexecve execveat")
      .before(Request::Exec)
      .after(Request::ExecFailed);
  // These make a process without running the handlers of pthread_atfork.
  Row(Table, "_Fork clone").after(Request::Forked);
  Row(Table, "seccomp_load").before(Request::Sandbox);
  Row(Table, "pthread_setname_np").after(Request::ThreadRenamed);
  Row(Table, "mlockall").before(Request::LockMemory);
  Row(Table, "setrlimit prlimit").after(Request::LimitChanged);
  Row(Table, "pthread_cancel").after(Request::Cancelled);
}

/// There, size_t is mangled as unsigned long long.
static void addWindows(StringMap<LibraryFunction> &Table) {
  Row(Table, "_aligned_malloc _Znwy _Znay _ZnwyRKSt9nothrow_t "
             "_ZnayRKSt9nothrow_t _ZnwySt11align_val_t _ZnaySt11align_val_t "
             "_ZnwySt11align_val_tRKSt9nothrow_t "
             "_ZnaySt11align_val_tRKSt9nothrow_t")
      .allocates()
      .bytes(0);
  Row(Table, "_aligned_realloc").allocates().bytes(1);
  Row(Table, "HeapAlloc").allocates().bytes(2);
  Row(Table, "HeapReAlloc").allocates().bytes(3);
  Row(Table, "_strdup _wcsdup "
             "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_"
             "createERyy")
      .allocates();
  Row(Table, "_aligned_free HeapFree _ZdlPvy _ZdaPvy _ZdlPvySt11align_val_t")
      .work(45);
  Row(Table, "__mingw_vfprintf __mingw_vsnprintf __mingw_vsprintf "
             "__mingw_vfscanf __mingw_vsscanf __mingw_strtod")
      .work(600);
  Row(Table, "CloseHandle CreateFileA CreateFileW CreateThread DeviceIoControl "
             "ReadFile SetEvent VirtualAlloc VirtualFree WriteFile "
             "_beginthreadex _close _open _read _write")
      .entersKernel();
  Row(Table, "GetQueuedCompletionStatus Sleep SleepConditionVariableCS "
             "SleepConditionVariableSRW SleepEx SwitchToThread "
             "WaitForMultipleObjects WaitForSingleObject "
             "WaitForSingleObjectEx WaitOnAddress")
      .waits()
      .entersKernel();
  Row(Table, "GetTickCount GetSystemTimeAsFileTime QueryPerformanceCounter")
      .is(abi::SiteReadsClock);
  Row(Table, "ExitProcess ExitThread RaiseException TerminateProcess")
      .before(Request::Jump);
  Row(Table, "SwitchToFiber").after(Request::Switched);
  Row(Table, "_assert _wassert").before(Request::Abort);
  Row(Table, "SetThreadDescription").after(Request::ThreadRenamed);
}

LibraryFunction unknownFunction() {
  LibraryFunction Unknown;
  Unknown.WorkPerCall = UsualWork;
  return Unknown;
}

LibraryFunction systemCall() {
  LibraryFunction Call;
  Call.Flags = abi::SiteEntersKernel;
  Call.WorkPerCall = KernelWork;
  return Call;
}

/// The streams of C++ have too many functions to list, so each is taken for its
/// like in C.
static StringRef likeInC(StringRef Symbol) {
  auto StartsWithOneOf = [&](ArrayRef<StringRef> Prefixes) {
    return any_of(Prefixes,
                  [&](StringRef Prefix) { return Symbol.starts_with(Prefix); });
  };
  if (!Symbol.starts_with("_Z"))
    return Symbol;
  if (StartsWithOneOf({"_ZNSirs", "_ZNSols", "_ZNSi10_M_extract",
                       "_ZNSo9_M_insert",
                       "_ZNSt3__113basic_istreamIcNS_11char_traitsIcEEErs",
                       "_ZNSt3__113basic_ostreamIcNS_11char_traitsIcEEEls"}))
    return "printf";
  if (StartsWithOneOf({"_ZNSi", "_ZNSo", "_ZSt7getline", "_ZStrs", "_ZStls",
                       "_ZSt4endl", "_ZSt5flush", "_ZSt2ws",
                       "_ZSt16__ostream_insert", "_ZSt17__istream_extract",
                       "_ZNSt3__113basic_istream", "_ZNSt3__113basic_ostream"}))
    return "fwrite";
  return Symbol;
}

/// The name that the source has, where glibc's headers put another in its place
/// for fortification, large files or a newer standard. Those variants keep the
/// places of the arguments that the table speaks of.
static StringRef asWritten(StringRef Symbol) {
  if (!Symbol.consume_front("__isoc99_") &&
      !Symbol.consume_front("__isoc23_") && Symbol.starts_with("__") &&
      (Symbol.consume_back("_chk") || Symbol.consume_back("_2")))
    Symbol.consume_front("__");
  // Programs have a read64 of their own, so the ending alone says nothing.
  static constexpr StringRef ForLargeFiles[] = {
      "fcntl64",    "fopen64",     "fstat64",   "fstatat64", "lockf64",
      "lseek64",    "lstat64",     "mmap64",    "open64",    "openat64",
      "pread64",    "preadv64",    "prlimit64", "pwrite64",  "pwritev64",
      "sendfile64", "setrlimit64", "stat64"};
  return is_contained(ForLargeFiles, Symbol) ? Symbol.drop_back(2) : Symbol;
}

static StringMap<LibraryFunction> makeTable(bool IsWindows) {
  StringMap<LibraryFunction> Table;
  addMemory(Table);
  addWaits(Table);
  addThreads(Table);
  addStreams(Table);
  addProcess(Table);
  if (IsWindows)
    addWindows(Table);
  return Table;
}

template <bool IsWindows> static const StringMap<LibraryFunction> &table() {
  static const StringMap<LibraryFunction> Table = makeTable(IsWindows);
  return Table;
}

const LibraryFunction *findLibraryFunction(StringRef Symbol, bool IsWindows) {
  const auto &Table = IsWindows ? table<true>() : table<false>();
  auto Found = Table.find(likeInC(Symbol));
  if (Found == Table.end())
    Found = Table.find(asWritten(Symbol));
  return Found == Table.end() ? nullptr : &Found->second;
}

} // namespace ppprofiler
