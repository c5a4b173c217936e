// The waits of all threads: by lock, by the path that waited for one, and apart from those the waits
// to be woken, which idle threads are always in.

import { go, selecting } from "script/address.js";
import { textColumn } from "script/columns.js";
import { CALLS, data, element } from "script/data.js";
import { count, duration, percent } from "script/format.js";
import { placeIn } from "script/lines.js";
import { Table } from "script/tables.js";

const parts = [
  { table: new Table("locks"), all: data.locks, waiter: "", holder: "Held mostly by" },
  {
    table: new Table("lock-waits"),
    all: data.lockWaits,
    waiter: "Waited for a lock in",
    holder: "Held mostly by",
  },
  {
    table: new Table("wake-waits"),
    all: data.wakeWaits,
    waiter: "Waited to be woken in",
    holder: "Woken mostly by",
  },
];

/** @param {import("script/history.js").Span | undefined} span */
export function showLocks(span) {
  const hasAny = parts.some(({ all }) => all?.length);
  element("locks-part").hidden = !hasAny || Boolean(span);
  element("locks-of-span").textContent =
    span && hasAny
      ? `To see the locks of this span, run: ppprofiler locks --from=${span.fromUs}us --to=${span.toUs}us`
      : "";
  for (const { table, all = [], waiter, holder } of parts) {
    const blamed = (/** @type {number} */ at) =>
      `${all[at].holder?.text ?? "(not seen)"}: ${percent(all[at].holderNs, all[at].ns)}`;
    /** @type {(title: string, field: "ns" | "waits", spell: (value: number) => string) => import("script/tables.js").Column} */
    const figures = (title, field, spell) => ({
      title,
      value: (at) => all[at][field],
      text: (at) => spell(all[at][field]),
    });
    const name = (/** @type {number} */ at) =>
      waiter ? `${all[at].waiter?.text ?? "(standard library)"}: ${all[at].name}` : all[at].name;
    table.show({
      columns: [
        textColumn(waiter || "Lock", "name", name),
        figures("Total wait", "ns", duration),
        ...(CALLS < 0 ? [] : [figures("Count", "waits", count)]),
        textColumn(holder, "note", blamed),
      ],
      lines: [...all.keys()],
      sortedBy: 1,
      onChoose(at) {
        const call = all[at].waiter ?? all[at].holder;
        // The function may run only in threads that are left out, and have none of the metric.
        if (call)
          go({
            ...selecting(call.function),
            line: placeIn(call.function, call.file, call.line),
            view: "lines",
            thread: "all",
            metric: "time",
          });
      },
    });
  }
}
