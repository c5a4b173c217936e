// On x86-64 the tables say everything.

#include "os/Frames.h"

namespace ppprofiler::rt::os {

bool readSignalFrame(uintptr_t, uintptr_t, arch::Registers &) { return false; }
bool readThreadRegister(uint64_t, uintptr_t &) { return false; }

} // namespace ppprofiler::rt::os
