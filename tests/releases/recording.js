// The text of a recording: a question on each line, and the facts of its answer indented below it.

const INDENT = "  ";

/** Gives `[question, facts]` pairs. Blank lines, and those that start with #, are skipped. */
export function parseRecording(text) {
  const entries = [];

  for (const line of text.split("\n").filter((each) => each && !each.startsWith("#"))) {
    if (line.startsWith(INDENT)) {
      entries.at(-1)[1].push(line.slice(INDENT.length));
    } else {
      entries.push([line, []]);
    }
  }
  return entries;
}

/** A field's bare name is left out where a longer fact says more of that field. */
function withoutImplied(facts) {
  const says = (fact, other) =>
    other.startsWith(fact) && /^(\.|\[|:| =)/.test(other.slice(fact.length));
  return facts.filter((fact) => fact && !facts.some((other) => says(fact, other)));
}

export function formatRecording(entries) {
  const blocks = entries.map(([question, facts]) => [
    question,
    ...withoutImplied([...facts]).map((fact) => INDENT + fact),
  ]);
  return blocks.map((lines) => `${lines.join("\n")}\n`).join("\n");
}
