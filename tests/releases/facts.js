// Turns replies into facts: short lines of text, of which a reply that only grows loses none.

/** The last digits of a sum depend on the processor. */
const DIGITS = 9;

/** Wall times need more digits than that. */
const EARLIEST_TIME = 1e9;

const NONFINITE = ["NaN", "Infinity", "-Infinity"];

/** The leaves of some JSON, by paths such as `runs[].name`. */
function leavesOf(value, path = "", found = new Map()) {
  if (Array.isArray(value)) {
    value.forEach((item) => leavesOf(item, `${path}[]`, found));
  } else if (value !== null && typeof value === "object") {
    for (const [key, item] of Object.entries(value)) {
      leavesOf(item, path ? `${path}.${key}` : key, found);
    }
  }

  if (!found.has(path)) {
    found.set(path, []);
  }
  if (value === null || typeof value !== "object") {
    found.get(path).push(value);
  }
  return found;
}

function typeOf(leaf) {
  return NONFINITE.includes(leaf) ? "number" : typeof leaf;
}

function spell(leaf) {
  if (typeof leaf !== "number" || Number.isInteger(leaf)) {
    return JSON.stringify(leaf);
  }
  return String(Number(leaf > EARLIEST_TIME ? leaf.toFixed(3) : leaf.toPrecision(DIGITS)));
}

/** Each field, and its type. A field that is null or an empty list may gain a type later. */
export function shapeFacts(json) {
  return [...leavesOf(json)].flatMap(([path, leaves]) => {
    const types = new Set(leaves.filter((leaf) => leaf !== null).map(typeOf));
    return [path, ...[...types].map((type) => `${path}: ${type}`)];
  });
}

/** Each field, and all its values in order. */
export function valueFacts(json) {
  return [...leavesOf(json)].flatMap(([path, leaves]) =>
    leaves.length > 0 ? [path, `${path} = ${leaves.map(spell).join(" ")}`] : path,
  );
}

/** Each column's place and name, and its cells. None may hold a comma. */
export function csvFacts(text) {
  const [header, ...rows] = text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.split(","));

  return header.flatMap((name, i) => {
    const column = `column ${i + 1} ${name}`;
    const cells = rows.map(({ [i]: cell }) =>
      /^-?\d/.test(cell) ? spell(Number(cell)) : cell || '""',
    );
    return [column, `${column} = ${cells.join(" ")}`];
  });
}

/** Each metric's type, and each of its labels. */
export function metricFacts(text) {
  const types = [...text.matchAll(/^# TYPE (\w+) (\w+)$/gm)];
  const labels = [...text.matchAll(/^(\w+)\{(.*)\} /gm)].flatMap(([, name, pairs]) =>
    [...pairs.matchAll(/(\w+)="(?:\\.|[^"\\])*"/g)].map(([, label]) => `${name}{${label}}`),
  );
  return [...types.map(([, name, type]) => `${name}: ${type}`), ...labels];
}

/** The words of every `enum` below a part of an OpenAPI document, by the nearest name. */
function enumFacts(node, name) {
  if (node === null || typeof node !== "object") {
    return [];
  }

  const named = (fields, prefix) =>
    Object.entries(fields ?? {}).flatMap(([key, field]) => enumFacts(field, prefix + key));
  const { enum: words = [], properties, schemas, ...rest } = node;
  const own = typeof node.name === "string" ? `${node.name}=` : name;

  return [
    ...words.map((word) => `${own} may be ${word}`),
    ...named(properties, ""),
    ...named(schemas, ""),
    ...Object.values(rest).flatMap((child) => enumFacts(child, own)),
  ];
}

/** Each route's parameters, and the words that parameters and fields may be. */
export function openapiFacts(document) {
  const resolve = (part) =>
    part.$ref
      ?.split("/")
      .slice(1)
      .reduce((node, key) => node[key], document) ?? part;

  const routes = Object.entries(document.paths).flatMap(([route, { get }]) =>
    (get?.parameters ?? []).map((parameter) => `${route}?${resolve(parameter).name}=`),
  );
  return [...routes, ...enumFacts(document, "")];
}
