#include "LibcCalls.h"

#include <stddef.h>

namespace ppprofiler::rt {
namespace {

struct Row {
  LibcCall Treatment;
  /// Each is followed by a space.
  const char *Symbols;
};

// fork is left out, as the recording changes inside it. So is any
// function that returns twice, changes stacks, or looks at its return address.
// The names with time64 in them exist only on 32-bit systems.
constexpr Row Rows[] = {
    {LibcCall::Waiting,
     // Files and devices.
     "copy_file_range creat creat64 eventfd_read eventfd_write fallocate "
     "fallocate64 fdatasync flock fsync ioctl lockf lockf64 msync open open64 "
     "openat openat64 posix_fallocate posix_fallocate64 pread pread64 preadv "
     "preadv2 preadv64 preadv64v2 pwrite pwrite64 pwritev pwritev2 pwritev64 "
     "pwritev64v2 read readahead readv sendfile sendfile64 splice sync "
     "sync_file_range syncfs tcdrain tee vmsplice write writev __open "
     "__open64 __open_2 __open64_2 __openat_2 __openat64_2 __pread_chk "
     "__pread64 __pread64_chk __pwrite64 __read __read_chk __write "
     // Sockets and messages.
     "accept accept4 connect mq_receive mq_send mq_timedreceive mq_timedsend "
     "msgrcv msgsnd recv recvfrom recvmmsg recvmsg semop semtimedop send "
     "sendmmsg sendmsg sendto __connect __recv_chk __send "
     // Events, time and signals.
     "aio_suspend aio_suspend64 clock_nanosleep epoll_pwait epoll_pwait2 "
     "epoll_wait gai_suspend nanosleep pause poll ppoll pselect sched_yield "
     "select sigpause sigsuspend sigtimedwait sigwait sigwaitinfo sleep "
     "thrd_sleep thrd_yield usleep __nanosleep __poll __poll_chk __ppoll_chk "
     "__select __sigsuspend __xpg_sigpause "
     // Threads and processes.
     "pclose posix_spawn posix_spawnp pthread_barrier_wait "
     "pthread_clockjoin_np pthread_join pthread_timedjoin_np system thrd_join "
     "wait wait3 wait4 waitid waitpid __wait __waitpid "},
    {LibcCall::WaitingWithSeven, "__recvfrom_chk "},
    {LibcCall::System,
     // Memory.
     "madvise mincore mlock munlock posix_madvise shmat shmdt "
     // Files and directories.
     "access chdir chmod chown close close_range closedir dup dup2 dup3 "
     "faccessat fchdir fchmod fchmodat fchown fchownat fdopendir fgetxattr "
     "fstat fstat64 fstatat fstatat64 fstatfs fstatfs64 fstatvfs fstatvfs64 "
     "ftruncate ftruncate64 futimens getcwd getdents64 getxattr isatty lchown "
     "lgetxattr link linkat lseek lseek64 lstat lstat64 memfd_create mkdir "
     "mkdirat mkstemp mkstemp64 opendir pipe pipe2 posix_fadvise "
     "posix_fadvise64 readlink readlinkat realpath remove rename renameat "
     "renameat2 rmdir stat stat64 statfs statfs64 statvfs statvfs64 statx "
     "symlink symlinkat tcgetattr tcsetattr truncate truncate64 unlink "
     "unlinkat utimensat utimes __close __fxstat __fxstat64 __fxstatat "
     "__fxstatat64 __getcwd_chk __lxstat __lxstat64 __readlink_chk "
     "__readlinkat_chk __realpath_chk __xstat __xstat64 "
     // Sockets and events.
     "bind epoll_create epoll_create1 epoll_ctl eventfd getpeername "
     "getsockname getsockopt inotify_add_watch listen setsockopt shutdown "
     "socket socketpair timerfd_settime "
     // The process.
     "getegid geteuid getgid getpid getppid getrandom getrusage gettid getuid "
     "pthread_create pthread_sigmask sched_getaffinity sched_setaffinity "
     "sigaction sigprocmask sysinfo thrd_create times uname "},
    {LibcCall::Buffered,
     // Streams.
     "fclose fflush fflush_unlocked fgets fgets_unlocked fopen fopen64 fputs "
     "fputs_unlocked freopen freopen64 fseek fseeko fseeko64 getchar getdelim "
     "getline popen putchar puts readdir readdir64 rewind scandir scandir64 "
     "vdprintf vfprintf vfscanf vprintf __fgets_chk __fgets_unlocked_chk "
     "__fread_chk __fread_unlocked_chk __getdelim __isoc23_vfscanf "
     "__isoc99_vfscanf __overflow __uflow __underflow __vdprintf_chk "
     "__vfprintf_chk __vprintf_chk "
     // Names of hosts and users.
     "getaddrinfo getgrgid_r getgrnam_r gethostbyaddr gethostbyname "
     "gethostbyname2 gethostbyname_r getpwnam getpwnam_r getpwuid "
     "getpwuid_r "},
    {LibcCall::BufferedWithSeven, "gethostbyname2_r getnameinfo "},
    {LibcCall::Fcntl, "fcntl fcntl64 __fcntl "},
    {LibcCall::Fread, "fread fread_unlocked "},
    {LibcCall::Fwrite, "fwrite fwrite_unlocked "},
    {LibcCall::Syscall, "syscall "},
    {LibcCall::Prctl, "prctl "},
    {LibcCall::Exec,
     "execl execle execlp execv execve execveat execvp execvpe fexecve "},
    {LibcCall::Vfork, "vfork __vfork "},
    {LibcCall::Clone, "clone __clone "},
    {LibcCall::WaitsForCondition,
     "cnd_timedwait cnd_wait pthread_cond_clockwait pthread_cond_timedwait "
     "pthread_cond_wait "},
    {LibcCall::Maps, "mmap mmap64 "},
    {LibcCall::Unmaps, "munmap "},
    {LibcCall::Remaps, "mremap "},
    {LibcCall::Protects, "mprotect "},
    {LibcCall::LocksMutex, "mtx_lock pthread_mutex_lock "},
    {LibcCall::LocksMutexInTime,
     "mtx_timedlock pthread_mutex_clocklock pthread_mutex_timedlock "},
    {LibcCall::TriesMutex, "mtx_trylock pthread_mutex_trylock "},
    {LibcCall::UnlocksMutex, "mtx_unlock pthread_mutex_unlock "},
    {LibcCall::TriesForReading, "pthread_rwlock_tryrdlock "},
    {LibcCall::TriesForWriting, "pthread_rwlock_trywrlock "},
    {LibcCall::UnlocksShared, "pthread_rwlock_unlock "},
    {LibcCall::Signals, "cnd_broadcast cnd_signal pthread_cond_broadcast "
                        "pthread_cond_signal sem_post "},
    {LibcCall::LocksForReading,
     "pthread_rwlock_clockrdlock pthread_rwlock_rdlock "
     "pthread_rwlock_timedrdlock "},
    {LibcCall::LocksForWriting,
     "pthread_rwlock_clockwrlock pthread_rwlock_timedwrlock "
     "pthread_rwlock_wrlock "},
    {LibcCall::TakesSemaphore, "sem_clockwait sem_timedwait sem_wait "},
    {LibcCall::ReadsCharacter,
     "fgetc fgetc_unlocked getc getc_unlocked _IO_getc "},
    {LibcCall::WritesCharacter,
     "fputc fputc_unlocked putc putc_unlocked _IO_putc "},
};

constexpr size_t textSize() {
  size_t Size = 1;
  for (const Row &Each : Rows)
    for (const char *At = Each.Symbols; *At; ++At)
      ++Size;
  return Size;
}

/// The Rows as a hash table, which the compiler makes. It holds no pointer, so
/// the loader has nothing to do for it.
class Index {
public:
  constexpr Index() {
    size_t Used = 1;
    for (const Row &Each : Rows) {
      for (const char *At = Each.Symbols; *At; ++At) {
        size_t Slot = firstSlot(At, ' ');
        while (Starts[Slot])
          Slot = (Slot + 1) % SlotCount;
        Starts[Slot] = Used;
        while (*At != ' ')
          Text[Used++] = *At++;
        Text[Used++] = static_cast<char>(Each.Treatment);
      }
    }
  }

