// Chooses whether a run or group is drawn, and has its colour while it is.

import { useServices } from "../../hooks/services.js";
import { keep, MAX_SHOWN, show } from "../../model/slots.js";
import { slotColour } from "../../widgets/RunLabels.jsx";

/** @import { Slots } from "../../model/slots.js" */

/** @param {{name: string, slots: Slots}} props */
export function RunCheckbox({ name, slots }) {
  const { view } = useServices();
  const slot = slots.indexOf(name);
  const shown = slot >= 0;
  const full = !shown && slots.length === MAX_SHOWN && !slots.includes(null);

  const toggle = () =>
    view.update({ run: shown ? keep(slots, (other) => other !== name) : show(slots, [name]) });

  return (
    <input
      type="checkbox"
      aria-label={name}
      title={full ? `At most ${MAX_SHOWN} lines are drawn at once. Groups hold more.` : undefined}
      checked={shown}
      disabled={full}
      onChange={toggle}
      style={{ "--colour": shown ? slotColour(slot) : "" }}
    />
  );
}
