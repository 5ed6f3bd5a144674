// Joins the server's CSV replies into one table.

/** A name may have a line break between its quotes. */
const ROW = /(?:[^"\n]+|"[^"]*")+/g;

/**
 * If any rows are of superseded points, a last column says which.
 *
 * @param {{text: string, superseded?: boolean}[]} replies All with the same header.
 */
export function joinCsv(replies) {
  const tables = replies.map(({ text, superseded = false }) => {
    const [header, ...rows] = text.match(ROW) ?? [];
    return { header, rows, superseded };
  });
  const marked = tables.some(({ rows, superseded }) => superseded && rows.length > 0);

  /** @type {(row: string | undefined, mark: string | boolean) => string} */
  const line = (row, mark) => (marked ? `${row},${mark}\n` : `${row}\n`);
  return [
    line(tables[0]?.header, "superseded"),
    ...tables.map(({ rows, superseded }) => rows.map((row) => line(row, superseded)).join("")),
  ];
}
