// accuracy.js FOLDER: prints each wrong verdict on the cases of FOLDER/LABELS.tsv, and the totals.
// It exits with 1 if any was wrong. TAILBOARD names the program.

import { readLabels, scoreCase } from "./score.js";

const HEADINGS = { missed: "missed", falseErrors: "false error:", falseNotes: "false note:" };

const [root] = process.argv.slice(2);
if (!root) {
  console.error("usage: accuracy.js FOLDER");
  process.exit(2);
}

const labels = readLabels(root);
const total = { faults: 0, missed: 0, falseErrors: 0, falseNotes: 0 };

for (const label of labels) {
  const score = await scoreCase(root, label);

  for (const [key, heading] of Object.entries(HEADINGS)) {
    score[key].forEach((text) => console.log(`${label.name}: ${heading} ${text}`));
  }
  total.faults += label.faults.length;
  total.missed += score.missed.length;
  total.falseErrors += Math.sign(score.falseErrors.length);
  total.falseNotes += Math.sign(score.falseNotes.length);
}

console.log(`faults found: ${total.faults - total.missed} of ${total.faults}`);
console.log(`false errors: ${total.falseErrors} of ${labels.length} runs`);
console.log(`false notes:  ${total.falseNotes} of ${labels.length} runs`);
process.exitCode = Math.sign(total.missed + total.falseErrors + total.falseNotes);
