// Contexts, as fibers. Each has a stack of the system's, and one int argument.

#ifndef PPPROFILER_TEST_WINDOWS_UCONTEXT_H
#define PPPROFILER_TEST_WINDOWS_UCONTEXT_H

#include "Posix.h"

typedef struct {
  void *ss_sp;
  size_t ss_size;
} stack_t;

typedef struct {
  stack_t uc_stack;
  void *Fiber;
} ucontext_t;

#define getcontext(Context) ((void)0)
#define makecontext(Context, Body, Count, Argument)                            \
  ((Context)->Fiber = CreateFiber(0, (LPFIBER_START_ROUTINE)(Body),            \
                                  (void *)(intptr_t)(Argument)))
#define swapcontext(From, To)                                                  \
  ((From)->Fiber =                                                             \
       IsThreadAFiber() ? OWN_FIBER() : ConvertThreadToFiber(NULL),            \
   SwitchToFiber((To)->Fiber))

/// MinGW's GetCurrentFiber is a function, which would have a row.
#define OWN_FIBER() (*(void *volatile __seg_gs *)0x20)

#endif
