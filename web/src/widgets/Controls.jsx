// The page's buttons and switches.

import { useUnfolding } from "../hooks/unfolding.js";

/** @import { ComponentChildren, JSX } from "preact" */

/** Strokes on a 16-pixel square. */
const ICONS = {
  pin: "M6 2.5h4l-.5 4 2.5 2.5v1H4V9l2.5-2.5zM8 10v4",
  enlarge: "M9.5 2.5h4v4M13.5 2.5l-4 4M6.5 13.5h-4v-4M2.5 13.5l4-4",
  close: "M3.5 3.5l9 9M12.5 3.5l-9 9",
  settings: "M2 5h6m3 0h3M2 11h3m3 0h6M9.5 3v4M6.5 9v4",
  dark: "M13.5 9.5a5.8 5.8 0 01-7-7 5.8 5.8 0 107 7z",
  light:
    "M8 5.2a2.8 2.8 0 100 5.6 2.8 2.8 0 000-5.6M8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15" +
    "M3 3l1.1 1.1M11.9 11.9L13 13M3 13l1.1-1.1M11.9 4.1L13 3",
};

/** @param {{icon: keyof typeof ICONS, label: string} & JSX.IntrinsicElements["button"]} props */
export function IconButton({ icon, label, ...rest }) {
  return (
    <button class="icon-button" aria-label={label} title={label} {...rest}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

/**
 * @template {string} T
 * @typedef {object} ChoiceProps
 * @property {string} label
 * @property {T} value
 * @property {Partial<Record<T, string>>} options The text of each value on offer.
 * @property {(value: T) => void} onChange
 */

/**
 * A few options side by side.
 *
 * @template {string} T
 * @param {ChoiceProps<T> & {look?: "segments" | "tabs"}} props
 */
export function Segments({ label, value, options, onChange, look = "segments" }) {
  return (
    <div class={look} role="group" aria-label={label}>
      {
        /** @type {T[]} */ (Object.keys(options)).map((option) => (
          <button key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
            {options[option]}
          </button>
        ))
      }
    </div>
  );
}

/**
 * @template {string} T
 * @param {ChoiceProps<T> & {onApproach?: () => void}} props `onApproach` is called when the user
 *   may be about to open it.
 */
export function Select({ label, value, options, onChange, onApproach }) {
  return (
    <label class="control" onPointerEnter={onApproach}>
      <span>{label}</span>
      <select
        aria-label={label}
        value={value}
        onFocus={onApproach}
        onChange={(event) => onChange(/** @type {T} */ (event.currentTarget.value))}
      >
        {Object.entries(options).map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

/** @param {{label: string, title: string, on: boolean, onChange: (on: boolean) => void}} props */
export function Toggle({ label, title, on, onChange }) {
  return (
    <button class="toggle" title={title} aria-pressed={on} onClick={() => onChange(!on)}>
      {label}
    </button>
  );
}

/**
 * A button that unfolds some settings.
 *
 * @param {{label: string, marked: boolean, children: ComponentChildren}} props It is `marked` while
 *   it hides a setting that is not the default.
 */
export function Menu({ label, marked, children }) {
  const { open, unfold, root } = useUnfolding();

  return (
    <div class={marked ? "menu marked" : "menu"} {...root}>
      <IconButton
        icon="settings"
        label={label}
        aria-expanded={open}
        onClick={() => unfold(!open)}
      />
      {open && <div class="menu-panel">{children}</div>}
    </div>
  );
}

/**
 * @param {{label: string, value: string, onText: (text: string) => void}
 *   & JSX.IntrinsicElements["input"]} props
 */
export function SearchBox({ label, onText, ...rest }) {
  return (
    <input
      type="search"
      placeholder={label}
      aria-label={label}
      autocapitalize="off"
      spellcheck={false}
      onInput={(event) => onText(event.currentTarget.value)}
      {...rest}
    />
  );
}
