// A drawn run's line, which opens the browser's colour picker.

import { usePalette } from "../../hooks/palette.js";
import { useView } from "../../hooks/services.js";
import { withEntry } from "../../model/lists.js";
import { Swatch } from "../../widgets/RunLabels.jsx";

/** @param {{name: string, slot: number}} props */
export function ColourPicker({ name, slot }) {
  const [{ colour }, updateView] = useView();
  const palette = usePalette();

  /** @param {string} [digits] */
  const choose = (digits) => updateView({ colour: withEntry(colour, name, digits) });

  return (
    <>
      <span class="colour-picker" title="Choose a colour">
        <Swatch slot={slot} />
        <input
          type="color"
          aria-label={`Colour of ${name}`}
          value={palette.runs[slot]}
          onChange={(event) => choose(event.currentTarget.value.slice(1))}
        />
      </span>
      {colour.has(name) && (
        <button class="link reset" aria-label={`Reset colour of ${name}`} onClick={() => choose()}>
          reset colour
        </button>
      )}
    </>
  );
}
