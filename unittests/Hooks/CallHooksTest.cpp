#include "entry/CallHooks.h"
#include "core/Thread.h"
#include "entry/Instance.h"
#include "entry/LoaderHooks.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <netdb.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>

using namespace ppprofiler::rt;
using testing::ElementsAre;
using testing::IsEmpty;

namespace {

using Call = std::pair<uintptr_t, CallKind>;

/// The calls that the first thread has begun and ended.
std::vector<Call> Ended;

struct Listener : Recorder {
  uint64_t beginCall(Thread &, const LibraryCall &Call) override {
    return ~Call.Callee;
  }
  void endCall(Thread &, const LibraryCall &Call, uint64_t Begun) override {
    if (Begun == ~Call.Callee)
      Ended.emplace_back(Call.Callee, Call.Kind);
  }
};

Call call(const char *Symbol, CallKind Kind) {
  return {addressOf(dlsym(RTLD_DEFAULT, Symbol)), Kind};
}

template <typename Action> std::vector<Call> callsOf(Action Act) {
  Ended.clear();
  Act();
  return Ended;
}

class CallHooks : public testing::Test {
protected:
  static void SetUpTestSuite() {
    static Listener Mode;
    static Recording Now;
    static ppprofiler::format::ProcessRecord Record;
    static Thread Self;
    Now.Record = &Record;
    Self.Current = TheProcess.Current = &Now;
    Self.Tid = gettid();
    TheProcess.Mode = &Mode;
    TheProcess.IsOn = true;
    Local.Self = &Self;
    Ended.reserve(1 << 16);
    ASSERT_TRUE(hookCalls());
    hookLoader();
    followNewModules(TheProcess);
  }

  /// There is no profile to finish.
  static void TearDownTestSuite() { TheProcess.IsOn = false; }
};

TEST_F(CallHooks, KeepArgumentsResultAndErrno) {
  auto Calls = callsOf([] {
    void *Page = mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
    EXPECT_NE(Page, MAP_FAILED);
    EXPECT_EQ(read(-1, Page, 1), -1);
    EXPECT_EQ(errno, EBADF);
    fcntl(-1, F_GETFL);
    fcntl(-1, F_SETLKW, nullptr);
  });
  EXPECT_THAT(Calls, ElementsAre(call("mmap", CallKind::System),
                                 call("read", CallKind::Waiting),
                                 call("fcntl", CallKind::System),
                                 call("fcntl", CallKind::Waiting)));
}

TEST_F(CallHooks, PassASeventhArgument) {
  uint32_t Word = 0;
  timespec Past = {0, 1};
  auto Wait = [&](uint32_t Bits) {
    syscall(SYS_futex, &Word, FUTEX_WAIT_BITSET, 0, &Past, 0, Bits);
    return errno;
  };
  sockaddr_in Address = {AF_INET, htons(80), {}, {}};
  char Port[8] = "";
  auto Calls = callsOf([&] {
    EXPECT_EQ(Wait(0), EINVAL);
    EXPECT_EQ(Wait(1), ETIMEDOUT);
    syscall(SYS_futex, &Word, FUTEX_WAKE, 1);
    getnameinfo(reinterpret_cast<sockaddr *>(&Address), sizeof(Address),
                nullptr, 0, Port, sizeof(Port), NI_NUMERICSERV);
  });
  EXPECT_STREQ(Port, "80");
  EXPECT_THAT(Calls, ElementsAre(call("syscall", CallKind::Waiting),
                                 call("syscall", CallKind::Waiting),
                                 call("syscall", CallKind::System),
                                 call("getnameinfo", CallKind::Buffered)));
}

TEST_F(CallHooks, SeeTheCallsOfTheCxxLibrary) {
  std::thread Other([] {});
  EXPECT_THAT(callsOf([&] { Other.join(); }),
              ElementsAre(call("pthread_join", CallKind::Waiting)));
}

TEST_F(CallHooks, BracketALockOnlyIfItIsTaken) {
  pthread_mutex_t Mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  pthread_mutex_t Taken = PTHREAD_MUTEX_INITIALIZER;
  pthread_rwlock_t Shared = PTHREAD_RWLOCK_INITIALIZER;
  sem_t Semaphore;
  sem_init(&Semaphore, 0, 1);
  std::thread([&] { pthread_mutex_lock(&Taken); }).join();
  EXPECT_THAT(callsOf([&] {
                for (int I = 0; I < 2; ++I) {
                  pthread_mutex_lock(&Mutex);
                  pthread_rwlock_rdlock(&Shared);
                }
                sem_wait(&Semaphore);
              }),
              IsEmpty());
  timespec Past = {0, 1};
  auto Calls = callsOf([&] {
    EXPECT_EQ(pthread_mutex_timedlock(&Taken, &Past), ETIMEDOUT);
    EXPECT_EQ(pthread_rwlock_timedwrlock(&Shared, &Past), ETIMEDOUT);
    EXPECT_EQ(sem_timedwait(&Semaphore, &Past), -1);
  });
  EXPECT_THAT(Calls,
              ElementsAre(call("pthread_mutex_timedlock", CallKind::Waiting),
                          call("pthread_rwlock_timedwrlock", CallKind::Waiting),
                          call("sem_timedwait", CallKind::Waiting)));
}

TEST_F(CallHooks, BracketAStreamOnlyAtTheEndOfItsBuffer) {
  FILE *Zeros = fopen("/dev/zero", "r+");
  char Some[8];
  auto Calls = callsOf([&] {
    for (int I = 0; I < 10; ++I) {
      EXPECT_EQ(fgetc(Zeros), 0);
      EXPECT_EQ(fread(Some, 2, 4, Zeros), 4U);
    }
    fflush(Zeros);
    for (int I = 0; I < 10; ++I) {
      EXPECT_EQ(fwrite(Some, 2, 4, Zeros), 4U);
      EXPECT_EQ(fputc('x', Zeros), 'x');
    }
  });
  EXPECT_THAT(Calls, ElementsAre(call("fgetc", CallKind::Buffered),
                                 call("fflush", CallKind::Buffered),
                                 call("fwrite", CallKind::Buffered)));
}

TEST_F(CallHooks, IgnoreTheChildOfVfork) {
  auto Calls = callsOf([] {
    pid_t Child = vfork(); // NOLINT(bugprone-unsafe-functions)
    if (!Child)
      _exit(close(-1));
    waitpid(Child, nullptr, 0);
  });
  EXPECT_THAT(Calls, ElementsAre(call("waitpid", CallKind::Waiting)));
}

TEST_F(CallHooks, ReachALibraryEachTimeItIsLoaded) {
  for (const char *Path : {SLEEPER_LAZY, SLEEPER_LAZY, SLEEPER_NOW}) {
    void *Library = dlopen(Path, RTLD_LAZY);
    auto *Nap = reinterpret_cast<int (*)()>(dlsym(Library, "nap"));
    auto Calls = callsOf(Nap);
    EXPECT_THAT(Calls, ElementsAre(call("usleep", CallKind::Waiting))) << Path;
    dlclose(Library);
  }
}

} // namespace
