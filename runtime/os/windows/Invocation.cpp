#include "Invocation.h"

#include "Names.h"

namespace ppprofiler::rt::os {

static constexpr unsigned MostStrings = 1024;

static size_t lengthOf(const wchar_t *Terminated) {
  size_t Length = 0;
  while (Terminated[Length])
    ++Length;
  return Length;
}

/// Unquotes the argument at In, in place, by the rules of Microsoft's C
/// library. Gives the place after it.
static char *takeArgument(char *In) {
  char *Out = In;
  for (bool IsQuoted = false;
       *In && (IsQuoted || (*In != ' ' && *In != '\t'));) {
    size_t Backslashes = 0;
    while (In[Backslashes] == '\\')
      ++Backslashes;
    if (In[Backslashes] != '"') {
      for (size_t Left = max(Backslashes, size_t{1}); Left; --Left)
        *Out++ = *In++;
      continue;
    }
    In += Backslashes + 1;
    for (size_t Left = Backslashes / 2; Left; --Left)
      *Out++ = '\\';
    if (Backslashes % 2)
      *Out++ = '"';
    else if (IsQuoted && *In == '"')
      *Out++ = *In++;
    else
      IsQuoted = !IsQuoted;
  }
  char *Next = *In ? In + 1 : In;
  *Out = 0;
  return Next;
}

static int readArguments(char **Values) {
  static char Line[4 * LongestPath];
  const wchar_t *Wide = GetCommandLineW();
  narrow(Wide, lengthOf(Wide), Line, sizeof(Line));
  unsigned Count = 0;
  for (char *Next = Line; *Next && Count < MostStrings;) {
    if (*Next == ' ' || *Next == '\t') {
      ++Next;
      continue;
    }
    Values[Count++] = Next;
    Next = takeArgument(Next);
  }
  // A reader takes what follows the last slash for the program's name.
  for (char *Each = Count ? Values[0] : Line; *Each; ++Each)
    if (*Each == '\\')
      *Each = '/';
  return static_cast<int>(Count);
}

/// Only those that the runtime may look at. Names have no case on Windows, and
/// the only backslashes are those of paths.
static void readEnvironment(char **Variables) {
  static char Space[4 * LongestPath];
  wchar_t *All = GetEnvironmentStringsW();
  size_t Used = 0;
  unsigned Count = 0;
  for (const wchar_t *Each = All;
       Each && *Each && Count < MostStrings && Used < sizeof(Space);
       Each += lengthOf(Each) + 1) {
    char *Own = Space + Used;
    Bytes Variable =
        narrowPath(Each, lengthOf(Each), Own, sizeof(Space) - Used);
    for (char *Letter = Own; *Letter && *Letter != '='; ++Letter)
      if (*Letter >= 'a' && *Letter <= 'z')
        *Letter -= 'a' - 'A';
    if (Variable.startsWith("PPPROFILER_") || Variable.startsWith("PMI") ||
        Variable.startsWith("OMPI_COMM_WORLD_RANK=") ||
        Variable.startsWith("SLURM_PROCID=")) {
      Variables[Count++] = Own;
      Used += Variable.Size + 1;
    }
  }
  if (All)
    FreeEnvironmentStringsW(All);
}

const abi::ProgramArguments &readInvocation() {
  static char *Values[MostStrings + 1];
  static char *Variables[MostStrings + 1];
  static abi::ProgramArguments Invocation = {0, Values, Variables};
  if (!Invocation.Count) {
    Invocation.Count = readArguments(Values);
    readEnvironment(Variables);
  }
  return Invocation;
}

} // namespace ppprofiler::rt::os
