// The lengths of x86-64 instructions, from the opcode maps in appendix A of
// Intel's Software Developer's Manual, volume 2.

#include "arch/DirectCalls.h"

namespace ppprofiler::rt::arch {

// What follows each opcode:
//   .  nothing                     m  a ModRM byte
//   b  1 byte                      B  ModRM and 1 byte
//   z  2 or 4, by operand size     Z  ModRM and 2 or 4
//   v  2, 4 or 8                   t  B for TEST, else m
//   w, e, d, q  2, 3, 4, 8 bytes   T  Z for TEST, else m
//   p  it is a prefix              x  invalid, or too rare to be understood
static constexpr char FirstMap[] = "mmmmbzxxmmmmbzxx"
                                   "mmmmbzxxmmmmbzxx"
                                   "mmmmbzpxmmmmbzpx"
                                   "mmmmbzpxmmmmbzpx"
                                   "pppppppppppppppp"
                                   "................"
                                   "xxxmppppzZbB...."
                                   "bbbbbbbbbbbbbbbb"
                                   "BZxBmmmmmmmmmmmm"
                                   "..........x....."
                                   "qqqq....bz......"
                                   "bbbbbbbbvvvvvvvv"
                                   "BBw.xxBZe.w..bx."
                                   "mmmmxxx.mmmmmmmm"
                                   "bbbbbbbbddxb...."
                                   "p.pp..tT......mm";
static constexpr char SecondMap[] = "mmmmx.....x.xm.B"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmxxxxmmmmmmmm"
                                    "......x.xxxxxxxx"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "BBBBmmm.xmmmmmmm"
                                    "dddddddddddddddd"
                                    "mmmmmmmmmmmmmmmm"
                                    "...mBmxx...mBmmm"
                                    "mmmmmmmmmmBmmmmm"
                                    "mmBmBBBm........"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm";

static char formInMap(unsigned Map, uint8_t Opcode) {
  switch (Map) {
  case 1:
    return SecondMap[Opcode];
  case 2:
  case 5:
  case 6:
    return 'm';
  case 3:
    return 'B';
  default:
    return 'x';
  }
}

/// Moves At past the opcode, with its escape or vector prefix.
static char readOpcode(const uint8_t *&At) {
  switch (uint8_t First = *At++) {
  case 0x0f:
    if (*At != 0x38 && *At != 0x3a)
      return SecondMap[*At++];
    At += 2;
    return At[-2] == 0x38 ? 'm' : 'B';
  case 0xc5:
    At += 2;
    return formInMap(1, At[-1]);
  case 0xc4:
    At += 3;
    return formInMap(At[-3] & 0x1f, At[-1]);
  case 0x62:
    At += 4;
    return formInMap(At[-4] & 7, At[-1]);
  case 0x8f:
    return *At & 0x38 ? 'x' : 'm';
  default:
    return FirstMap[First];
  }
}

/// With the SIB byte and the displacement.
static unsigned modRmSize(const uint8_t *At) {
  unsigned Mode = *At >> 6;
  if (Mode == 3)
    return 1;
  bool HasSib = (*At & 7) == 4;
  bool HasNoBase = Mode == 0 && (At[HasSib] & 7) == 5;
  return 1 + HasSib + (Mode == 2 || HasNoBase ? 4 : Mode);
}

uintptr_t nextInstruction(uintptr_t Address) {
  const auto *At = reinterpret_cast<const uint8_t *>(Address);
  bool IsShort = false;
  bool IsWide = false;
  bool HasShortAddress = false;
  for (; FirstMap[*At] == 'p'; ++At) {
    IsShort |= *At == 0x66;
    HasShortAddress |= *At == 0x67;
    IsWide = (*At & 0xf8) == 0x48;
  }
  unsigned Operand = IsShort && !IsWide ? 2 : 4;
  char Form = readOpcode(At);
  auto After = [&](unsigned Size) {
    return reinterpret_cast<uintptr_t>(At) + Size;
  };
  switch (Form) {
  case '.':
    return After(0);
  case 'b':
    return After(1);
  case 'w':
    return After(2);
  case 'e':
    return After(3);
  case 'd':
    return After(4);
  case 'q':
    return After(HasShortAddress ? 4 : 8);
  case 'z':
    return After(Operand);
  case 'v':
    return After(IsWide ? 8 : Operand);
  case 'm':
    return After(modRmSize(At));
  case 'B':
    return After(modRmSize(At) + 1);
  case 'Z':
    return After(modRmSize(At) + Operand);
  case 't':
    return After(modRmSize(At) + (*At & 0x30 ? 0 : 1));
  case 'T':
    return After(modRmSize(At) + (*At & 0x30 ? 0 : Operand));
  default:
    return 0;
  }
}

} // namespace ppprofiler::rt::arch
