// The bar that stays in view: what is being followed, and whether the page is up to date.

import { useStore } from "../../hooks/services.js";
import { formatCount, formatDateTime } from "../../model/format.js";
import { switchTheme, theme } from "../../state/theme.js";
import { IconButton } from "../../widgets/Controls.jsx";
import { PathName } from "../../widgets/RunLabels.jsx";
import { USUAL } from "./tab.js";

/** @import { Status } from "../../api/types.js" */

/** @typedef {{status: Status | null, lost: boolean, locked: boolean}} Props */

/** @param {Status} status */
function percentLoaded({ bytes_read, bytes_total }) {
  return bytes_total > 0 ? Math.min(100, Math.floor((100 * bytes_read) / bytes_total)) : 0;
}

/** @param {Props} props */
function describeConnection({ status, lost, locked }) {
  if (locked) {
    return { state: "locked", text: "Locked" };
  }
  if (lost) {
    return { state: "lost", text: "Connection lost, retrying" };
  }
  if (!status) {
    return { state: "loading", text: "Connecting" };
  }
  if (status.loading) {
    return { state: "loading", text: `Loading ${percentLoaded(status)}%` };
  }
  if (status.exported) {
    return { state: "snapshot", text: `Snapshot of ${formatDateTime(status.exported)}` };
  }
  return { state: "live", text: "Live" };
}

/** @param {Props} props */
export function TopBar({ status, lost, locked }) {
  const { state, text } = describeConnection({ status, lost, locked });
  const folders = status?.logdirs.join(", ");
  const otherTheme = useStore(theme).dark ? "light" : "dark";

  return (
    <header class={`top-bar ${state}`}>
      <img src={USUAL.icon} alt="" width="20" height="20" />
      <h1 class="clip">{status?.exported ? "tailboard" : USUAL.title}</h1>
      <span class="top-bar-folders">{folders && <PathName path={folders} />}</span>
      {status && <span class="top-bar-points">{formatCount(status.points, "point")}</span>}
      <span class="connection" role="status">
        <span class="clip">{text}</span>
      </span>
      <IconButton icon={otherTheme} label={`Use the ${otherTheme} theme`} onClick={switchTheme} />
      {status?.loading && (
        <div class="top-bar-progress" style={{ width: `${percentLoaded(status)}%` }} />
      )}
    </header>
  );
}
