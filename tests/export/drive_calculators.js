// Types the cases of each job into its page, as a user would, and leaves what the pages showed in the body.
function enter(page, cells) {
  const asked = [];
  const all = (selector) => [...page.querySelectorAll(selector)];
  const text = (selector) => page.querySelector(selector).textContent;
  const figures = (table) => all(`${table}:not([hidden]) tbody tr`).map((row) =>
    [row.firstChild.firstChild.textContent, Number(row.querySelector("data").value)]);
  const changed = () => page.forms[0].dispatchEvent(new Event("input"));
  page.forms[0].reset();
  changed();
  for (let entry; (entry = all(".field:not([hidden]) .entry").find((each) => !asked.includes(each))); ) {
    asked.push(entry);
    const cell = cells[entry.labels[0].textContent];
    if (cell === null) entry.parentNode.querySelector("[type=checkbox]")?.click();
    else entry.value = entry.options ? [...entry.options].find((each) => each.textContent === cell)?.value ?? -1 : cell;
    changed();
  }
  return {
    asked: asked.map((entry) => entry.labels[0].textContent),
    class: text("#class"), status: text("#status"), reason: text("#reason"), threshold: text("#threshold"),
    probabilities: figures("#probabilities"), contributions: figures("#contributions"),
    elements: all("script, img").length,
  };
}

Promise.all(jobs.map(([srcdoc, cases]) => new Promise((resolve) => {
  const frame = Object.assign(document.createElement("iframe"), { srcdoc });
  frame.onload = () => resolve(cases.map((cells) => enter(frame.contentDocument, cells)));
  document.body.append(frame);
}))).then((shown) => { document.body.textContent = JSON.stringify(shown); });
