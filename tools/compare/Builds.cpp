#include "compare/Builds.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace ppprofiler {

using Words = std::set<std::string>;
using ByModule = BaseAndNew<std::map<std::string, Words>>;

static void addChange(const std::string &Module, const BaseAndNew<Words> &Had,
                      bool IsBuildId, std::vector<BuildChange> &Changes) {
  if (Had.Base.empty() || Had.New.empty() || Had.Base == Had.New)
    return;
  BuildChange Own{{Module}, IsBuildId, {}};
  for (bool IsNew : {false, true})
    append_range(Own.Words[IsNew], set_difference(Had[IsNew], Had[!IsNew]));
  auto Same = find_if(Changes, [&](const BuildChange &Known) {
    return Known.Words.Base == Own.Words.Base &&
           Known.Words.New == Own.Words.New;
  });
  if (Same == Changes.end())
    Changes.push_back(std::move(Own));
  else
    Same->Modules.push_back(Module);
}

std::vector<BuildChange> compareBuilds(const Runs &Compared) {
  ByModule Flags;
  ByModule BuildIds;
  for (auto [Subject, Run] :
       zip_equal(Compared.Both.Processes, Compared.RunOfProcess)) {
    for (const auto &[Module, Own] : Subject.Facts.Flags)
      set_union(Flags[Compared.isNew(Run)][Module], Own);
    for (const auto &[Module, Id] : Subject.Facts.BuildIds)
      BuildIds[Compared.isNew(Run)][Module].insert(Id);
  }

  // Two builds of a program often have two names, such as old and new.
  Words OfRenamed;
  for (const auto &[Module, Own] : Flags.Base)
    if (!Flags.New.count(Module))
      set_union(OfRenamed, Own);
  std::vector<BuildChange> Changes;
  for (const auto &[Module, Own] : Flags.New) {
    auto Old = Flags.Base.find(Module);
    addChange(Module, {Old == Flags.Base.end() ? OfRenamed : Old->second, Own},
              /*IsBuildId=*/false, Changes);
  }
  // A library with probes is part of what is being changed.
  for (const auto &[Module, Own] : BuildIds.New)
    if (!Flags.New.count(Module))
      addChange(Module, {BuildIds.Base[Module], Own}, /*IsBuildId=*/true,
                Changes);
  return Changes;
}

} // namespace ppprofiler
