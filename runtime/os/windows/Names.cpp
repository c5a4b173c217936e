#include "Names.h"

namespace ppprofiler::rt::os {

Bytes narrow(const wchar_t *Wide, size_t Length, char *Buffer,
             size_t Capacity) {
  size_t Size = 0;
  for (size_t At = 0; At < Length;) {
    int Units = IS_HIGH_SURROGATE(Wide[At]) && At + 1 < Length ? 2 : 1;
    char Character[8];
    size_t More = WideCharToMultiByte(CP_UTF8, 0, Wide + At, Units, Character,
                                      sizeof(Character), nullptr, nullptr);
    if (Size + More >= Capacity)
      break;
    copyBytes(Buffer + Size, Character, More);
    Size += More;
    At += Units;
  }
  Buffer[Size] = 0;
  return {Buffer, Size};
}

Bytes narrowPath(const wchar_t *Wide, size_t Length, char *Buffer,
                 size_t Capacity) {
  Bytes Path = narrow(Wide, Length, Buffer, Capacity);
  for (size_t I = 0; I < Path.Size; ++I)
    if (Buffer[I] == '\\')
      Buffer[I] = '/';
  return Path;
}

const wchar_t *widePath(const char *Path) {
  static constexpr wchar_t Prefix[] = L"\\\\?\\UNC";
  constexpr size_t OfDrive = 4;
  constexpr size_t OfShare = 7;
  static wchar_t Given[LongestPath];
  static wchar_t Whole[OfShare + LongestPath];
  wchar_t *Full = Whole + OfShare;
  DWORD Length = MultiByteToWideChar(CP_UTF8, 0, Path, -1, Given, LongestPath)
                     ? GetFullPathNameW(Given, LongestPath, Full, nullptr)
                     : 0;
  if (Length == 0 || Length >= LongestPath)
    return L"";
  // A directory's name must leave room for a short file name.
  bool IsShort = Length < MAX_PATH - 12;
  bool IsShare = Full[0] == L'\\';
  if (IsShort || (IsShare && (Full[2] == L'?' || Full[2] == L'.')))
    return Full;
  // \\?\C:\path, or \\?\UNC\server\path with one of the share's two slashes.
  size_t Added = IsShare ? OfShare : OfDrive;
  wchar_t *Start = Full + IsShare - Added;
  copyBytes(Start, Prefix, Added * sizeof(wchar_t));
  return Start;
}

Bytes pathOfModule(HMODULE Module, char (&Buffer)[LongestPath]) {
  wchar_t Wide[LongestPath];
  return narrowPath(Wide, GetModuleFileNameW(Module, Wide, LongestPath), Buffer,
                    LongestPath);
}

} // namespace ppprofiler::rt::os
