# Much of the time of a build goes on parsing LLVM's headers, in each of some
# two hundred files.

set(passes PPProfiler)
if(TARGET obj.PPProfiler)
  set(passes obj.PPProfiler)
endif()
target_precompile_headers(${passes} PRIVATE
  <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ScalarEvolution.h>
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
  <llvm/IR/PassManager.h> <llvm/Support/CommandLine.h>
  <llvm/Transforms/Utils/BasicBlockUtils.h> <llvm/Transforms/Utils/Local.h>)

target_precompile_headers(ppprofiler-tools PRIVATE
  <algorithm> <cmath> <map> <numeric> <set> <string> <vector>
  <llvm/ADT/DenseSet.h> <llvm/ADT/MapVector.h> <llvm/ADT/StringExtras.h>
  <llvm/ADT/StringMap.h> <llvm/Support/CommandLine.h> <llvm/Support/Error.h>
  <llvm/Support/FileSystem.h> <llvm/Support/JSON.h> <llvm/Support/MemoryBuffer.h>)
target_precompile_headers(ppprofiler REUSE_FROM ppprofiler-tools)
