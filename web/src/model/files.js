// Names downloads after tags, which are anyone's text.

const MAX_NAME_CHARACTERS = 60;

/**
 * @param {string} title
 * @param {string} extension
 */
export function fileName(title, extension) {
  const safe = title.replace(/[^\p{L}\p{N}_.-]+/gu, "_").replace(/^[_.-]+|[_.]+$/g, "");
  return `${[...safe].slice(0, MAX_NAME_CHARACTERS).join("") || "chart"}.${extension}`;
}
