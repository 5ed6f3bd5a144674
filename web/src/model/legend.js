// The words of a saved figure: the keys of its legend, and text broken into lines.

/** @typedef {{name: string, slot: number}} Named */

/**
 * A key for each line, unless there are several runs with several lines, whose dashes tell their
 * labels. Then each run has a key for its colour, and each label one for its dashes, with no run.
 *
 * @param {{run: Named, label?: string, dash?: number}[]} lines
 * @param {(run: string) => string} nameOf
 * @returns {{run?: Named, dash: number, text: string}[]}
 */
export function legendKeys(lines, nameOf) {
  const runs = new Map(lines.map(({ run }) => [run.name, run]));
  const dashes = new Map(lines.map(({ label = "", dash = 0 }) => [label, dash]));

  const ambiguous = new Set(dashes.values()).size < dashes.size;

  if (runs.size === 1 || runs.size === lines.length || ambiguous) {
    return lines.map(({ run, label, dash = 0 }) => ({
      run,
      dash,
      text: label ? `${nameOf(run.name)}: ${label}` : nameOf(run.name),
    }));
  }
  return [
    ...[...runs].map(([name, run]) => ({ run, dash: 0, text: nameOf(name) })),
    ...[...dashes].filter(([text]) => text).map(([text, dash]) => ({ dash, text })),
  ];
}

/**
 * The title of an axis that shows some tags: the one tag, or else the words that all of them have.
 *
 * @param {string[]} tags
 */
export function commonName(tags) {
  const [first = [], ...others] = tags.map((tag) => tag.split(/[/_ ]+/));
  const shared = first.filter((word) => others.every((words) => words.includes(word)));
  return (new Set(tags).size === 1 ? tags[0] : shared.join(" ")) || "Value";
}

/**
 * Breaks after a space or a slash where it can, and inside a word where it must.
 *
 * @param {string} text
 * @param {(line: string) => boolean} fits
 */
export function wrapText(text, fits) {
  const words = text.match(/[^\s/]*[\s/]?/g) ?? [];
  const lines = [""];

  for (const piece of words.flatMap((word) => (fits(word) ? word : [...word]))) {
    if (fits((lines[lines.length - 1] + piece).trimEnd())) {
      lines[lines.length - 1] += piece;
    } else {
      lines.push(piece);
    }
  }
  return lines.map((line) => line.trim()).filter(Boolean);
}
