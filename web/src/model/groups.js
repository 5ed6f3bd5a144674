// Puts trials in groups, by a hyperparameter or by a pattern in their names.

import { hparamOf, toSetting } from "./hparams.js";
import { groupBy } from "./lists.js";
import { sortRuns, tryPattern } from "./names.js";
import { combine, withParts } from "./runs.js";

/** @import { Entry, Trial } from "./runs.js" */

/** @typedef {(trial: Trial, part: string) => string} Namer Gives the group of a trial's part. */

const NO_PROGRESS = { total_steps: null, steps_per_second: null, eta_seconds: null };

/**
 * @param {string} grouping `hparam:NAME`, or `name:PATTERN`, where the key is what the pattern's
 *   parentheses capture, or else all that it matches. A part's folder is tried before its trial.
 * @returns {Namer | null} Null if it groups nothing.
 */
export function groupNamer(grouping) {
  const [, kind, text] = /^(hparam|name):(.+)$/s.exec(grouping) ?? [];
  if (kind === "hparam") {
    return (trial) => {
      const value = hparamOf(trial, text);
      return value === undefined ? `no ${text}` : `${text} = ${value}`;
    };
  }

  const pattern = kind && tryPattern(text);
  if (!pattern) {
    return null;
  }
  return (trial, part) => {
    const named = [...trial.runs.filter((run) => run.part === part), trial];
    const [whole, ...captures] = named.map(({ name }) => pattern.exec(name)).find(Boolean) ?? [];
    return captures.filter(Boolean).join(" ") || whole || "no match";
  };
}

/**
 * The same for every spelling of a group's name, such as "lr = 1e-4" and "lr = 0.0001".
 *
 * @param {string} name
 */
export function groupKey(name) {
  return name.replace(/ = (\S+)$/, (_, value) => ` = ${toSetting(value).key}`);
}

/**
 * A trial whose parts belong to several groups is in each, with those parts.
 *
 * @param {Trial[]} trials
 * @param {Namer} nameOf
 * @returns {Entry[]}
 */
export function groupRuns(trials, nameOf) {
  const placed = trials.flatMap((trial) =>
    [...groupBy(trial.runs, ({ part }) => nameOf(trial, part))].map(([name, runs]) => ({
      name,
      member: withParts(trial, (run) => runs.includes(run)) ?? trial,
    })),
  );

  const groups = [...groupBy(placed, ({ name }) => groupKey(name)).values()].map((alike) => {
    const members = alike.map(({ member }) => member);
    return {
      ...combine(members),
      name: alike[0].name,
      members,
      runs: undefined,
      only: undefined,
      outcome: null,
      restarts: [],
      progress: NO_PROGRESS,
    };
  });
  return sortRuns(groups);
}
