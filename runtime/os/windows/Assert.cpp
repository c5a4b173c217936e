#include "support/Assert.h"

#include "Win32.h"
#include "support/Bytes.h"

#ifdef PPPROFILER_CHECKED
void ppprofiler::rt::failAssertion(const char *Message) {
  constexpr UINT Status = 70;
  DWORD Written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), Message, Bytes(Message).Size,
            &Written, nullptr);
  TerminateProcess(GetCurrentProcess(), Status);
  __builtin_trap();
}
#endif
