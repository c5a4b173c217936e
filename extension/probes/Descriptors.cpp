#include "Descriptors.h"

#include "abi/ProbeAbi.h"

#include "llvm/IR/Constants.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ppprofiler {

/// The abi::Relative at FieldOffset in Holder that leads to Target.
static Constant *relative(GlobalVariable &Holder, size_t FieldOffset,
                          GlobalVariable &Target, int Addend = 0) {
  Type *Int64 = Type::getInt64Ty(Holder.getContext());
  Constant *Distance =
      ConstantExpr::getSub(ConstantExpr::getPtrToInt(&Target, Int64),
                           ConstantExpr::getPtrToInt(&Holder, Int64));
  Constant *Adjustment =
      ConstantInt::getSigned(Int64, Addend - static_cast<int64_t>(FieldOffset));
  return ConstantExpr::getTrunc(ConstantExpr::getAdd(Distance, Adjustment),
                                Type::getInt32Ty(Holder.getContext()));
}

GlobalVariable *Descriptors::define(Type *Type, bool IsConstant,
                                    const Twine &Name) {
  auto *Global = new GlobalVariable(M, Type, IsConstant,
                                    GlobalValue::PrivateLinkage, nullptr, Name);
  Global->setAlignment(Align(8));
  // Probes reach it by a 32-bit displacement, whatever the code model.
  Global->setCodeModel(CodeModel::Small);
  GlobalValue::SanitizerMetadata Unchecked;
  Unchecked.NoAddress = true;
  Unchecked.NoHWAddress = true;
  Global->setSanitizerMetadata(Unchecked);
  return Global;
}

/// The hook, which the program may or may not define.
static Constant *weakHook(Module &M, StringRef Name) {
  LLVMContext &Context = M.getContext();
  auto *Hook =
      cast<GlobalValue>(M.getOrInsertFunction(Name, Type::getVoidTy(Context),
                                              PointerType::getUnqual(Context))
                            .getCallee());
  if (Hook->isDeclaration())
    Hook->setLinkage(GlobalValue::ExternalWeakLinkage);
  return Hook;
}

GlobalVariable *Descriptors::module() {
  if (GlobalVariable *Existing = M.getNamedGlobal(PPPROFILER_MODULE_SYMBOL))
    return Existing;
  constexpr size_t Word = sizeof(uint64_t);
  auto *Pointer = PointerType::getUnqual(M.getContext());
  SmallVector<Constant *> Words(sizeof(abi::Module) / Word,
                                ConstantPointerNull::get(Pointer));
  Words[offsetof(abi::Module, Gate) / Word] = weakHook(M, EnterHookName);
  Words[offsetof(abi::Module, EnterHook) / Word] = weakHook(M, EnterHookName);
  Words[offsetof(abi::Module, ExitHook) / Word] = weakHook(M, ExitHookName);

  auto *Type = ArrayType::get(Pointer, Words.size());
  GlobalVariable *Global = define(Type, false, PPPROFILER_MODULE_SYMBOL);
  Global->setInitializer(ConstantArray::get(Type, Words));
  Global->setLinkage(GlobalValue::WeakAnyLinkage);
  Global->setVisibility(GlobalValue::HiddenVisibility);
  Global->setComdat(M.getOrInsertComdat(PPPROFILER_MODULE_SYMBOL));
  return Global;
}

GlobalVariable *Descriptors::text(StringRef Text) {
  GlobalVariable *&Global = Texts[Text];
  if (!Global) {
    Constant *Bytes = ConstantDataArray::getString(M.getContext(), Text);
    Global = define(Bytes->getType(), true, "__ppp_text");
    Global->setInitializer(Bytes);
    Global->setAlignment(Align(1));
    Global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  }
  return Global;
}

GlobalVariable *Descriptors::row(SourceFunction Described, bool Inlined) {
  GlobalVariable *&Global = Rows[{Described.node(), Inlined}];
  if (Global)
    return Global;
  Type *Int32 = Type::getInt32Ty(M.getContext());
  Type *Int64 = Type::getInt64Ty(M.getContext());
  auto *Type = StructType::get(Int32, Int32, Int32, Int32, Int64);
  Global = define(Type, true, "__ppp_row");
  Global->setInitializer(ConstantStruct::get(
      Type,
      relative(*Global, offsetof(abi::Row, Symbol), *text(Described.symbol())),
      relative(*Global, offsetof(abi::Row, File), *text(Described.file())),
      ConstantInt::get(Int32, Described.line()),
      ConstantInt::get(Int32, Inlined ? uint32_t{abi::RowInlined} : 0),
      ConstantInt::get(Int64, Described.unit())));
  return Global;
}

/// Any offset is right, and one that other sites are unlikely to have is fast.
/// Sites of one module get different ones, for as long as there are any.
uint16_t Descriptors::chooseOffset(ArrayRef<Hook> Steps) {
  constexpr uint64_t Offsets = abi::OffsetLimit / sizeof(abi::Transition);
  if (OffsetsTaken.size() > Offsets / 2)
    OffsetsTaken.clear();
  uint64_t Offset = xxh3_64bits(Steps.back().Subject.symbol()) + Sites.size();
  while (!OffsetsTaken.insert(Offset % Offsets).second)
    ++Offset;
  return Offset % Offsets;
}

Descriptors::Site Descriptors::site(ArrayRef<Hook> Steps, SourceFunction Own,
                                    uint32_t Flags) {
  SmallVector<std::pair<GlobalVariable *, int>> Encoded;
  SmallVector<GlobalVariable *> Open;
  for (Hook Step : Steps) {
    if (Step.leaves()) {
      Encoded.emplace_back(Open.pop_back_val(), abi::StepLeaves);
      continue;
    }
    bool IsOwn = Open.empty() && Step.Subject == Own;
    Open.push_back(row(Step.Subject, /*Inlined=*/!IsOwn));
    Encoded.emplace_back(Open.back(), 0);
  }
  for (GlobalVariable *Left : reverse(Open))
    Encoded.emplace_back(Left, abi::StepLeaves);

  std::vector<uintptr_t> Identity = {Flags, Steps.size()};
  for (auto [Target, Addend] : Encoded)
    Identity.push_back(reinterpret_cast<uintptr_t>(Target) + Addend);
  Site &Made = Sites[Identity];
  if (Made.Global)
    return Made;
  Made.Offset = chooseOffset(Steps);

  Type *Int16 = Type::getInt16Ty(M.getContext());
  Type *Int32 = Type::getInt32Ty(M.getContext());
  Type *Int64 = Type::getInt64Ty(M.getContext());
  auto *StepsType = ArrayType::get(Int32, Encoded.size());
  auto *Type = StructType::get(Int64, Int16, Int16, Int16, Int16, StepsType);
  GlobalVariable *Global = Made.Global = define(Type, false, "__ppp_site");
  SmallVector<Constant *> Fields;
  for (auto [Target, Addend] : Encoded) {
    size_t Offset = sizeof(abi::Site) + Fields.size() * sizeof(abi::Relative);
    Fields.push_back(relative(*Global, Offset, *Target, Addend));
  }
  Global->setInitializer(ConstantStruct::get(
      Type, ConstantInt::get(Int64, 0), ConstantInt::get(Int16, Steps.size()),
      ConstantInt::get(Int16, Open.size()), ConstantInt::get(Int16, Flags),
      ConstantInt::get(Int16, Made.Offset),
      ConstantArray::get(StepsType, Fields)));
  return Made;
}

} // namespace ppprofiler
