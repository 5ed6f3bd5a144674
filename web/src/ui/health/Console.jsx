// The end of what a trial's job has printed, folded away unless the job crashed.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { isCrash } from "../../model/verdict.js";
import { Select } from "../../widgets/Controls.jsx";

/** @import { Trial } from "../../model/trials.js" */

const REFRESH_MS = 2000;
const NEAR_END_PX = 8;

/**
 * A number that goes up while `running`. A job may print without logging anything.
 *
 * @param {boolean} running
 */
function useTicks(running) {
  const [ticks, setTicks] = useState(0);

  useEffect(() => {
    const tick = () => document.hidden || setTicks((count) => count + 1);
    const timer = running ? setInterval(tick, REFRESH_MS) : undefined;
    return () => clearInterval(timer);
  }, [running]);

  return ticks;
}

/** @param {{text: string}} props It stays at its end, unless the reader has scrolled up. */
function Output({ text }) {
  const box = useRef(/** @type {HTMLPreElement | null} */ (null));
  const follows = useRef(true);

  useLayoutEffect(() => {
    if (box.current && follows.current) {
      box.current.scrollTop = box.current.scrollHeight;
    }
  }, [text]);

  /** @param {{currentTarget: HTMLElement}} event */
  function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) {
    follows.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }

  return (
    <pre ref={box} role="group" aria-label="Console output" tabIndex={0} onScroll={onScroll}>
      {text}
    </pre>
  );
}

/** @param {Trial} trial The name of a run that its job wrote, if it has a job. */
export function jobRunOf(trial) {
  return trial.runs.find(({ has_job }) => has_job)?.name;
}

/**
 * @param {Trial} trial
 * @param {string} run
 * @param {boolean} open
 */
function useConsole(trial, run, open) {
  const { api } = useServices();
  const ticks = useTicks(open && !trial.outcome);
  return useQuery((signal) => api.console(run, signal), run, [trial.stamp, open, ticks]).data;
}

/** @param {{trial: Trial, run: string, brief: boolean}} props */
function ConsoleOf({ trial, run, brief }) {
  const [chosen, setChosen] = useState(/** @type {boolean | null} */ (null));
  const open = chosen ?? (!brief && trial.findings.some(isCrash));

  const text = useConsole(trial, run, open);
  if (!text) {
    return null;
  }

  return (
    <div class="console">
      <button class="link disclosure" aria-expanded={open} onClick={() => setChosen(!open)}>
        console
      </button>
      {open && <Output text={text} />}
    </div>
  );
}

/** @param {{trial: Trial, brief?: boolean}} props A brief one starts folded even after a crash. */
export function Console({ trial, brief = false }) {
  const run = jobRunOf(trial);
  return run ? <ConsoleOf trial={trial} run={run} brief={brief} /> : null;
}

/** @param {{trial: Trial, run: string}} props */
function ChosenConsole({ trial, run }) {
  const text = useConsole(trial, run, true);
  return text ? <Output text={text} /> : <p class="muted">There is no output to show.</p>;
}

/** @param {{trials: Trial[]}} props Each has a job. */
export function ConsoleChooser({ trials }) {
  const [name, setName] = useState("");
  const trial = trials.find((one) => one.name === name);
  const run = trial && jobRunOf(trial);
  const options = { "": "None", ...Object.fromEntries(trials.map((one) => [one.name, one.name])) };

  return (
    <div class="console">
      <Select label="Console" value={trial ? name : ""} options={options} onChange={setName} />
      {trial && run && <ChosenConsole key={name} trial={trial} run={run} />}
    </div>
  );
}
