// The fields and the answer. Names and labels reach the page only as text nodes.

const staged = model.stages.length > 1;
const find = (selector) => document.querySelector(selector);
const say = (selector, text) => { find(selector).textContent = text; };
const named = (inputs) => inputs.map((input) => model.names[input]).join(", ");
const short = (number) => String(Number(number.toPrecision(6)));
const percent = (p) => (p < 0.001 ? "under 0.1%" : p > 0.999 ? "over 99.9%" : `${(100 * p).toFixed(1)}%`);
const signed = (number, places) =>
  (Number(number.toFixed(places)) ? (number > 0 ? "+" : "\u2212") : "") + Math.abs(number).toFixed(places);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function usualRange(input) {
  const { usual } = model.inputs[input];
  if (!usual) return "";
  const [low, high] = usual;
  if (low === high) return `Usually ${short(low)}`;
  const unit = 10 ** (Math.floor(Math.log10(high - low)) - 2);
  return `Usually ${usual.map((end) => Number((Math.round(end / unit) * unit).toPrecision(12))).join(" to ")}`;
}

function makeField(input) {
  const levels = model.levels[input];
  const id = `input-${input}`;
  const entry = element(levels ? "select" : "input", { id, className: "entry" });
  if (levels) {
    entry.append(new Option("", ""), ...levels.map((level, at) => new Option(level, at)), new Option("(another value)", -1));
  } else if (model.region?.low[model.region.inputs.indexOf(input)] >= 0) {
    entry.inputMode = "decimal"; // Some phones have no minus sign on this keypad.
  }
  const hint = element("div", { id: `hint-${input}`, className: "note" });
  entry.setAttribute("aria-describedby", hint.id);
  const skip = element("input", { id: `skip-${input}`, type: "checkbox" });
  skip.setAttribute("aria-label", `Not available: ${model.names[input]}`);
  const label = element("label", { htmlFor: id, className: "name" }, model.names[input]);
  const box = element("div", { className: "field" }, label, entry, hint);
  if (staged) box.append(element("label", { className: "skip" }, skip, "Not available"));
  return { box, entry, hint, skip };
}

// NaN for a blank, and null for what is no number. A comma is a decimal point, unless it could separate thousands.
function numberIn({ entry, skip }) {
  const text = entry.value.trim().replace("\u2212", "-");
  if (skip.checked || !text) return NaN;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text) || !/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text)) return null;
  const number = Number(text.replace(",", "."));
  return Math.abs(number) < 1e150 ? number : null;
}

function row(name, value, text) {
  return element("tr", {}, element("th", { scope: "row" }, name), element("td", {}, element("data", { value }, text)));
}

function typicalText(input) {
  const { typical } = model.inputs[input];
  return Number.isNaN(typical) ? "missing" : model.levels[input]?.[typical] ?? short(typical);
}

function showContributions({ stage, amounts, toward, against }) {
  const rows = stage.needs.map((input, at) => {
    const made = row(model.names[input], amounts[at], signed(amounts[at], stage.points ? 0 : 2));
    if (!stage.points) made.firstChild.append(element("div", { className: "note" }, `compared with ${typicalText(input)}`));
    return made;
  });
  find("#contributions tbody").replaceChildren(...rows);
  find("#contributions tfoot").replaceChildren(...(stage.points ? [row("Total points", sum(amounts), signed(sum(amounts), 0))] : []));
  say("#meaning", stage.points
    ? `The points count toward "${model.classes[toward]}".`
    : `Each figure is how far the value moves the ${model.gives_probabilities ? "log odds" : "score"} toward ` +
      `"${model.classes[toward]}" and away from "${model.classes[against]}", compared with a typical value. ` +
      "The figures need not add up to the whole.");
}

function reasons({ status, decided, unusual, filled }) {
  if (status === "empty") return "There is no usable value yet.";
  if (status === "ok") return "No value is missing or unusual.";
  return [
    unusual.length && `The case is unlike the training cases, so do not rely on the answer. Check: ${named(unusual)}.`,
    decided < 0 && "The model is not sure enough to decide.",
    filled.length && `Missing or replaced: ${named(filled)}.`,
  ].filter(Boolean).join(" ");
}

function show(found, headline) {
  const { status, probabilities, amounts } = found;
  say("#class", headline);
  say("#status", status ? `Status: ${status}.` : "");
  say("#reason", status ? reasons(found) : "");
  find("#doubts").className = amounts && status !== "ok" ? "warning" : "";
  const risky = probabilities && model.positive !== null;
  say("#risk", risky ? `Probability of "${model.classes[model.positive]}": ${percent(probabilities[model.positive])}` : "");
  const cut = risky && model.threshold !== null;
  say("#threshold", cut ? `It decides "${model.classes[model.positive]}" above ${percent(model.threshold)}.` : "");
  find("#probabilities").hidden = !probabilities;
  find("#probabilities tbody").replaceChildren(...(probabilities ?? []).map((p, at) =>
    row(model.classes[at], p, percent(p))));
  find("#contributions").hidden = find("#meaning").hidden = !amounts?.length;
  if (amounts) showContributions(found);
}

function update() {
  const numbers = fields.map(numberIn);
  const unmeasured = numbers.map((number, input) => staged && Number.isNaN(number ?? NaN) && !fields[input].skip.checked);
  const found = answer(numbers.map((number) => number ?? NaN), unmeasured);
  fields.forEach(({ box, entry, hint, skip }, input) => {
    box.hidden = !found.stage.needs.includes(input);
    entry.disabled = skip.checked;
    entry.setAttribute("aria-invalid", numbers[input] === null);
    hint.textContent = numbers[input] === null ? "Type a number, such as 1200.5, with no unit or thousands separator." : usualRange(input);
  });
  const wrong = found.stage.needs.filter((input) => numbers[input] === null);
  if (wrong.length) show({}, `Not a number: ${named(wrong)}`);
  else if (found.wanted) show({}, `Measure next: ${named(found.wanted)}`);
  else show(found, found.status === "empty" ? "No answer" : model.classes[found.decided] ?? "No call");
}

const fields = model.names.map((_, input) => makeField(input));
const order = new Set(model.stages.flatMap((stage) => stage.needs));
find("#fields").append(...[...order].map((input) => fields[input].box));
if (model.label) say("h1", document.title = `Calculator for ${model.label}`);
say("#help", staged ? "More measurements are asked for only until the model is sure." : "Leave a field blank if its value is not known.");
find("form").addEventListener("input", update);
find("form").addEventListener("submit", (event) => event.preventDefault());
find("form").addEventListener("reset", () => setTimeout(update)); // The fields are cleared after this event.
update();
