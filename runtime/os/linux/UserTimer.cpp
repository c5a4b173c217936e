#include "UserTimer.h"

#include "Syscall.h"

#include <signal.h>
#include <time.h>

namespace ppprofiler::rt::os {

bool UserTimer::create(int Tid, int Signal) {
  destroy();
  sigevent Event;
  zeroBytes(&Event, sizeof(Event));
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = Signal;
  Event._sigev_un._tid = Tid;
  int Id = 0;
  if (trySys(SYS_timer_create, Clock, &Event, &Id) == 0)
    IdPlusOne = Id + 1;
  return exists();
}

void UserTimer::destroy() {
  if (exists())
    trySys(SYS_timer_delete, IdPlusOne - 1);
  IdPlusOne = 0;
}

static timespec asTimespec(uint64_t Ns) {
  constexpr uint64_t SecondNs = 1'000'000'000;
  return {static_cast<time_t>(Ns / SecondNs), static_cast<long>(Ns % SecondNs)};
}

bool UserTimer::arm(uint64_t DelayNs, uint64_t IntervalNs) const {
  itimerspec Times = {asTimespec(IntervalNs), asTimespec(DelayNs)};
  return trySys(SYS_timer_settime, IdPlusOne - 1, 0, &Times, 0) == 0;
}

} // namespace ppprofiler::rt::os
