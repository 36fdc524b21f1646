// The table of runs, and the one that is open.
const runRows = chooser("runs", content.columns, content.runs.length, (run, isNewStep) => go({ run }, isNewStep));

function showRun() {
  const number = Number(view().run), run = content.runs[number];
  markOpen(runRows, number);
  byId("detail").hidden = !run;
  if (!run) return;
  const [dataset, miner, seed, status] = content.columns.map((column) => cellAt(column, number));
  byId("detail-title").textContent = `${miner} on ${dataset}, seed ${seed}: ${status}`;
  const scores = content.measures.map((measure) => [measure.name, cellAt(measure, number), measure.meaning]);
  const framed = (table) => element("div", { className: "scrolls" }, table);
  const parts = [
    run.message && element("p", { className: "notice prose" }, run.message),
    run.params && element("p", {}, `Its parameters were ${run.params}.`),
    framed(tableOf(null, scores.filter(([, value]) => value !== undefined))),
    run.patterns?.length && element("h3", {}, "Its first patterns"),
    run.patterns?.length && framed(tableOf(["pattern", "genes", "conditions", "first genes"], run.patterns)),
    run.page && element("p", {}, ...(run.hasPage
      ? [element("a", { href: run.page.split("/").map(encodeURIComponent).join("/") }, "Open its own report.")]
      : ["For its own report, run ", element("code", {}, run.command), ` in this folder, and open ${run.page}.`])),
  ];
  byId("run").replaceChildren(...parts.filter(Boolean));
}

addEventListener("popstate", showRun);
showRun();
if (!byId("detail").hidden) showDetail();
