// The hooks of glibc's locks, condition variables and semaphores, and of the
// futex system call. Nearly every other lock is built of one of these.

#ifndef PPPROFILER_ENTRY_LOCKHOOKS_H
#define PPPROFILER_ENTRY_LOCKHOOKS_H

#include "LibcCalls.h"
#include "arch/ImportStubs.h"
#include "core/Thread.h"

namespace ppprofiler::rt {

/// As the runtime starts.
void prepareLockHooks();

/// Tells the waiters who holds the mutex of the thread's QuickTurn.
void settleQuickTurn(Thread &Self);

/// Null for a function that is none of these, or that a stub brackets.
arch::Binding::Handler lockHandlerFor(LibcCall Treatment);

// Around the calls that a stub brackets.

void beforeConditionWait(Thread &Self, const arch::OpenCall &Call);
void afterConditionWait(Thread &Self, const arch::OpenCall &Call);
/// These two are for syscall(SYS_futex, ...).
void beforeFutex(Thread &Self, const arch::OpenCall &Call);
void afterFutex(Thread &Self, const arch::OpenCall &Call);

/// Whether that operation of the futex system call never sleeps.
bool isFutexWake(uintptr_t Operation);

} // namespace ppprofiler::rt

#endif