  LibcCall find(const char *Symbol) const {
    for (size_t Slot = firstSlot(Symbol, 0); Starts[Slot];
         Slot = (Slot + 1) % SlotCount) {
      const char *Listed = Text + Starts[Slot];
      const char *At = Symbol;
      for (; *Listed > ' ' && *At == *Listed; ++At)
        ++Listed;
      if (!*At && *Listed < ' ')
        return static_cast<LibcCall>(*Listed);
    }
    return LibcCall::Unlisted;
  }

private:
  static constexpr size_t SlotCount = 768;

  static constexpr size_t firstSlot(const char *Symbol, char End) {
    uint32_t Hash = 0;
    for (; *Symbol != End; ++Symbol)
      Hash = Hash * 33 + static_cast<uint8_t>(*Symbol);
    return Hash % SlotCount;
  }

  /// Where a name starts in Text; zero for an empty slot.
  uint16_t Starts[SlotCount] = {};
  /// Each name is followed by its LibcCall, which is less than a space.
  char Text[textSize()] = {};
};

static_assert(static_cast<char>(LibcCall::WritesCharacter) < ' ');

} // namespace

LibcCall findLibcCall(const char *Symbol) {
  static constexpr Index Names;
  // The names of C++ are many and long.
  return Symbol[0] == '_' && Symbol[1] == 'Z' ? LibcCall::Unlisted
                                              : Names.find(Symbol);
}

} // namespace ppprofiler::rt
