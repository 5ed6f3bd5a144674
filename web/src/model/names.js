// The orders in which people expect names, and how they search for them.

/** Tags hold indexes: "layer1.2" comes before "layer1.10". */
export const compareTags = new Intl.Collator("en", { numeric: true }).compare;

const LONG_PATH = 34;

const DECIMAL = /(\d+(?:\.\d+)?(?:e-\d+)?)/;

/**
 * @param {string[]} a Text and numbers by turns.
 * @param {string[]} b
 */
function compareParts(a, b) {
  for (let i = 0; i < Math.min(a.length, b.length); i++) {
    if (a[i] !== b[i]) {
      return (i % 2 === 1 && Number(a[i]) - Number(b[i])) || (a[i] < b[i] ? -1 : 1);
    }
  }
  return a.length - b.length;
}

/**
 * Run names hold hyperparameters: "lr1e-3" comes before "lr0.02", and that before "lr0.1".
 *
 * @template {{name: string}} T
 * @param {T[]} runs
 */
export function sortRuns(runs) {
  return runs
    .map((run) => ({ run, parts: run.name.toLowerCase().split(DECIMAL) }))
    .sort((a, b) => compareParts(a.parts, b.parts))
    .map(({ run }) => run);
}

/**
 * The run called "." is the log folder itself, which people know by its own name.
 *
 * @param {string} name
 * @param {string[]} logdirs
 */
export function runLabel(name, logdirs) {
  const folder = logdirs.length === 1 ? logdirs[0].split("/").findLast(Boolean) : undefined;
  return name === "." && folder ? folder : name;
}

/**
 * @param {string} source
 * @param {string} [flags]
 * @returns {RegExp | null} Null if it is malformed, as it often is while being typed.
 */
export function tryPattern(source, flags) {
  try {
    return new RegExp(source, flags);
  } catch {
    return null;
  }
}

/**
 * A name matches if it holds the text, in any case, or matches it as a regular expression.
 *
 * @param {string} search
 */
export function nameMatcher(search) {
  const needle = search.trim().toLowerCase();
  const pattern = tryPattern(search.trim(), "i");
  return (/** @type {string} */ name) =>
    name.toLowerCase().includes(needle) || Boolean(pattern?.test(name));
}

/**
 * Where to cut a name so that its end, of about `tail` characters, is whole words if it can be. A
 * name that is not much longer is all start.
 *
 * @param {string} name
 * @param {number} tail
 */
export function splitName(name, tail) {
  const characters = [...name];
  if (characters.length < 2 * tail) {
    return [name, ""];
  }

  const aim = characters.length - tail;
  const boundary = (/** @type {number} */ from, /** @type {number} */ to) =>
    characters.findIndex((c, i) => i >= from && i <= to && "/_- ".includes(c));
  const cut =
    [boundary(aim, aim + tail / 2), boundary(aim - tail / 4, aim)].find((i) => i >= 0) ?? aim;
  return [characters.slice(0, cut).join(""), characters.slice(cut).join("")];
}

/**
 * Paths that are too long for a card's title, with "…" for the folders that all of those start with.
 *
 * @param {string[]} paths
 * @returns {Map<string, string>} By path.
 */
export function shortPaths(paths) {
  const long = [...new Set(paths)].filter((path) => path.length > LONG_PATH);
  const lists = long.map((path) => path.split("/"));
  const shared = lists[0]?.findIndex((folder, i) =>
    lists.some((list) => list[i] !== folder || i === list.length - 1),
  );

  return new Map(
    long.length > 1 && shared > 0
      ? long.map((path, i) => [path, ["…", ...lists[i].slice(shared)].join("/")])
      : [],
  );
}
