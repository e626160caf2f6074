// From the numbers of a case to its answer. Nothing here touches the page.

const LEAST_PROBABILITY = 2.2250738585072014e-308;
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const dot = (first, second) => sum(first.map((each, at) => each * second[at]));
const highest = (numbers) => numbers.indexOf(Math.max(...numbers));
const OPERATORS = {
  "+": (...terms) => sum(terms),
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  "==": (a, b) => a === b,
  ">=": (a, b) => a >= b,
  ">": (a, b) => a > b,
  neg: (a) => -a,
};

// Works out the form, and returns a function that gives the value of any expression.
function run(cells) {
  const variables = new Float64Array(model.size);
  variables.set(cells);
  function value(expression) {
    if (typeof expression === "number") return expression;
    const [operator, ...operands] = expression;
    if (operator === "v") return variables[operands[0]];
    if (operator === "if") return value(operands[value(operands[0]) ? 1 : 2]);
    return (OPERATORS[operator] ?? Math[operator])(...operands.map(value));
  }
  for (const step of model.steps) {
    const x = step.inputs?.map(value);
    if (step.weights) variables.set(step.weights.map((row, at) => dot(row, x) + step.constants[at]), step.index);
    else if (step.centres) variables.set(step.centres.map((row) => sum(row.map((c, at) => (x[at] - c) ** 2))), step.index);
    else variables[step.index] = value(step.expression);
  }
  return value;
}

// The inputs that lie far out alone or, if only their combination does, the one that fits it least.
function outsideRegion(numbers) {
  if (!model.region) return [];
  const { inputs, low, high, mean, scale, precision, most_distance } = model.region;
  const far = inputs.filter((input, at) => numbers[input] < low[at] || numbers[input] > high[at]);
  if (far.length) return far;
  const z = mean.map((centre, at) => (numbers[inputs[at]] - centre) * scale[at]);
  // Eliminating a missing number from the matrix gives it the value that best fits the others.
  let matrix = precision;
  z.forEach((each, at) => {
    if (!Number.isNaN(each)) return;
    const pivot = matrix[at];
    matrix = matrix.map((row) => row.map((entry, column) => entry - (row[at] * pivot[column]) / pivot[at]));
    z[at] = 0;
  });
  const pulls = matrix.map((row) => dot(row, z));
  if (!(Math.sqrt(Math.abs(dot(pulls, z))) > most_distance)) return [];
  return [inputs[highest(pulls.map((pull, at) => Math.abs(pull) / Math.sqrt(precision[at][at])))]];
}

// How far each used value moves the lead of one class over another, compared with a typical value.
function contributions(cells, value, stage, decided) {
  const scores = (of) => stage.evidence.map(of).map((each) =>
    model.gives_probabilities ? Math.log(Math.max(each, LEAST_PROBABILITY)) : each);
  const own = scores(value);
  const toward = own.length === 2 ? model.positive : decided < 0 ? highest(own) : decided;
  const against = highest(own.map((each, at) => (at === toward ? -Infinity : each)));
  const amounts = stage.needs.map((input) => {
    const other = scores(run(cells.map((cell, at) => (at === input ? model.inputs[at].typical : cell))));
    return own[toward] - own[against] - (other[toward] - other[against]);
  });
  return { toward, against, amounts };
}

// `unmeasured` marks the inputs that may still be asked for. Values beyond the stage that is reached do not count.
function answer(given, unmeasured) {
  const stop = run(given)(model.stop);
  const stage = model.stages.find((each, at) => at === stop || each.needs.some((input) => unmeasured[input]));
  const wanted = stage.needs.filter((input) => unmeasured[input]);
  if (wanted.length) return { stage, wanted };
  const cells = given.map((cell, input) => (stage.needs.includes(input) ? cell : NaN));
  const value = run(cells);
  const having = (flag) => stage.needs.filter((input) => value(model.inputs[input][flag]));
  if (model.can_be_empty && having("absent").length === stage.needs.length) return { stage, status: "empty" };
  const decided = value(model.result);
  const outside = outsideRegion(model.inputs.map((input) => value(input.compared)));
  const unusual = [...new Set([...outside, ...having("new_batch")])];
  const filled = having("filled");
  return {
    stage, decided, unusual, filled,
    status: unusual.length ? "unusual" : decided < 0 ? "unsure" : filled.length ? "filled" : "ok",
    probabilities: model.gives_probabilities ? stage.evidence.map(value) : null,
    ...(stage.points
      ? { toward: stage.toward, amounts: stage.needs.map((input) => value(stage.points[input])) }
      : contributions(cells, value, stage, decided)),
  };
}
