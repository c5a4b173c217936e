#include "plan/LayoutWriter.h"

#include "abi/ProbeAbi.h"
#include "analysis/Options.h"
#include "plan/Details.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ppprofiler {

GlobalVariable *defineProbeData(Module &M, Type *Type, bool IsConstant,
                                const Twine &Name) {
  auto *Global = new GlobalVariable(M, Type, IsConstant,
                                    GlobalValue::PrivateLinkage, nullptr, Name);
  Global->setAlignment(Align(8));
  Global->setCodeModel(CodeModel::Small);
  GlobalValue::SanitizerMetadata Unchecked;
  Unchecked.NoAddress = true;
  Unchecked.NoHWAddress = true;
  Global->setSanitizerMetadata(Unchecked);
  return Global;
}

Constant *WrittenLayout::event(EventIndex Which) const {
  LLVMContext &Context = Global->getContext();
  return ConstantExpr::getInBoundsGetElementPtr(
      Type::getInt8Ty(Context), Global,
      ConstantInt::get(Type::getInt64Ty(Context), EventOffsets[Which]));
}

LayoutWriter::LayoutWriter(Module &M) : M(M) {
  for (const GlobalAlias &Alias : M.aliases())
    if (!Alias.hasLocalLinkage())
      Aliases[Alias.getAliaseeObject()].push_back(Alias.getName());
}

GlobalVariable *defineText(Module &M, StringRef Text) {
  Constant *Bytes = ConstantDataArray::getString(M.getContext(), Text);
  GlobalVariable *Global =
      defineProbeData(M, Bytes->getType(), true, "__ppp_text");
  Global->setInitializer(Bytes);
  Global->setAlignment(Align(1));
  Global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return Global;
}

GlobalVariable *LayoutWriter::text(StringRef Text) {
  GlobalVariable *&Global = Texts[Text];
  if (!Global)
    Global = defineText(M, Text);
  return Global;
}

Constant *relative(GlobalVariable &Holder, size_t FieldOffset,
                   GlobalVariable &Target) {
  Type *Int64 = Type::getInt64Ty(Holder.getContext());
  Constant *Distance =
      ConstantExpr::getSub(ConstantExpr::getPtrToInt(&Target, Int64),
                           ConstantExpr::getPtrToInt(&Holder, Int64));
  return ConstantExpr::getTrunc(
      ConstantExpr::getSub(Distance, ConstantInt::get(Int64, FieldOffset)),
      Type::getInt32Ty(Holder.getContext()));
}

static bool hasFramePointer(const Function &F) {
  return F.getFnAttribute("frame-pointer").getValueAsString() == "all" ||
         any_of(instructions(F), [](const Instruction &I) {
           const auto *Call = dyn_cast<IntrinsicInst>(&I);
           return Call && Call->getIntrinsicID() == Intrinsic::frameaddress;
         });
}

static uint32_t keyOf(uint64_t Hash) {
  while (popcount(static_cast<uint32_t>(Hash >> 32)) != abi::KeyBits)
    Hash = Hash * 6364136223846793005 + 1442695040888963407;
  return Hash >> 32;
}

template <typename Plain>
static void append(SmallVectorImpl<char> &Bytes, const Plain &Value) {
  static_assert(endianness::native == endianness::little);
  const auto *Start = reinterpret_cast<const char *>(&Value);
  Bytes.append(Start, Start + sizeof(Value));
}

struct LayoutWriter::Encoding {
  abi::Layout Header = {};
  /// All that comes before the texts. Its copy of the header has no hash.
  SmallString<256> Bytes;
  SmallVector<std::string> Named;
  SmallVector<uint32_t> EventOffsets;
};

static bool handsOverSlots(const CodePlan &Plan) {
  return any_of(Plan.Slots, [](abi::SlotInfo Slot) {
    return abi::kindOfSlot(Slot) == abi::SlotKind::DirectCall;
  });
}

void LayoutWriter::noteDirectCallee(const Function &F, const CodePlan &Plan) {
  assert(Texts.empty() && "a layout was written with a hash that lacks this");
  DirectCallees = encode(F, Plan, DirectCallees).Header.Hash;
}

