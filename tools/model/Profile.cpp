#include "model/Profile.h"

#include "support/Text.h"

namespace ppprofiler {

std::string Process::program() const {
  return baseName(Command.empty() ? Source : Command.front()).str();
}

std::string Process::title() const {
  return Pid ? program() + " (pid " + std::to_string(Pid) + ")" : program();
}

std::string Thread::title() const {
  std::string Title = Name.empty() ? "thread" : Name;
  if (Count > 1)
    return Title + " (" + countOf(Count, "thread") + " in turn)";
  return Title + " (tid " + std::to_string(Tid) + ")";
}

} // namespace ppprofiler
