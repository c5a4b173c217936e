#include "Result.h"

namespace ppprofiler::rt {

Bytes describeError(Result Error) {
  switch (-Error) {
  case EACCES:
  case EPERM:
    return "permission denied";
#ifdef EDQUOT
  case EDQUOT:
    return "the disk quota is used up";
#endif
  case EEXIST:
    return "other files have that name and all its variants";
  case EFBIG:
    return "the file size limit is reached";
  case EILSEQ:
    return "the file system does not allow that name";
  case EISDIR:
    return "it is a directory";
  case EMFILE:
  case ENFILE:
    return "too many open files";
  case ENAMETOOLONG:
    return "the name is too long";
  case ENODEV:
    return "the file system cannot map files";
  case ENOENT:
    return "no such directory";
  case ENOMEM:
    return "out of memory";
  case ENOSPC:
    return "the disk is full";
  case ENOTDIR:
    return "part of the path is not a directory";
  case EROFS:
    return "the file system is read-only";
  case ESPIPE:
    return "it is not a regular file";
  default:
    static Text<32> Words;
    return (Words.clear() << "system error ").number(-Error).bytes();
  }
}

} // namespace ppprofiler::rt