LayoutWriter::Encoding LayoutWriter::encode(const Function &F,
                                            const CodePlan &Plan,
                                            uint64_t Seed) const {
  Encoding Made;
  auto &[Header, Bytes, Named, EventOffsets] = Made;
  Bytes.resize(sizeof(abi::Layout));
  for (const PlannedScope &Scope : Plan.Scopes) {
    assert((&Scope == Plan.Scopes.data() ||
            (Scope.Subject && &Plan.Scopes[Scope.Parent] < &Scope)) &&
           "an inlined scope has a function, and comes after its parent");
    SourceFunction Subject = Scope.Subject;
    append(Bytes, abi::Scope{Scope.Parent, Subject ? Subject.line() : 0,
                             Subject ? Subject.unit() : 0});
    Named.emplace_back(Subject ? Subject.symbol() : F.getName());
    Named.emplace_back(Subject ? Subject.file() : "");
  }
  ArrayRef<abi::SlotInfo> Slots = Plan.Slots;
  if (Plan.IsFlat)
    Slots = {};
  for (abi::SlotInfo Slot : Slots)
    append(Bytes, Slot);
  for (const PlannedEvent &Event : Plan.Events) {
    assert(isUInt<16>(Event.Steps.size()) && "a run is too long");
    assert(Event.From < Plan.Scopes.size() && "the event is in no scope");
    auto Offset = static_cast<uint32_t>(Bytes.size());
    EventOffsets.push_back(Offset);
    if (Plan.IsFlat && Event.Kind == abi::EventKind::Steps)
      continue;
    // Hooks do not see flat code, so its entry has no steps.
    auto Steps = ArrayRef(Event.Steps).take_front(Plan.IsFlat ? 0 : SIZE_MAX);
    abi::Event Written = {Offset,      Event.Kind,
                          Event.Flags, static_cast<uint16_t>(Steps.size()),
                          {},          Event.From};
    if (Event.Kind == abi::EventKind::Steps)
      Written.Slot = Event.Slot;
    else if (Event.Kind == abi::EventKind::NewTarget)
      Written.FirstCounter = Event.FirstCounter;
    else if (Event.Kind == abi::EventKind::Request)
      Written.Told = Event.Told;
    append(Bytes, Written);
    for (abi::Step Step : Steps)
      append(Bytes, Step);
  }

  Header.Flags = (Plan.Scopes.front().Subject ? 0U : abi::LayoutAnonymous) |
                 (hasFramePointer(F) ? abi::LayoutHasFrame : 0U) |
                 (Plan.IsFlat ? abi::LayoutFlat : 0U);
  if (any_of(Plan.Sites,
             [](const PlannedSite &Site) { return Site.Jump != NoIndex; }))
    Header.Flags |= abi::LayoutMayJump;
  Header.ScopeCount = Plan.Scopes.size();
  Header.SlotCount = Slots.size();
  Header.CounterCount = Plan.CounterCount;
  if (!Plan.Labels.empty())
    Header.PlaceCount = abi::placeOfSite(Plan.Sites.size() + Plan.Lines.size());
  Header.DetailsOffset = Bytes.size();
  EncodedDetails ForReader = encodeDetails(Plan, Aliases.lookup(&F));
  Bytes += ForReader.Bytes;
  Bytes.resize(alignTo(Bytes.size(), sizeof(abi::Relative)));
  for (StringRef Text : ForReader.Texts)
    Named.emplace_back(Text);
  Header.TextsOffset = Bytes.size();
  Header.TextCount = Named.size();

  std::memcpy(Bytes.data(), &Header, sizeof(Header));
  SmallString<64> Hashes;
  append(Hashes, Seed);
  append(Hashes, xxh3_64bits(Bytes));
  for (StringRef Text : Named)
    append(Hashes, xxh3_64bits(Text));
  Header.Hash = xxh3_64bits(Hashes);
  return Made;
}

/// Linkers put these names with the other constants.
static void moveToLabels(WrittenLayout &Written, Function &F) {
  bool IsCoff = isForWindows(*F.getParent());
  Written.Global->setSection((IsCoff ? ".rdata$ppp" : ".rodata.ppp.") +
                             utohexstr(Written.Hash));
  // MinGW's linkers allow references to a function that they have discarded.
  if (IsCoff || !F.hasComdat())
    return;
  Written.Global->setComdat(F.getComdat());
  // The layout now goes if another object has the function, so none of the
  // function's code may be copied elsewhere.
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr("nooutline");
}

std::string WrittenLayout::label(uint32_t Place) const {
  std::string Section = Global->getSection().str();
  bool IsCoff = isForWindows(*Global->getParent());
  // "?" is the group of the code's own section, if it has one.
  if (IsCoff)
    Section = Section.insert(Section.find('$'), "$") + ",\"dr\"";
  else
    Section += ",\"a?\",%progbits";
  std::string Text =
      (".Lppp${:uid}:.pushsection " + Section + "\n.long .Lppp${:uid}-.," +
       Twine(static_cast<uint32_t>(Hash + Place)) + "\n.popsection")
          .str();
  // GNU's assembler for COFF cannot return to the previous section.
  return IsCoff ? ".ifndef .gasversion.\n" + Text + "\n.endif" : Text;
}

WrittenLayout LayoutWriter::write(Function &F, const CodePlan &Plan,
                                  uint32_t Cell) {
  auto [Header, Bytes, Named, EventOffsets] =
      encode(F, Plan, handsOverSlots(Plan) ? DirectCallees : 0);
  WrittenLayout Written;
  Written.EventOffsets = std::move(EventOffsets);
  std::memcpy(Bytes.data(), &Header, sizeof(Header));
  Written.Hash = Header.Hash;
  Written.Key = keyOf(Header.Hash);
  Written.Cell = Cell;
  char *Entry = &Bytes[Written.EventOffsets[0]];
  if (Plan.IsFlat)
    std::memcpy(Entry + offsetof(abi::Event, Cell), &Cell, sizeof(Cell));
  else
    std::memcpy(Entry + offsetof(abi::Event, Key), &Written.Key,
                sizeof(Written.Key));

  LLVMContext &Context = M.getContext();
  Constant *Fixed = ConstantDataArray::getString(Context, Bytes, false);
  auto *TextsType = ArrayType::get(Type::getInt32Ty(Context), Named.size());
  auto *Whole = StructType::get(Fixed->getType(), TextsType);
  Written.Global = defineProbeData(M, Whole, true, "__ppp_layout");
  if (!Plan.Labels.empty())
    moveToLabels(Written, F);
  SmallVector<Constant *> Relatives;
  for (StringRef Text : Named)
    Relatives.push_back(relative(
        *Written.Global,
        Bytes.size() + Relatives.size() * sizeof(abi::Relative), *text(Text)));
  Written.Global->setInitializer(ConstantStruct::get(
      Whole, Fixed, ConstantArray::get(TextsType, Relatives)));
  return Written;
}

} // namespace ppprofiler
